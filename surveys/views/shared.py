"""Small things that many pages do alike."""

import mimetypes
import tempfile
from collections.abc import Callable
from typing import IO, Any

from django import forms
from django.conf import settings
from django.core.paginator import Page, Paginator
from django.db import DatabaseError, InterfaceError, connection
from django.http import FileResponse, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.utils import timezone

from surveys import disk, domain
from surveys.access import Request, anyone
from surveys.models import Receipt, Role, Status, Study


def base_url(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"))


def posted(request: HttpRequest, action: str) -> QueryDict | None:
    """The form's data if its button was this one."""
    return request.POST if request.POST.get("action") == action else None


def may_edit(request: Request, study: Study) -> bool:
    return request.role >= Role.EDITOR and study.status != Status.CLOSED


def paged(request: HttpRequest, entries: Any, size: int = 50, key: str = "page") -> Page[Any]:
    return Paginator(entries, size).get_page(request.GET.get(key))


def choose_project(form: forms.Form, request: Request) -> None:
    """Adds a field for the projects that the user may edit, hidden if there is only one."""
    projects = domain.accounts.projects_of(request.user, Role.EDITOR)
    form.fields["project"] = field = forms.ModelChoiceField(
        projects, empty_label=None, initial=projects.first()
    )
    if len(projects) == 1:
        field.widget = forms.HiddenInput()


def download(name: str, write: Callable[[IO[bytes]], object]) -> FileResponse:
    """Through a temporary file: memory is bounded, and a failure can't look like a short file."""
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    try:
        write(file)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    response = FileResponse(file, as_attachment=True, filename=name, content_type=kind)
    response.block_size = 2**18
    return response


@anyone
def health(request: HttpRequest) -> HttpResponse:
    """Whether someone could join, and an answer be stored, now."""
    state = {"database": database_condition(), "disk": disk.condition()}
    if state["database"] == "ok" and domain.identities.condition() != "ok":
        state["identity_key"] = "missing"
    healthy = set(state.values()) <= {"ok", "low"}
    return JsonResponse(state, status=200 if healthy else 503)


def database_condition() -> str:
    """It makes a real write, since a full or read-only database still answers a query."""
    try:
        Receipt.objects.update_or_create(key="health", defaults={"expires_at": timezone.now()})
    except (DatabaseError, InterfaceError):
        connection.close()
        return "not writable"
    return "ok"
