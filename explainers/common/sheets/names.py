"""What a table's columns are called."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from explainers.common.errors import InputError, listing

UNNAMED = "unnamed column"
NO_HEADER = "The header seems to be missing"


def numbered_names(count: int) -> list[str]:
    return [f"column {number}" for number in range(1, count + 1)]


def clean_name(cell: str) -> str:
    return unicodedata.normalize("NFC", cell.strip()) or UNNAMED


def distinct_names(header: Sequence[str], allow_repeats: bool = False) -> list[str]:
    """Where repeats are allowed, they become "name (1)", "name (2)" and so on."""
    names = list(map(clean_name, header))
    if allow_repeats:
        counts = Counter(names)
        seen: Counter[str] = Counter()
        for position, name in enumerate(names):
            seen[name] += 1
            if counts[name] > 1:
                names[position] = f"{name} ({seen[name]})"
    twice = [name for name, count in Counter(names).items() if count > 1]
    if twice:
        raise InputError(f"More than one column is called {listing(twice)}.")
    return names
