"""Random tokens and codes, and the digests and ciphers under which secrets are stored."""

import base64
import hashlib
import secrets

from cryptography.fernet import Fernet

UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_token() -> str:
    return secrets.token_hex(16)


def new_code() -> str:
    """Short enough to copy by hand."""
    return "".join(secrets.choice(UNMISTAKABLE) for _ in range(8))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(bytes.fromhex(digest(secret))))
