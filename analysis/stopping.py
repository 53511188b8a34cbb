"""How a study came by its size, and what that means for its p-values."""

from enum import StrEnum


class Stopping(StrEnum):
    """From the soundest to the least sound."""

    PLANNED = "planned"
    RESIZED = "resized"
    REFILLED = "refilled"
    EARLY = "early"
    UNPLANNED = "unplanned"
    EXTENDED = "extended"


SIMULATED = "SIMULATED participants. Nothing here is evidence about people."
CAVEATS = {
    Stopping.RESIZED: "The planned size was changed. If the results decided that, the p-values "
    "are too small.",
    Stopping.REFILLED: "Participants were replaced after the study had reached its planned size. "
    "If the results decided who, the p-values are too small.",
    Stopping.EARLY: "The study was closed before its planned size. If the results decided when, "
    "its p-values are too small.",
    Stopping.UNPLANNED: "The study was closed with no size planned. If the results decided when, "
    "its p-values are too small.",
    Stopping.EXTENDED: "The study was given more places after it had reached its planned size and "
    "its final test. A second test would overclaim, so there are no p-values, and the intervals "
    "for differences allow for repeated looks.",
}
