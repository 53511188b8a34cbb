"""A cohort's link for each way of recruiting: writing it, and reading who opened it."""

from collections.abc import Callable

from django.utils.crypto import constant_time_compare, salted_hmac

from explainers.common.errors import InputError
from surveys.domain.recruiting import prolific
from surveys.domain.taking.arrivals import Arrival, Link, Refusal
from surveys.domain.taking.identities import identity_of
from surveys.domain.taking.survey import live_spec
from surveys.models import PersonalLink, Study
from surveys.studyfile.schema import Cohort
from surveys.tokens import digest

PROLIFIC_PARAMETERS = ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"]

LINKS_AT_ONCE = 250  # so that participants' answers are stored in between


def by_link(link: Link) -> Arrival:
    return Arrival(digest(link.visitor), proven=True)


def by_invitation(link: Link) -> Arrival:
    token = link.value("invitation")
    if not link.study.links.filter(cohort=link.name, token=token).exists():
        raise Refusal("bad_link")
    return Arrival(identity_of(f"invitation {token}"), proven=True)


def by_panel(link: Link) -> Arrival:
    given = link.value(link.cohort.id_parameter)
    if not given:
        raise Refusal("bad_link")
    identity = identity_of(f"panel {given}")
    return Arrival(identity, recruiter_id=given, cohorts=link.spec.same_panel(link.name))


def by_prolific(link: Link) -> Arrival:
    ids = {name: link.value(name) for name in PROLIFIC_PARAMETERS}
    prolific_id = ids["PROLIFIC_PID"].lower()
    if not prolific_id.isalnum():
        raise Refusal("bad_link")
    ticket = checked_ticket(link, ids) if link.cohort.signed else ""
    return Arrival(
        prolific_identity(prolific_id),
        recruiter_id=prolific_id,
        submission_id=ids["SESSION_ID"].lower(),
        proven=link.cohort.signed,
        ticket=ticket,
    )


def checked_ticket(link: Link, ids: dict[str, str]) -> str:
    """Our ticket for these ids. The link must carry either that or Prolific's signature."""
    ticket = salted_hmac("ticket", f"{link.study.pk} {ids}", algorithm="sha256").hexdigest()
    if constant_time_compare(link.value("ticket"), ticket):
        return ticket
    signature = str(link.query.get("prolific_token", ""))
    if prolific.signed(signature, ids, link.host):
        return ticket
    raise Refusal("bad_link")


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
    queries = {
        "invitation": "?invitation=",
        "panel": f"?{cohort.id_parameter}=",
        "prolific": "?PROLIFIC_PID={{%PROLIFIC_PID%}}"
        "&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    }
    folder = "" if name == "main" else f"{name}/"
    query = queries.get(cohort.recruit, "")
    return f"{base.rstrip('/')}/s/{study.slug}/{folder}{query}"


def entry_links(base: str, study: Study) -> dict[str, str]:
    cohorts = {} if study.simulated else live_spec(study).cohorts
    return {name: entry_link(base, study, name, cohort) for name, cohort in cohorts.items()}


def invitation_links(base: str, study: Study, cohort: str, more: int = 0) -> list[str]:
    """Makes `more` one-use links, and returns all of the cohort's."""
    spec = live_spec(study)
    if cohort not in spec.cohorts or spec.cohorts[cohort].recruit != "invitation":
        raise InputError(f"The study has no cohort {cohort!r} that recruits by invitation.")
    for made in range(0, more, LINKS_AT_ONCE):
        count = min(LINKS_AT_ONCE, more - made)
        PersonalLink.objects.bulk_create(
            PersonalLink(study=study, cohort=cohort) for _ in range(count)
        )
    start = entry_link(base, study, cohort, spec.cohorts[cohort])
    tokens = study.links.filter(cohort=cohort).values_list("token", flat=True)
    return [start + token for token in tokens]
