from django.db import models
from django.utils import timezone

from surveys.models.participants import Participant
from surveys.models.studies import Study
from surveys.tokens import new_token


class PersonalLink(models.Model):
    """An invitation that admits one participant."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="links")
    cohort = models.CharField(max_length=50)
    token = models.CharField(max_length=32, unique=True, default=new_token)

    class Meta:
        ordering = ["pk"]


class Listing(models.Model):
    """A cohort's study on Prolific."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="listings")
    cohort = models.CharField(max_length=50)
    remote_id = models.CharField(max_length=100, blank=True)  # empty until Prolific confirms it

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "cohort"], name="one_listing_each")]


class Bonus(models.Model):
    """Stored as unknown before Prolific is asked to pay, so that no crash pays twice."""

    class Status(models.TextChoices):
        UNKNOWN = "unknown", "outcome unknown"
        PAID = "paid", "paid"
        LISTED = "listed", "listed to pay by hand"

    participant = models.OneToOneField(Participant, models.PROTECT, related_name="bonus")
    cents = models.PositiveIntegerField()
    status = models.CharField(max_length=20, choices=Status)
    batch = models.CharField(max_length=100, blank=True)  # Prolific's id for the payment
    created_at = models.DateTimeField(default=timezone.now)
