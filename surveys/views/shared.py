"""Small things that many pages do alike."""

import mimetypes
from collections.abc import Iterator
from io import BytesIO
from typing import IO, Any

from django import forms
from django.conf import settings
from django.core.files import File
from django.core.paginator import Page, Paginator
from django.http import (
    FileResponse,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    QueryDict,
    StreamingHttpResponse,
)

from surveys.access import Request
from surveys.domain.accounts import members
from surveys.domain.design import drafts
from surveys.models import Role, Status, Study

CHUNK = 2**18  # bytes


def base_url(request: HttpRequest) -> str:
    return str(settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/"))


def posted(request: HttpRequest, action: str) -> QueryDict | None:
    """The form's data if its button was this one."""
    return request.POST if request.POST.get("action") == action else None


def may_edit(request: Request, study: Study) -> bool:
    return request.role >= Role.EDITOR and study.status != Status.CLOSED


def require_current(request: HttpRequest, study: Study) -> None:
    """Refuses a form from a page that showed another revision of the draft."""
    if request.POST.get("revision", str(study.revision)) != str(study.revision):
        raise drafts.ConflictError


def paged(request: HttpRequest, entries: Any, size: int = 50, key: str = "page") -> Page[Any]:
    return Paginator(entries, size).get_page(request.GET.get(key))


def choose_project(form: forms.Form, request: Request) -> None:
    """Adds a field for the projects that the user may edit, hidden if there is only one."""
    projects = members.projects_of(request.user, Role.EDITOR)
    field = forms.ModelChoiceField(projects, empty_label=None, initial=projects.first())
    if len(projects) == 1:
        field.widget = forms.HiddenInput()
    form.fields["project"] = field


def response_of(
    file: "File[bytes]", before: str = "", after: str = "", content_type: str | None = None
) -> HttpResponseBase:
    """The file's content between two texts. A large file is never held in memory."""

    def pieces() -> Iterator[bytes]:
        with file:
            yield before.encode()
            yield from file.chunks(CHUNK)
            yield after.encode()

    response_class = StreamingHttpResponse if file.size > CHUNK else HttpResponse
    return response_class(pieces(), content_type=content_type)


def download(name: str, content: IO[bytes] | str) -> FileResponse:
    """The response closes the file."""
    file = BytesIO(content.encode()) if isinstance(content, str) else content
    kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
    response = FileResponse(file, as_attachment=True, filename=name, content_type=kind)
    response.block_size = CHUNK
    return response
