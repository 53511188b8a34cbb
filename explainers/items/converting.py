"""From a stored plain table to the bundle that one block shows."""

from explainers.bundle.reader import Bundle
from explainers.items.reading import Reading


def read_as(bundle: Bundle, reading: Reading) -> Bundle:
    return bundle
