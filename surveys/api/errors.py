"""Every error is {"detail": text}."""

from typing import Any

from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from explainers.common.errors import InputError
from surveys.domain.design.drafts import ConflictError
from surveys.domain.jobs.asking import BusyError


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError) and isinstance(error.detail, dict):
        lines = [f"{field}: {' '.join(map(str, said))}" for field, said in error.detail.items()]
        error = InputError("\n".join(lines))
    if not isinstance(error, InputError):
        return exception_handler(error, context)
    body = {"detail": str(error).encode(errors="replace").decode()}
    if isinstance(error, BusyError):
        return Response(body, 503, headers={"Retry-After": "5"})
    return Response(body, 409 if isinstance(error, ConflictError) else 400)
