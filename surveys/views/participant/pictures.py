"""Serves the pictures that are apart from their pages."""

import threading

from cachetools import LRUCache, cached
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

from surveys import pictures
from surveys.access import anyone

CACHE_SIZE = 16 * 2**20  # bytes
HEADERS = {"Cache-Control": "private, max-age=31536000, immutable", "X-Robots-Tag": "noindex"}


@anyone
@require_safe
def picture(request: HttpRequest, name: str) -> HttpResponse:
    if not pictures.NAME.fullmatch(name):
        return HttpResponseNotFound()
    try:
        image = stored(name)
    except FileNotFoundError:
        return HttpResponseNotFound()
    return HttpResponse(image, f"image/{pictures.format_of(image)}", headers=HEADERS)


@cached(LRUCache(CACHE_SIZE, len), lock=threading.Lock())
def stored(name: str) -> bytes:
    """Everyone in a study asks for the same few, and the storage may be far away."""
    with default_storage.open(pictures.FOLDER + name) as file:
        return file.read()
