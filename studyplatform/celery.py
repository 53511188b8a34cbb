"""Celery, which runs trainings."""

from celery import Celery

from studyplatform import broker
from studyplatform.home import broker_file

app = Celery("studyplatform", include=["surveys.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
if app.conf.broker_url.endswith(str(broker_file())):
    app.conf.broker_transport_options.update(broker.OPTIONS)
app.set_default()
