from django.db import models
from django.urls import reverse
from django.utils import timezone

from surveys.models.accounts import Project
from surveys.models.bundles import StoredBundle, Upload
from surveys.models.studies import Study


class Job(models.Model):
    """Work for a worker. This row is the truth; a broker's message only points at it."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    class Queue(models.TextChoices):
        GPU = "gpu"  # training
        CPU = "cpu"  # all that someone is waiting for

    PENDING = [Status.QUEUED, Status.RUNNING]

    queue = models.CharField(max_length=3, choices=Queue, default=Queue.GPU)
    kind = models.CharField(max_length=20)
    arguments = models.JSONField(default=dict)  # of a training: its recipe
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="jobs")
    study = models.ForeignKey(Study, models.CASCADE, null=True, related_name="jobs")
    who = models.CharField(max_length=150, blank=True)  # asked for an action

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    attempt = models.PositiveIntegerField(default=0)  # a worker on an older attempt must stop
    crashes = models.PositiveIntegerField(default=0)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True)  # to the broker
    heard_at = models.DateTimeField(default=timezone.now)  # from its worker, or whoever waits

    # Of a training:
    data = models.CharField(max_length=200, blank=True)  # a built-in dataset, or the upload's name
    upload = models.ForeignKey(Upload, models.PROTECT, null=True)
    bundle = models.ForeignKey(StoredBundle, models.PROTECT, null=True)

    # Of the rest:
    key = models.CharField(max_length=64, blank=True, db_index=True)  # equal for equal requests
    state = models.CharField(max_length=64, blank=True)  # of the data, when the work began
    input = models.CharField(max_length=300, blank=True)  # a stored file, deleted when the job ends
    output = models.CharField(max_length=300, blank=True)  # a stored file, deleted with the row
    outcome = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["queue", "status"], name="queues")]
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(status="queued") & ~models.Q(key=""),
                name="equal_requests_share_a_job",
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def owner(self) -> Project:
        """For the kinds that always belong to a project."""
        return Project.objects.get(jobs=self)

    @property
    def pending(self) -> bool:
        return self.status in self.PENDING
