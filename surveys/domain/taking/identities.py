"""Recognises people without keeping their ids: by a hash whose key isn't in the database.

The key is a stored file, which all machines share and backups include.
"""

import hmac
import secrets
from functools import cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from explainers.common.errors import InputError
from surveys.models import IdentityKey
from surveys.tokens import digest


class LostKeyError(InputError):
    """A new key in its place would quietly let everyone take part again."""


def file_name(key: str) -> str:
    return f"keys/{digest(key)}.key"


def new_key_file() -> str:
    key = secrets.token_hex(32)
    return default_storage.save(file_name(key), ContentFile(key.encode()))


def is_intact(name: str, content: bytes) -> bool:
    return file_name(content.decode(errors="replace")) == name


def read_key(name: str) -> bytes:
    if default_storage.exists(name):
        with default_storage.open(name) as file:
            key: bytes = file.read()
        if is_intact(name, key):
            return key
    raise LostKeyError(
        f"The stored file {name} is missing or damaged, so nobody can be recognised by their id. "
        "Put it back from a backup or, if it is lost for good, run `studyplatform forget-ids`."
    )


kept_key = cache(read_key)


def keyed(key: bytes, hashed: str) -> str:
    return hmac.digest(key, hashed.encode(), "sha256").hex()


def current_key() -> bytes:
    stored = IdentityKey.objects.first()
    if stored is None:  # of two at once, only one is stored
        stored, _ = IdentityKey.objects.get_or_create(pk=1, defaults={"file": new_key_file()})
    return kept_key(stored.file)


def identity_of(text: str, key: bytes | None = None) -> str:
    """In two steps, so that the plain digests of format 1 could be given a key.

    For many ids, pass `current_key()`, which takes a query.
    """
    return keyed(key or current_key(), digest(text))


def condition() -> str:
    try:
        for stored in IdentityKey.objects.all():
            read_key(stored.file)
    except LostKeyError:
        return "missing"
    return "ok"


def forget() -> None:
    """Gives up a lost key. The next arrival makes a new one."""
    if condition() == "ok":
        raise InputError("The identity key is in order, so there is nothing to give up.")
    IdentityKey.objects.all().delete()
