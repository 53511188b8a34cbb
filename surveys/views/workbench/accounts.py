"""Logging in, one's own account, projects and their members."""

from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from surveys.access import Request, anyone, logged_in, member
from surveys.domain.accounts import members
from surveys.domain.recruiting import prolific
from surveys.middleware import refusal
from surveys.models import ApiToken, Invitation, Project, Role
from surveys.views.shared import base_url, posted
from surveys.views.workbench.forms import Form

SPENT = "This invitation was used, has expired or was withdrawn. Ask an owner for a new one."


class ThrottledLogin(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        if not members.may_try_login(username):
            raise forms.ValidationError(
                "Too many wrong passwords for this account. Try again in ten minutes."
            )
        cleaned = super().clean()
        if self.get_user():
            members.logged_in(username)
        return cleaned


log_in = anyone(
    LoginView.as_view(template_name="accounts/login.html", authentication_form=ThrottledLogin)
)
log_out = anyone(LogoutView.as_view())


class ProjectForm(Form):
    name = forms.CharField(max_length=200, label="New project")


class RoleForm(Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=int)


@logged_in
def account(request: Request) -> HttpResponse:
    password = PasswordChangeForm(request.user, posted(request, "password"), label_suffix="")
    password.fields["old_password"].widget.attrs.pop("autofocus")
    if password.is_valid():
        update_session_auth_hash(request, password.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    if posted(request, "revoke"):
        ApiToken.objects.filter(user=request.user).delete()
    token = None
    if posted(request, "token"):
        token = members.issue_token(request.user)
    page = {
        "form": password,
        "token": token,
        "issued": ApiToken.objects.filter(user=request.user).first(),
    }
    return render(request, "accounts/account.html", page)


@logged_in
def projects(request: Request) -> HttpResponse:
    form = ProjectForm(request.POST or None)

    def create(data: dict[str, Any]) -> HttpResponse:
        return redirect(members.create_project(request.user, data["name"]))

    created = form.then(create)
    if created:
        return created
    page = {"form": form, "projects": members.projects_of(request.user)}
    return render(request, "accounts/projects.html", page)


@member(Role.ANALYST, Role.OWNER)
def project(request: Request, project: Project) -> HttpResponse:
    form = RoleForm(request.POST or None)
    role = form.cleaned_data["role"] if form.is_valid() else None
    link = ""
    if posted(request, "invite") and role is not None:
        token = members.invite(project, role, request.user)
        link = base_url(request) + reverse("invitation", args=[token])
    elif request.method == "POST":
        change_project(request, project, role)
        is_still_member = members.role_in(request.user, project.pk)
        return redirect(project if is_still_member else "projects")
    page = {
        "project": project,
        "members": project.memberships.select_related("user"),
        "roles": Role.choices,
        "link": link,
    }
    return render(request, "accounts/project.html", page)


def change_project(request: Request, project: Project, role: Role | None) -> None:
    if posted(request, "prolific"):
        prolific.set_token(project, request.POST.get("token", ""))
    elif posted(request, "revoke"):
        project.invitations.all().delete()
    elif posted(request, "remove"):
        change_member(request, project, None)
    elif role:
        change_member(request, project, role)
    messages.success(request, "Saved.")


def change_member(request: Request, project: Project, role: Role | None) -> None:
    """None removes them."""
    membership_id = request.POST.get("member", "")
    if membership_id.isdecimal():
        membership = get_object_or_404(project.memberships.all(), pk=membership_id)
        members.set_role(membership, role)


@anyone
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = members.open_invitations(token).first()
    if found is None:
        return refusal(request, SPENT, 404)
    form: UserCreationForm[User] = UserCreationForm(request.POST or None, label_suffix="")
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        try:
            with transaction.atomic():
                user = request.user if isinstance(request.user, User) else form.save()
                members.accept(found, user)
        except Invitation.DoesNotExist:
            return refusal(request, SPENT, 404)
        login(request, user)
        return redirect("home")
    return render(request, "accounts/invitation.html", {"invitation": found, "form": form})
