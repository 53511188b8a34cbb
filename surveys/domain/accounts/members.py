"""Projects, roles, invitations, API tokens and the throttle on logins."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet
from django.utils import timezone

from explainers.common.errors import InputError
from surveys.models import ApiToken, FailedLogin, Invitation, Membership, Project, Role
from surveys.tokens import digest, new_token

INVITATION_LIFE = timedelta(days=7)
MOST_FAILURES = 5
THROTTLE = timedelta(minutes=10)


def role_in(user: User, project_id: int) -> int:
    """Zero for an outsider. A superuser counts as every project's owner."""
    if user.is_superuser:
        return Role.OWNER
    memberships = Membership.objects.filter(user=user, project=project_id)
    return memberships.values_list("role", flat=True).first() or 0


def projects_of(user: User, role: Role = Role.ANALYST) -> QuerySet[Project]:
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=user, memberships__role__gte=role)


def named_project(name: str) -> Project:
    """For the command line, which acts as the installation's operator."""
    return Project.objects.filter(name=name).first() or Project.objects.create(name=name)


@transaction.atomic
def create_project(user: User, name: str) -> Project:
    project = Project.objects.create(name=name)
    project.memberships.create(user=user, role=Role.OWNER)
    return project


@transaction.atomic
def set_role(membership: Membership, role: Role | None) -> None:
    """None removes the member."""
    project = Project.objects.select_for_update().get(pk=membership.project_id)
    others = project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk)
    if membership.role == Role.OWNER and role != Role.OWNER and not others.exists():
        raise InputError("A project needs an owner. Make someone else one first.")
    if role != Role.OWNER:
        project.invitations.filter(maker=membership.user_id).delete()
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save(update_fields=["role"])


def invite(project: Project, role: Role, maker: User) -> str:
    token = new_token()
    project.invitations.create(
        maker=maker, role=role, digest=digest(token), expires_at=timezone.now() + INVITATION_LIFE
    )
    return token


def open_invitations(token: str) -> QuerySet[Invitation]:
    """An invitation can give only what its maker could still give."""
    owned = Membership.objects.filter(user=OuterRef("maker"), role=Role.OWNER).values("project")
    return Invitation.objects.filter(
        Q(maker__is_superuser=True) | Q(project__in=owned),
        maker__is_active=True,
        digest=digest(token),
        expires_at__gt=timezone.now(),
    )


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Fails if the invitation has just been used or revoked."""
    deleted_count, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not deleted_count:
        raise Invitation.DoesNotExist
    role = invitation.role
    if not user.is_superuser:  # whose role as an owner doesn't come from a membership
        role = max(role, role_in(user, invitation.project_id))
    Membership.objects.update_or_create(
        project=invitation.project, user=user, defaults={"role": role}
    )


def issue_token(user: User) -> str:
    """Replaces the user's token. Only its digest is kept."""
    token = new_token() + new_token()
    ApiToken.objects.update_or_create(
        user=user, defaults={"digest": digest(token), "created_at": timezone.now()}
    )
    return token


def user_of(token: str) -> User | None:
    return User.objects.filter(apitoken__digest=digest(token), is_active=True).first()


def may_try_login(username: str) -> bool:
    """Counts the attempt before its password is checked, so that parallel guesses count too."""
    FailedLogin.objects.filter(at__lt=timezone.now() - THROTTLE).delete()
    attempt = FailedLogin.objects.create(account=digest(username.casefold()))
    if FailedLogin.objects.filter(account=attempt.account).count() <= MOST_FAILURES:
        return True
    attempt.delete()
    return False


def logged_in(username: str) -> None:
    FailedLogin.objects.filter(account=digest(username.casefold())).delete()
