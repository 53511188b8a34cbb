import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from surveys.models.accounts import Project
from surveys.tokens import new_token


class Status(models.TextChoices):
    DRAFT = "draft"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


class Study(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    draft = models.JSONField()  # the study file as last edited; participants see only versions
    revision = models.PositiveIntegerField(default=1)  # of the draft; each edit raises it
    last_block_id = models.PositiveIntegerField(default=0)  # a removed block's id isn't given again
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    current = models.ForeignKey("Version", models.PROTECT, null=True, related_name="+")
    simulated = models.BooleanField(default=False)
    secret = models.CharField(max_length=32, default=new_token)  # shared codes come from it
    visits = models.PositiveIntegerField(default=0)  # browsers that were shown the consent page
    declined = models.PositiveIntegerField(default=0)
    size_reached_at = models.DateTimeField(null=True)  # noted before anything could undo that
    extended = models.BooleanField(default=False)  # given more places after reaching its size
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.CheckConstraint(
                condition=models.Q(simulated=False) | models.Q(status="closed"),
                name="people_never_join_a_simulation",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.slug])


class Version(models.Model):
    """A frozen design. It never changes, so its id can key a cache."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(null=True)  # none for a test run
    spec = models.JSONField()  # the study file with every default written out
    design = models.JSONField()  # for each block: its items as shown, and the answer key
    digest = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_per_number")]


class AuditEntry(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="audit")
    who = models.CharField(max_length=150)
    what = models.TextField()
    participant = models.ForeignKey("Participant", models.SET_NULL, null=True, related_name="audit")
    reason = models.TextField(blank=True)  # free text about them: for editors, until an erasure
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
