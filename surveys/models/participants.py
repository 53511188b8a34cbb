from django.db import models
from django.utils import timezone

from surveys.models.studies import Study, Version
from surveys.tokens import new_code, new_token


class State(models.TextChoices):
    ACTIVE = "active", "not finished"
    FINISHED = "finished", "finished"
    SCREENED_OUT = "screened_out", "screened out"
    FAILED_CHECK = "failed_check", "failed comprehension"
    WITHDRAWN = "withdrawn", "withdrew"
    ERASED = "erased", "erased"


class Participant(models.Model):
    """Someone who consented. Their version holds the very text that they agreed to."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    version = models.ForeignKey(Version, models.PROTECT, related_name="participants")
    test = models.BooleanField(default=False)  # a researcher's test run, which never counts
    token = models.CharField(max_length=32, unique=True, default=new_token)  # in their own link
    identity = models.CharField(max_length=64)  # a digest of their id, invitation or browser
    browser = models.CharField(max_length=64, blank=True)  # a digest of a cookie
    recruiter_id = models.CharField(max_length=200, blank=True)
    submission_id = models.CharField(max_length=200, blank=True)
    submission_status = models.CharField(max_length=50, blank=True)  # as Prolific last reported it
    code = models.CharField(max_length=8, default=new_code)

    cohort = models.CharField(max_length=50)
    variant = models.CharField(max_length=50)
    rota = models.PositiveIntegerField(default=0)  # which question set and order of blocks
    path = models.TextField()  # the keys of their steps in order, with spaces between
    position = models.PositiveIntegerField(default=0)
    moves = models.PositiveIntegerField(
        default=0
    )  # forms accepted; a form names the move it is for
    memo = models.TextField(blank=True)  # JSON: what the current step remembers between moves
    state = models.CharField(max_length=20, choices=State, default=State.ACTIVE)
    excluded = models.CharField(max_length=500, blank=True)  # a researcher's reason
    consented_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)  # their last move

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(
                fields=["study", "state", "cohort", "variant", "rota", "test", "excluded"],
                name="places",
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["study", "identity"], name="one_record_each"),
        ]

    def get_absolute_url(self) -> str:
        return f"/p/{self.token}/"


class Answer(models.Model):
    """One thing that a participant entered. Never changed; deleted only with their whole record."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="answers", db_index=False
    )
    move = models.PositiveIntegerField()
    role = models.CharField(max_length=20)  # only "question" is scored in the analysis
    block = models.CharField(max_length=200)
    item = models.CharField(max_length=200)
    answer = models.TextField()
    truth = models.TextField(blank=True)
    correct = models.BooleanField(null=True)
    chance = models.FloatField(null=True)
    error = models.FloatField(null=True)
    confidence = models.PositiveSmallIntegerField(null=True)
    detail = models.TextField(blank=True)  # JSON: further columns of a task type
    seconds = models.FloatField()
    answered_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "move", "item"], name="one_per_move"),
            models.UniqueConstraint(
                fields=["participant", "block", "item"],
                condition=models.Q(role="question"),
                name="one_per_question",
            ),
        ]
