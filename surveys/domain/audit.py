"""A study's log."""

from django.db.models import QuerySet

from surveys.models import AuditEntry, Study

EXPORTED = "Exported"  # begins the one kind of entry that changes nothing
WITH_IDS = ("long", "wide", "events")


def log(study: Study, who: str, what: str) -> None:
    study.audit.create(who=who, what=what)


def changes(study: Study) -> QuerySet[AuditEntry]:
    return study.audit.exclude(what__startswith=EXPORTED)


def log_download(study: Study, who: str, name: str, ids: bool) -> None:
    if ids and name.partition(".")[0] in WITH_IDS:
        log(study, who, f"{EXPORTED} {name} with recruiters' ids")
