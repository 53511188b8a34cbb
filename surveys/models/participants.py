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


ERASED = [State.WITHDRAWN, State.ERASED]
BY_HAND = "by a researcher"  # in place of the reason itself: free text may name someone


class Seat(models.TextChoices):
    """On a shared device a record's address stays in the history, so it must stop working."""

    OWN = "own"
    SHARED = "shared"
    VACATED = "vacated"


class Participant(models.Model):
    """Someone who consented. Their version holds the very text that they agreed to."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="participants")
    version = models.ForeignKey(Version, models.PROTECT, related_name="participants")
    test = models.BooleanField(default=False)  # a researcher's test run, which never counts
    token = models.CharField(max_length=32, unique=True, default=new_token)  # in their own link
    identity = models.CharField(max_length=64)  # a hash of their id, invitation or browser
    browser = models.CharField(max_length=64, blank=True)  # a digest of a cookie
    seat = models.CharField(max_length=10, choices=Seat, default=Seat.OWN)
    recruiter_id = models.CharField(max_length=200, blank=True)
    submission_id = models.CharField(max_length=200, blank=True)
    submission_status = models.CharField(max_length=50, blank=True)  # as Prolific last reported it
    approved_at = models.DateTimeField(null=True)  # when Prolific was last asked to approve it
    code = models.CharField(max_length=8, default=new_code)

    cohort = models.CharField(max_length=50)
    variant = models.CharField(max_length=50)  # their arm; the route says what is shown
    rota = models.PositiveIntegerField(default=0)  # which orders and question set: see Survey
    route = models.TextField()  # their trials in order, as step@variant with spaces between
    position = models.PositiveIntegerField(default=0)
    moves = models.PositiveIntegerField(default=0)  # forms accepted; each names its move
    memo = models.TextField(blank=True)  # JSON: what the current step remembers between moves
    state = models.CharField(max_length=20, choices=State, default=State.ACTIVE)
    ended_as = models.CharField(max_length=20, blank=True)  # before an erasure; decides pay
    excluded = models.CharField(max_length=500, blank=True)  # a researcher's reason
    plan_exclusion = models.CharField(max_length=50, blank=True)  # the analysis plan's reason
    consented_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)  # their last move

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(
                fields=[
                    *("study", "state", "excluded", "plan_exclusion", "cohort", "version"),
                    *("variant", "rota", "test", "submission_status"),
                ],
                name="places",
            ),
            models.Index(fields=["browser"], condition=models.Q(seat="shared"), name="seated"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["study", "identity", "cohort"], name="one_record_each"),
        ]

    def get_absolute_url(self) -> str:
        return f"/p/{self.token}/"

    @property
    def exclusion(self) -> str:
        """Why they are left out, as anyone may read it."""
        return BY_HAND if self.excluded else self.plan_exclusion


def label(study: Study, number: int) -> str:
    """What pages and exports call a participant."""
    return f"{'SIM' if study.simulated else 'P'}{number}"


class IdentityKey(models.Model):
    """Where the key is that participants' ids are hashed with. There is at most one."""

    id = models.PositiveIntegerField(primary_key=True, default=1)
    file = models.CharField(max_length=300)  # named by its content's hash


class Decline(models.Model):
    """Lets a browser's "I do not agree" count once. Only that browser can tell whose it is."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="declines")
    mark = models.CharField(max_length=64, unique=True)


class Answer(models.Model):
    """One value that a participant entered. Never changed; deleted only with their whole record."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="answers", db_index=False
    )
    move = models.PositiveIntegerField()
    role = models.CharField(max_length=20)  # only "question" is scored in the analysis
    block = models.CharField(max_length=200)
    item = models.CharField(max_length=200)
    variant = models.CharField(max_length=50)  # in which this trial was shown
    measure = models.CharField(max_length=50)  # "answer", or what else the trial asked
    value = models.TextField()
    truth = models.TextField(blank=True)
    correct = models.BooleanField(null=True)
    chance = models.FloatField(null=True)
    error = models.FloatField(null=True)
    detail = models.TextField(blank=True)  # JSON: further columns of a task type
    seconds = models.FloatField()
    answered_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["participant", "move", "item", "measure"], name="one_per_move"
            ),
            models.UniqueConstraint(
                fields=["participant", "block", "item", "measure"],
                condition=models.Q(role="question"),
                name="one_per_question",
            ),
        ]


class Trace(models.Model):
    """One showing of a page, if it has a state or a browser's report. Triggers forbid updates."""

    participant = models.ForeignKey(
        Participant, models.CASCADE, related_name="traces", db_index=False
    )
    move = models.PositiveIntegerField()  # the one that its form made
    memo = models.TextField(blank=True)  # what its step remembered when it was shown
    page_seconds = models.FloatField(null=True)
    times_left = models.PositiveIntegerField(null=True)
    seconds_away = models.FloatField(null=True)
    pastes = models.PositiveIntegerField(null=True)
    pasted_characters = models.PositiveIntegerField(null=True)
    screen_width = models.PositiveIntegerField(null=True)
    screen_height = models.PositiveIntegerField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "move"], name="one_trace")]

    @property
    def is_reported(self) -> bool:
        firsts = [self.page_seconds, self.times_left, self.pastes, self.screen_width]
        return any(value is not None for value in firsts)


class Said(models.Model):
    """A longer free text of one participant: see `surveys.domain.taking.repeats`."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="said")
    digest = models.CharField(max_length=32)
    is_copy = models.BooleanField()  # whether someone else in the study had given it before

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "participant"], name="said_once")]


class Slot(models.Model):
    """One judgement that a block wants: see `surveys.domain.taking.slots`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="slots", db_index=False)
    pool = models.CharField(max_length=80)  # names the block, its units and the variant
    rank = models.PositiveIntegerField()
    held_at = models.DateTimeField(null=True)  # when it was last handed out
    doubled = models.BooleanField(default=False)  # whether two people have it at once
    judge = models.ForeignKey(Participant, models.CASCADE, null=True, related_name="+")
    judged_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "pool", "rank"], name="one_slot")]
        indexes = [
            models.Index(
                fields=["study", "pool", "rank"], condition=models.Q(judge=None), name="unjudged"
            )
        ]
