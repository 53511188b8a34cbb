"""Completion codes, and the way back to a recruiter."""

from typing import Any
from urllib.parse import quote

from django.utils.crypto import salted_hmac

from surveys.models import Study
from surveys.studyfile.schema import Cohort
from surveys.studyfile.wording import fill

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc=$code"
PROLIFIC_TYPES = {
    "finished": "COMPLETED",
    "no_consent": "NO_CONSENT",
    "screened_out": "SCREENED_OUT",
    "failed_check": "FAILED_ATTENTION_CHECK",
}


def shared_codes(study: Study, cohort: Cohort) -> dict[str, str]:
    """The codes that everyone with the same ending gets. Prolific needs one for each."""
    made = {
        ending: salted_hmac(ending, "code", study.secret).hexdigest()[:8].upper()
        for ending in PROLIFIC_TYPES
        if cohort.recruit == "prolific"
    }
    return made | {str(ending): code for ending, code in cohort.codes.items()}


def farewell(
    study: Study, cohort: Cohort, ending: str, own_code: str, recruiter_id: str
) -> dict[str, Any]:
    code = shared_codes(study, cohort).get(ending, own_code if ending == "finished" else "")
    address = PROLIFIC_RETURN if cohort.recruit == "prolific" else cohort.return_url or ""
    values = {"code": code, "id": recruiter_id, "outcome": ending}
    return {
        "code": code,
        "link": fill(address, **{k: quote(v, safe="") for k, v in values.items()}),
    }
