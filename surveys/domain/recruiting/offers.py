"""Drafts a cohort's study on Prolific, from the study file and what the owner offers."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from explainers.common.errors import InputError
from surveys.domain.audit import log
from surveys.domain.recruiting import prolific
from surveys.domain.recruiting.links import entry_link
from surveys.domain.taking.endings import PROLIFIC_TYPES, shared_codes
from surveys.domain.taking.survey import live_spec, survey_of
from surveys.models import Study

RETURN_REASONS = {
    "no_consent": "You chose not to take part.",
    "screened_out": "The study is looking for a different group of people.",
    "failed_check": "The comprehension checks were not passed.",
}


@dataclass(frozen=True)
class Offer:
    """What a draft needs beyond the study file. Money is in whole units."""

    reward: Decimal
    description: str
    project: str = ""  # on Prolific; it decides whose funds are used
    screen_out_reward: Decimal | None = None
    screen_out_slots: int | None = None


def action_for(ending: str, offer: Offer) -> dict[str, Any]:
    """Prolific pays in full for whatever awaits review for 21 days, so only finishers may."""
    if ending == "finished":
        return {"action": "MANUALLY_REVIEW"}
    if ending == "screened_out" and offer.screen_out_reward:
        return {
            "action": "FIXED_SCREEN_OUT_PAYMENT",
            "fixed_screen_out_reward": int(offer.screen_out_reward * 100),
            "slots": offer.screen_out_slots,
        }
    return {"action": "REQUEST_RETURN", "return_reason": RETURN_REASONS[ending]}


def draft_for(study: Study, name: str, base: str, offer: Offer) -> dict[str, Any]:
    cohort = live_spec(study).cohorts[name]
    if study.current_id is None or cohort.places is None:
        raise InputError("Give the cohort its places and open the study first.")
    if offer.screen_out_reward and offer.screen_out_reward >= offer.reward:
        raise InputError("screen_out_reward: It must be less than the reward.")
    if bool(offer.screen_out_reward) != bool(offer.screen_out_slots):
        raise InputError("screen_out_slots: Give both the payment and how many get it, or neither.")
    codes = [
        {"code": code, "code_type": PROLIFIC_TYPES[ending], "actions": [action_for(ending, offer)]}
        for ending, code in shared_codes(study, cohort).items()
    ]
    draft = {
        "name": study.title,
        "description": offer.description,
        "external_study_url": entry_link(base, study, name, cohort),
        "prolific_id_option": "url_parameters",
        "is_external_study_url_secure": cohort.signed,
        "total_available_places": cohort.places,
        "estimated_completion_time": survey_of(study.current_id).minutes,
        "reward": int(offer.reward * 100),
        "completion_codes": codes,
    }
    if offer.project:
        draft["project"] = prolific.id_in(offer.project)
    return draft


def create_draft(study: Study, cohort: str, base: str, offer: Offer, who: str) -> None:
    """A draft costs nothing. It is published on Prolific's own site, which shows the full price."""
    draft = draft_for(study, cohort, base, offer)
    listing, is_new = study.listings.get_or_create(cohort=cohort)  # first, so there is only one
    if not is_new:
        raise InputError("This cohort has a study on Prolific already.")
    unconfirmed = study.listings.filter(pk=listing.pk, remote_id="")
    try:
        created = prolific.call(study.project, "POST", "studies/", json=draft)
    except prolific.Declined:
        unconfirmed.delete()
        raise
    unconfirmed.update(remote_id=created["id"])
    log(study, who, f"Created the Prolific draft {created['id']} for cohort {cohort}")
