"""Someone who opened a cohort's link, and who they are taken to be."""

import re
from dataclasses import dataclass
from typing import Literal

from django.http import QueryDict

from surveys.models import Study
from surveys.studyfile.schema import Cohort, StudyFile

Reason = Literal["bad_link", "closed", "full", "in_use", "took_part"]
PLAUSIBLE_VALUE = re.compile(r"[\w.@+=:/~-]{1,200}")


class Refusal(Exception):  # noqa: N818 (an ordinary outcome)
    """Nobody can join this way now. `reason` names the wording that says why."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Arrival:
    identity: str
    recruiter_id: str = ""
    submission_id: str = ""
    proven: bool = False  # whether the link itself is proof enough to open an existing record
    ticket: str = ""  # stands in for a signature that expires before the consent page is read
    cohorts: list[str] | None = None  # where the id is unique, if not in the whole study


@dataclass(frozen=True)
class Link:
    """A cohort's link, as someone opened it."""

    study: Study
    spec: StudyFile
    name: str  # of the cohort
    query: QueryDict
    host: str
    browser: str  # a random value from a cookie
    visitor: str  # the same, but on a shared device a new one for each consent page

    @property
    def cohort(self) -> Cohort:
        return self.spec.cohorts[self.name]

    def value(self, parameter: str) -> str:
        """Empty where it is missing, or is a placeholder that the recruiter didn't fill in."""
        for name, given in self.query.items():
            if name.lower() == parameter.lower():
                value = str(given).strip()
                return value if PLAUSIBLE_VALUE.fullmatch(value) else ""
        return ""
