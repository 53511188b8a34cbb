"""What is kept of a page beside its answers: its state, and what the browser reports of it."""

from typing import Annotated, Any

from django.db import connection
from pydantic import BaseModel, Field, ValidationError

from surveys.studyfile.recording import RECORDED, Recorded

FIELD = "trace"  # of the form
Count = Annotated[int, Field(ge=0, le=10**9)]
Seconds = Annotated[float, Field(ge=0, le=10**9, allow_inf_nan=False)]


class Reported(BaseModel):
    """Anyone can send any numbers, so they are evidence and no proof."""

    page_seconds: Seconds | None = None
    times_left: Count | None = None
    seconds_away: Seconds | None = None
    pastes: Count | None = None
    pasted_characters: Count | None = None
    screen_width: Count | None = None
    screen_height: Count | None = None


COLUMNS = ["participant_id", "move", "memo", *Reported.model_fields]
STORE = (
    f"INSERT INTO surveys_trace ({', '.join(COLUMNS)}) VALUES ({', '.join(['%s'] * len(COLUMNS))})"  # noqa: E501, S608
)


def reported(sent: str, consented: list[Recorded]) -> dict[str, Any]:
    """Only what the consent page named. A faulty report never costs an answer."""
    if not (sent and consented):
        return {}
    try:
        report = Reported.model_validate_json(sent)
    except ValidationError:
        return {}
    names = {name for kind in consented for name in RECORDED[kind]}
    return report.model_dump(include=names, exclude_none=True)


def store(participant_id: int, move: int, memo: str, report: dict[str, Any]) -> None:
    """A page with no row was shown as its step first is."""
    if memo or report:
        with connection.cursor() as cursor:
            cursor.execute(STORE, [participant_id, move, memo, *map(report.get, COLUMNS[3:])])
