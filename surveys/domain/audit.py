"""A study's log."""

from surveys.models import Study

EXPORTED = "Exported"  # begins the one kind of entry that changes nothing
WITH_IDS = ("long", "wide", "events")


def log(study: Study, who: str, what: str) -> None:
    study.audit.create(who=who, what=what)


def log_download(study: Study, who: str, name: str, ids: bool) -> None:
    if ids and name.partition(".")[0] in WITH_IDS:
        log(study, who, f"{EXPORTED} {name} with recruiters' ids")
