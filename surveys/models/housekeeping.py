"""Short-lived rows that the installation keeps for itself. A backup leaves them out."""

from django.db import models
from django.utils import timezone


class Receipt(models.Model):
    """For a form that was sent: the same form again gets the same reply, and does nothing."""

    key = models.CharField(max_length=64, primary_key=True)
    reply = models.TextField(blank=True)  # encrypted with the form; empty while it is at work
    received_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(db_index=True)


class Scrub(models.Model):
    """Something was erased, and the database's files may still hold traces of it."""

    asked_at = models.DateTimeField(default=timezone.now)
