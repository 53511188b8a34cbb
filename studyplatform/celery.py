from typing import Any

from celery import Celery, signals
from django.conf import settings

from studyplatform.chores import repeat
from surveys import disk, domain

app = Celery("studyplatform", include=["surveys.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.worker_ready.connect
def start_chores(**_: Any) -> None:
    """Every worker looks after lost jobs, so there is no scheduler to run."""
    repeat([domain.jobs.revive, disk.sweep], settings.JOB_SILENCE / 6)
