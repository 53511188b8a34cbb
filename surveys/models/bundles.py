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
    notes = models.JSONField(default=list)  # on how it was read
    command = models.CharField(max_length=20, blank=True)  # if only one suits it
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def get_absolute_url(self) -> str:
        return reverse("upload", args=[self.pk])


class StoredBundle(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="bundles")
    digest = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    capabilities = models.JSONField(default=list)
    kinds = models.JSONField()  # of uncertainty
    methods = models.JSONField()
    aids = models.JSONField(null=True)  # their names; null if it was stored before they were kept
    columns = models.JSONField(default=list)  # of a plain table: what was inferred of each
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
    def is_table(self) -> bool:
        return "table" in self.capabilities

    @property
    def aid_names(self) -> list[str]:
        if self.aids is not None:
            return list(self.aids)
        outputs = ["prediction", "confidence"] if self.capabilities else []
        return [*outputs, *self.methods]

    @property
    def reference(self) -> str:
        """What a study file calls this very bundle."""
        return f"{self.name}@{self.digest[:12]}"
