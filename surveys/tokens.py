"""Random tokens and codes, and the digests under which some of them are stored."""

import hashlib
import secrets

UNMISTAKABLE = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"


def new_token() -> str:
    return secrets.token_hex(16)


def new_code() -> str:
    """Short enough to copy by hand."""
    return "".join(secrets.choice(UNMISTAKABLE) for _ in range(8))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
