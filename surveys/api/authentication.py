"""Tokens, and errors as JSON."""

from typing import Any

from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, ValidationError
from rest_framework.response import Response

from explainers.common.errors import InputError
from surveys import domain


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if (user := domain.accounts.user_of(key)) is None:
            raise AuthenticationFailed(
                "The token is wrong, or was replaced. Make one on your account page."
            )
        return user, None


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error is {"detail": text}."""
    from rest_framework.views import exception_handler  # which itself loads this module

    if isinstance(error, ValidationError) and isinstance(error.detail, dict):
        error = InputError(
            "\n".join(
                f"{field}: {' '.join(map(str, said))}" for field, said in error.detail.items()
            )
        )
    if isinstance(error, InputError):
        return Response({"detail": str(error).encode(errors="replace").decode()}, 400)
    return exception_handler(error, context)
