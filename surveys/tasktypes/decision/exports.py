"""What a decision's trial adds to the table of answers."""

from pydantic import BaseModel

from analysis.plan import STRATUM
from surveys.tasktypes.base.money import BONUS

FURTHER_MEASURES = {
    "initial": "The first answer, given alone. Empty with only one stage.",
    "initial_confidence": "The rating that came with it.",
    "initial_probability": "The stated chance that it is right, from 0 to 1.",
    "probability": "The stated chance that the final answer is right, from 0 to 1.",
    BONUS: "What the answer earned, in the block's currency.",
}
DETAILS = {
    "advice": "The AI's answer, whether or not it was shown.",
    "advice_confidence": "The AI's confidence in it, whether or not that was shown.",
    "advised": "1 if anything from the AI was on the page of the final answer.",
    "opened": "With advice on a click: 1 if the participant asked for it.",
    "opened_after": "The seconds from that page's start until they asked.",
    "initial_seconds": "The time for the first answer. `seconds` covers both, and any wait.",
    "timed_out": "With a time limit: 1 if no final answer came in time. That counts as wrong.",
    "late_answer": "What was entered too late, or was no number when time ran out. Unscored.",
    "late_initial": "The same, in place of a first answer.",
    "tolerance": "For a number: how far off it may be and count as right.",
    STRATUM: "`AI right` or `AI wrong`. Each set of questions has a fixed number of each.",
}
TEXTS = {"initial", "advice", "late_answer", "late_initial", STRATUM}  # the rest are numbers


class Detail(BaseModel):
    advice: str
    advice_confidence: float | None
    tolerance: float | None
    item_stratum: str
    advised: int | None = None
    opened: int | None = None
    opened_after: float | None = None
    initial_seconds: float | None = None
    timed_out: int | None = None
    late_answer: str | None = None
    late_initial: str | None = None
