"""Talks to Prolific's API, and checks the links that it signs."""

import re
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
BARE_ID = r"^[A-Za-z0-9]{1,100}$"
LAST_ID_IN_ADDRESS = r"\b[0-9a-f]{24}\b(?!.*[0-9a-f]{24})"


class Declined(InputError):  # noqa: N818
    """The request certainly had no effect."""


class Unavailable(Declined):
    """It may work a little later."""


class Unanswered(InputError):  # noqa: N818
    """The request may or may not have had its effect."""


def id_in(text: str) -> str:
    """An id on Prolific, typed alone or pasted in the address of its page."""
    match = re.search(f"{BARE_ID}|{LAST_ID_IN_ADDRESS}", text.strip())
    if match is None:
        raise InputError(
            "An id on Prolific has only letters and digits. Copy it from the address bar."
        )
    return match[0]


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
    project.prolific_token = token_cipher().encrypt(token.encode()).decode() if token else ""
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
            is_json = "json" in response.headers.get("content-type", "")
            return response.json() if is_json else None
    except (httpx.ConnectError, httpx.ConnectTimeout):
        raise Unavailable("Prolific can't be reached. Nothing was sent.") from None
    except (httpx.HTTPError, ValueError):
        raise Unanswered("Prolific did not answer.") from None
    raise error_for(response, token)


@sensitive_variables()
def error_for(response: httpx.Response, token: str) -> Declined | Unanswered:
    status = response.status_code
    if status == httpx.codes.UNAUTHORIZED:
        return Declined("Prolific refused the token. Enter it again on the project's page.")
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return Unavailable("Prolific has had too many requests. Try again in a minute.")
    if response.is_client_error and status != httpx.codes.REQUEST_TIMEOUT:
        reason = response.text.replace(token, "…")[:300]
        return Declined(f"Prolific answered {status}: {reason}")
    return Unanswered(f"Prolific answered {status}.")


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
        new = [result for result in results if result["id"] not in seen]
        if not new:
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
    if host_name(host) not in audience_hosts(claims["aud"]):
        return False
    signed_ids = claims.get("prolific") or {}
    return all(signed_ids.get(name, "") == value for name, value in ids.items())


def audience_hosts(audience: Any) -> set[str | None]:
    """An audience is documented as a domain, but may be the study's whole address."""
    audiences = audience if isinstance(audience, list) else [audience]
    return {host_name(str(address)) for address in audiences}


def host_name(address: str) -> str | None:
    if "//" not in address:
        address = f"//{address}"
    return urlsplit(address).hostname
