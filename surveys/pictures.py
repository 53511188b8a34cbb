"""Pictures that are served apart from their page, each named by the SHA-256 of its bytes.

So an address tells nothing, can't be guessed, and pins the picture for the version that holds it.
"""

import hashlib
import json
import re

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

FOLDER = "pictures/"  # in the storage, and in a replication package
PREFIX = f"/{FOLDER}"  # of an address
NAME = re.compile(r"[0-9a-f]{64}\.(?:jpeg|png)")
QUOTED = re.compile(rf'"/({FOLDER}{NAME.pattern})"')


def format_of(image: bytes) -> str:
    return "jpeg" if image.startswith(b"\xff\xd8") else "png"


def file_for(image: bytes) -> str:
    return f"{FOLDER}{hashlib.sha256(image).hexdigest()}.{format_of(image)}"


def keep(image: bytes) -> str:
    """Stores it, unless it is there already, and gives its address."""
    file = file_for(image)
    if not default_storage.exists(file):
        default_storage.save(file, ContentFile(image))
    return f"/{file}"


def files_in(text: str) -> list[str]:
    """Those whose addresses some HTML or JSON holds, each once."""
    return list(dict.fromkeys(QUOTED.findall(text)))


def files_of(design: object) -> list[str]:
    """Those that a version's stored design shows."""
    return files_in(json.dumps(design))
