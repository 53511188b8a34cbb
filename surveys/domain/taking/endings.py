"""Completion codes, and the way back to a recruiter."""

from dataclasses import dataclass
from urllib.parse import quote

from django.utils.crypto import salted_hmac

from surveys.display.wording import fill
from surveys.models import ERASED, Participant, Study
from surveys.studyfile.schema import Cohort

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc=$code"
PROLIFIC_TYPES = {
    "finished": "COMPLETED",
    "no_consent": "NO_CONSENT",
    "screened_out": "SCREENED_OUT",
    "failed_check": "FAILED_ATTENTION_CHECK",
}


@dataclass(frozen=True)
class WayBack:
    code: str = ""
    link: str = ""


def shared_codes(study: Study, cohort: Cohort) -> dict[str, str]:
    """The codes that everyone with the same ending gets. Prolific needs one for each."""
    codes = {}
    if cohort.recruit == "prolific":
        for ending in PROLIFIC_TYPES:
            codes[ending] = salted_hmac(ending, "code", study.secret).hexdigest()[:8].upper()
    for ending, chosen in cohort.codes.items():
        codes[str(ending)] = chosen
    return codes


def way_back(
    study: Study, cohort: Cohort, ending: str, recruiter_id: str = "", own_code: str = ""
) -> WayBack:
    default_code = own_code if ending == "finished" else ""
    code = shared_codes(study, cohort).get(ending, default_code)
    address = PROLIFIC_RETURN if cohort.recruit == "prolific" else cohort.return_url
    values = {"code": code, "id": recruiter_id, "outcome": ending}
    quoted = {name: quote(value, safe="") for name, value in values.items()}
    return WayBack(code, fill(address or "", **quoted))


def way_back_for(person: Participant, cohort: Cohort) -> WayBack:
    """After an erasure only Prolific's link still works, since it needs no id."""
    erased = person.state in ERASED
    if person.test or (erased and cohort.recruit != "prolific"):
        return WayBack()
    if erased:
        return way_back(person.study, cohort, person.ended_as or "no_consent")
    return way_back(person.study, cohort, person.state, person.recruiter_id, person.code)
