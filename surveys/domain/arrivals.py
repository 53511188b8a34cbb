"""Who is at the door: reads a link for each way of recruiting."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from django.http import QueryDict
from django.utils.crypto import constant_time_compare, salted_hmac

from explainers.common.errors import InputError
from surveys import domain
from surveys.domain.identities import identity_of
from surveys.models import PersonalLink, Study
from surveys.studyfile.schema import Cohort, StudyFile
from surveys.tokens import digest


class Refusal(Exception):  # noqa: N818 (an ordinary outcome)
    """Nobody can join this way now. `reason` names the wording that says why."""

    def __init__(self, reason: str) -> None:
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
        values = [
            str(value).strip()
            for key, value in self.query.items()
            if key.lower() == parameter.lower()
        ]
        return values[0] if values and re.fullmatch(r"[\w.@+=:/~-]{1,200}", values[0]) else ""


def by_link(link: Link) -> Arrival:
    return Arrival(digest(link.visitor), proven=True)


def by_invitation(link: Link) -> Arrival:
    token = link.value("invitation")
    if not link.study.links.filter(cohort=link.name, token=token).exists():
        raise Refusal("bad_link")
    return Arrival(identity_of(f"invitation {token}"), proven=True)


def by_panel(link: Link) -> Arrival:
    if not (given := link.value(link.cohort.id_parameter)):
        raise Refusal("bad_link")
    return Arrival(identity_of(f"panel {given}"), given, cohorts=link.spec.same_panel(link.name))


def by_prolific(link: Link) -> Arrival:
    ids = {name: link.value(name) for name in ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"]}
    if not (person := ids["PROLIFIC_PID"].lower()).isalnum():
        raise Refusal("bad_link")
    ticket = (
        salted_hmac("ticket", f"{link.study.pk} {ids}", algorithm="sha256").hexdigest()
        * link.cohort.signed
    )
    checked = not ticket or constant_time_compare(link.value("ticket"), ticket)
    if not checked and not domain.prolific.signed(
        str(link.query.get("prolific_token", "")), ids, link.host
    ):
        raise Refusal("bad_link")
    submission = ids["SESSION_ID"].lower()
    return Arrival(prolific_identity(person), person, submission, bool(ticket), ticket)


def prolific_identity(prolific_id: str, key: bytes | None = None) -> str:
    return identity_of(f"prolific {prolific_id}", key)


RECRUITERS: dict[str, Callable[[Link], Arrival]] = {
    "link": by_link,
    "invitation": by_invitation,
    "panel": by_panel,
    "prolific": by_prolific,
}


def entry_link(base: str, study: Study, name: str, cohort: Cohort) -> str:
    """The address to give out. For invitations, each person's token goes at its end."""
    query = {
        "invitation": "?invitation=",
        "panel": f"?{cohort.id_parameter}=",
        "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}"
        "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    }
    folder = "" if name == "main" else f"{name}/"
    return f"{base.rstrip('/')}/s/{study.slug}/{folder}{query.get(cohort.recruit, '')}"


def entry_links(base: str, study: Study) -> dict[str, str]:
    cohorts = {} if study.simulated else domain.studies.live_spec(study).cohorts
    return {name: entry_link(base, study, name, cohort) for name, cohort in cohorts.items()}


def invitation_links(base: str, study: Study, cohort: str, more: int = 0) -> list[str]:
    """Makes `more` one-use links, and returns all of the cohort's."""
    spec = domain.studies.live_spec(study)
    if cohort not in spec.cohorts or spec.cohorts[cohort].recruit != "invitation":
        raise InputError(f"The study has no cohort {cohort!r} that recruits by invitation.")
    PersonalLink.objects.bulk_create(PersonalLink(study=study, cohort=cohort) for _ in range(more))
    start = entry_link(base, study, cohort, spec.cohorts[cohort])
    return [
        start + token for token in study.links.filter(cohort=cohort).values_list("token", flat=True)
    ]
