"""What happens around every request."""

import re
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string

from explainers.common.errors import InputError
from surveys import disk
from surveys.nul import refuse_nul

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'self'; script-src 'self'; connect-src "
    "'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
UPLOADS = {"/models/new/", "/new-study/", "/api/uploads/", "/api/bundles/", "/api/bundles/tables/"}
LARGEST_UPLOAD = 2 * 2**30 + 2**16  # with room for the form around the file
MULTIPART = "multipart/form-data"
SURVEY_PAGE = re.compile(r"/p/([0-9a-f]{32})/")


def content_policy(next_handler: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        response = next_handler(request)
        response.headers["Content-Security-Policy"] = POLICY
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return handle


def is_api(request: HttpRequest) -> bool:
    return request.path_info.startswith("/api/")


def refusal(request: HttpRequest, text: str, status: int) -> HttpResponse:
    if is_api(request):
        return JsonResponse({"detail": text}, status=status)
    return HttpResponse(render_to_string("refused.html", {"text": text}), status=status)


def body_size(environ: dict[str, Any]) -> int:
    """As the request states it."""
    stated = environ.get("CONTENT_LENGTH", "")
    return int(stated) if stated.isdecimal() else 0


def size_limit(next_handler: Handler) -> Handler:
    """Refuses a request by its stated length, before any of it is written to a temporary file."""

    def handle(request: HttpRequest) -> HttpResponse:
        length = body_size(request.META)
        is_upload = request.path_info in UPLOADS
        limit = LARGEST_UPLOAD if is_upload else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if length > limit:
            return refusal(
                request, f"The request is past the limit of {limit // 2**20:,} MiB.", 413
            )
        spills = length > settings.FILE_UPLOAD_MAX_MEMORY_SIZE and request.content_type == MULTIPART
        if spills and not disk.has_room(disk.temporary_folder(), length):
            return refusal(request, str(disk.NoRoomError()), 507)
        return next_handler(request)

    return handle


def no_nul(next_handler: Handler) -> Handler:
    """For researchers' pages. A participant's text is taken, with the character replaced."""

    def handle(request: HttpRequest) -> HttpResponse:
        form = [] if is_api(request) else list(request.POST.lists())
        try:
            refuse_nul([request.path_info, list(request.GET.lists()), form])
        except InputError as error:
            return refusal(request, str(error), 400)
        return next_handler(request)

    return handle
