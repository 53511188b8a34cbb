"""Talks to Prolific's API, and checks the links that it signs."""

import ssl
from collections.abc import Iterator
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import httpx
import jwt
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.views.decorators.debug import sensitive_variables

from explainers.common.errors import InputError
from surveys import turns
from surveys.models import Project
from surveys.tokens import cipher

PAGE_SIZE = 200


class Declined(InputError):  # noqa: N818
    """The request certainly had no effect."""


class Unavailable(Declined):
    """It may work a little later."""


class Unanswered(InputError):  # noqa: N818
    """The request may or may not have had its effect."""


@lru_cache
def certificates() -> ssl.SSLContext:
    """Loading them takes longer than a call does."""
    return httpx.create_ssl_context()


def token_cipher() -> Fernet:
    return cipher(f"prolific {settings.SECRET_KEY}")


@sensitive_variables()
def set_token(project: Project, token: str) -> None:
    """An empty token removes it."""
    token = token.strip()
    if not (token.isascii() and token.isprintable()) or " " in token:
        raise InputError("That isn't a Prolific token: it has spaces or unusual characters.")
    project.prolific_token = token and token_cipher().encrypt(token.encode()).decode()
    project.save(update_fields=["prolific_token"])


@sensitive_variables()
def call(project: Project, method: str, path: str, **options: Any) -> Any:
    try:
        token = token_cipher().decrypt(project.prolific_token).decode()
    except InvalidToken:
        raise Declined("Enter a Prolific token on the project's page first.") from None
    try:
        with turns.stepping_aside():
            response = httpx.request(
                method,
                f"{settings.PROLIFIC_URL}/api/v1/{path}",
                headers={"Authorization": f"Token {token}"},
                timeout=settings.PROLIFIC_TIMEOUT,
                verify=certificates(),
                **options,
            )
        if response.is_success:
            return response.json() if "json" in response.headers.get("content-type", "") else None
    except (httpx.ConnectError, httpx.ConnectTimeout):
        raise Unavailable("Prolific can't be reached. Nothing was sent.") from None
    except (httpx.HTTPError, ValueError):
        raise Unanswered("Prolific did not answer.") from None
    if response.status_code == 401:
        raise Declined("Prolific refused the token. Enter it again on the project's page.")
    if response.status_code == 429:
        raise Unavailable("Prolific has had too many requests. Try again in a minute.")
    if response.is_client_error and response.status_code != 408:
        reason = response.text.replace(token, "…")[:300]
        raise Declined(f"Prolific answered {response.status_code}: {reason}")
    raise Unanswered(f"Prolific answered {response.status_code}.")


def submissions(project: Project, remote_id: str) -> Iterator[dict[str, Any]]:
    """Reads until a page brings nothing new, since Prolific may send fewer than were asked for."""
    seen: set[str] = set()
    for page in range(1, 10_000):
        query = {"study": remote_id, "page": page, "page_size": PAGE_SIZE}
        try:
            results = call(project, "GET", "submissions/", params=query)["results"]
        except Declined as error:
            if page > 1 and "answered 404" in str(error):  # past the last page
                return
            raise
        if not (new := [result for result in results if result["id"] not in seen]):
            return
        seen.update(result["id"] for result in new)
        yield from new


@lru_cache
def key_client(base: str) -> jwt.PyJWKClient:
    return jwt.PyJWKClient(f"{base}/.well-known/study/jwks.json", lifespan=3600, timeout=5)


def signed(token: str, ids: dict[str, str], host: str) -> bool:
    """Whether Prolific signed these very ids, lately, for this site."""
    try:
        key = key_client(settings.PROLIFIC_URL).get_signing_key_from_jwt(token)
        claims = jwt.decode(
            token, key, options={"require": ["exp", "aud"], "verify_aud": False}, leeway=30
        )
    except jwt.PyJWKClientConnectionError as error:
        raise ConnectionError from error  # not their fault: they get a page to try again
    except jwt.PyJWTError:
        return False
    # The audience is documented as a domain, but may be the study's whole address.
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    hosts = {urlsplit(aud if "//" in aud else f"//{aud}").hostname for aud in map(str, audiences)}
    stated = claims.get("prolific") or {}
    return urlsplit(f"//{host}").hostname in hosts and all(
        stated.get(k, "") == v for k, v in ids.items()
    )
