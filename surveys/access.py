"""Who may open what. Every view states its rule, and a test fails for one that doesn't."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme

from explainers.common.errors import InputError
from surveys.domain.accounts import members
from surveys.models import Job, Project, Role, StoredBundle, Study, Upload

View = TypeVar("View", bound=Callable[..., HttpResponseBase])
SUBJECTS: dict[str, tuple[Any, str]] = {
    "study": (Study, "slug"),
    "project": (Project, "pk"),
    "bundle": (StoredBundle, "pk"),
    "job": (Job, "pk"),
    "upload": (Upload, "pk"),
}


class Request(HttpRequest):
    """A request from someone who is logged in."""

    user: User
    role: int  # theirs, in the project that the page belongs to


def require(user: User, subject: Any, role: int) -> int:
    """To an outsider the subject doesn't exist; a member with a lower role is refused."""
    held = members.role_in(user, subject.pk if isinstance(subject, Project) else subject.project_id)
    if not held:
        raise Http404
    if held < role:
        raise PermissionDenied(f"This needs the role {Role(role).label.lower()}.")
    return held


def ruled(view: Any, rule: str | Role) -> Any:
    view.rule = rule
    return view


def anyone(view: View) -> View:
    """Open to all, or guarded by a secret in its own address."""
    return cast(View, ruled(view, "anyone"))


def logged_in(view: View) -> View:
    """For pages that show only what the user's own projects hold."""
    return cast(View, ruled(login_required(view), "logged in"))


def way_back(request: HttpRequest, subject: Any) -> str:
    """After a refusal: the page with the form, or else one that can be shown."""
    referer = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(referer, request.get_host()):
        return referer
    own_page: str = subject.get_absolute_url()
    return "/" if request.path == own_page else own_page


def member(read: Role, write: Role = Role.EDITOR) -> Callable[[View], View]:
    """Loads the study, project, bundle, job or upload in the address, for members with these roles.

    A refused action goes back to the page that it came from, with the reason.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, **arguments: Any) -> HttpResponseBase:
            name = next(name for name in SUBJECTS if name in arguments)
            model, field = SUBJECTS[name]
            subject = get_object_or_404(model, **{field: arguments[name]})
            arguments[name] = subject
            needed = read if request.method in ("GET", "HEAD") else max(read, write)
            request.role = require(request.user, subject, needed)
            try:
                return view(request, **arguments)
            except InputError as error:
                messages.error(request, str(error))
                return redirect(way_back(request, subject))

        stated = ruled(login_required(guarded), read)
        stated.write_rule = max(read, write)
        return cast(View, stated)

    return decorate
