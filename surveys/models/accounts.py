from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Role(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    ANALYST = 1
    EDITOR = 2
    OWNER = 3


class Project(models.Model):
    name = models.CharField(max_length=200)
    prolific_token = models.TextField(blank=True)  # encrypted with the secret key

    class Meta:
        ordering = ["name", "pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE)
    role = models.IntegerField(choices=Role)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]


class Invitation(models.Model):
    """A link that makes one person a member. It holds only while its maker is an owner."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    maker = models.ForeignKey(User, models.CASCADE, null=True)
    role = models.IntegerField(choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class ApiToken(models.Model):
    user = models.OneToOneField(User, models.CASCADE)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)


class FailedLogin(models.Model):
    """By account, not by address: no address is ever stored."""

    account = models.CharField(max_length=64, db_index=True)  # a digest of the name typed
    at = models.DateTimeField(default=timezone.now)
