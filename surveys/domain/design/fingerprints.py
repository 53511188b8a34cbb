"""The hash of a frozen version."""

import hashlib
import json
from typing import Any

from surveys.studyfile.schema import without_codes


def canonical(spec: dict[str, Any], design: list[dict[str, Any]]) -> bytes:
    """Of a version as stored. It is made to be published, so completion codes are no part of it."""
    frozen = {"study": without_codes(spec), "design": design}
    return json.dumps(frozen, sort_keys=True, indent=1).encode()


def fingerprint(spec: dict[str, Any], design: list[dict[str, Any]]) -> str:
    return hashlib.sha256(canonical(spec, design)).hexdigest()
