import logging
import threading
import time
from typing import Any

from celery import Celery, signals
from django.conf import settings
from django.db import DatabaseError, connection

from surveys import domain

app = Celery("studyplatform", include=["surveys.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


@signals.worker_ready.connect
def start_reviving(**_: Any) -> None:
    """Every worker looks after lost jobs, so there is no scheduler to run."""

    def revive_forever() -> None:
        while True:
            try:
                domain.jobs.revive()
            except DatabaseError:
                logging.getLogger(__name__).warning("The database can't be reached.")
                connection.close()
            time.sleep(settings.JOB_SILENCE / 6)

    threading.Thread(target=revive_forever, daemon=True).start()
