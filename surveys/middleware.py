"""What happens around every request."""

import logging
import re
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]
POLICY = (
    "default-src 'none'; img-src 'self' data:; style-src 'self'; script-src 'self'; connect-src "
    "'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
UPLOADS = {"/models/new/", "/api/uploads/", "/api/bundles/"}
LARGEST_UPLOAD = 2 * 2**30 + 2**16  # with room for the form around the file
SURVEY_PAGE = re.compile(r"/p/([0-9a-f]{32})/")


def content_policy(next_handler: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        response = next_handler(request)
        response.headers["Content-Security-Policy"] = POLICY
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return handle


def size_limit(next_handler: Handler) -> Handler:
    """Refuses a request by its stated length, before any of it is written to a temporary file."""

    def handle(request: HttpRequest) -> HttpResponse:
        limit = (
            LARGEST_UPLOAD if request.path_info in UPLOADS else settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        )
        if (length := request.META.get("CONTENT_LENGTH") or "0").isdecimal() and int(
            length
        ) > limit:
            return HttpResponse(
                f"The request is past the limit of {limit // 2**20:,} MiB.", "text/plain", 413
            )
        return next_handler(request)

    return handle


def participant_shortcut(next_handler: Handler) -> Handler:
    """A survey page needs no session, login or CSRF cookie: its secret address is its proof."""
    from surveys.views.taking import page  # logging loads this module before any model can be

    def handle(request: HttpRequest) -> HttpResponse:
        match = SURVEY_PAGE.fullmatch(request.path_info)
        return page(request, match[1]) if match else next_handler(request)

    return handle


class HideTokens(logging.Filter):
    """Keeps the secret part of a participant's or an invitation's address out of the log."""

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = re.sub(r"\b[0-9a-f]{32}\b", "…", record.getMessage()), ()
        return True
