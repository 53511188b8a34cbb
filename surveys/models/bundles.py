from django.db import models
from django.urls import reverse
from django.utils import timezone

from surveys.models.accounts import Project


class Upload(models.Model):
    """A researcher's data: a table, or a zip of images."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=200)
    file = models.FileField(max_length=300)
    sheet = models.CharField(max_length=200, blank=True)
    columns = models.JSONField(default=list)  # what was inferred, for the researcher to confirm
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])


class StoredBundle(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="bundles")
    digest = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    kinds = models.JSONField()
    methods = models.JSONField()
    file = models.FileField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="one_copy_each")]

    def __str__(self) -> str:
        return self.reference

    def get_absolute_url(self) -> str:
        return reverse("bundle", args=[self.pk])

    @property
    def reference(self) -> str:
        """What a study file calls this very bundle."""
        return f"{self.name}@{self.digest[:12]}"


class Job(models.Model):
    """Work for the `gpu` queue. This row is the truth; a broker message only points at it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Command(models.TextChoices):
        EXPLAIN = "explain"
        CONCEPTS = "concepts"

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    command = models.CharField(max_length=20, choices=Command, default=Command.EXPLAIN)
    data = models.CharField(max_length=200)  # a built-in dataset's name, or the upload's
    upload = models.ForeignKey(Upload, models.PROTECT, null=True)
    recipe = models.JSONField(default=dict)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    attempt = models.PositiveIntegerField(default=0)  # a worker on an older attempt must stop
    crashes = models.PositiveIntegerField(default=0)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    bundle = models.ForeignKey(StoredBundle, models.PROTECT, null=True)
    created_at = models.DateTimeField(default=timezone.now)
    heard_at = models.DateTimeField(default=timezone.now)  # last sent, or last heard from

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def pending(self) -> bool:
        return self.status in (Job.Status.QUEUED, Job.Status.RUNNING)
