"""Recognises people without keeping their ids: by a hash whose key isn't in the database."""

import hmac
import secrets
from functools import cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from surveys.tokens import digest

KEY_FILE = "identity.key"  # among the stored files, which all machines share and backups include


@cache
def key() -> bytes:
    if not default_storage.exists(KEY_FILE):
        default_storage.save(KEY_FILE, ContentFile(secrets.token_hex(32).encode()))
    with default_storage.open(KEY_FILE) as file:
        return bytes(file.read())


def keyed(hashed: str) -> str:
    return hmac.digest(key(), hashed.encode(), "sha256").hex()


def identity_of(text: str) -> str:
    """In two steps, so that the plain digests of format 1 could be given a key."""
    return keyed(digest(text))
