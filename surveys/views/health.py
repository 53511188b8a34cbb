"""Whether someone could join, and an answer be stored, now."""

from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from surveys import disk
from surveys.access import anyone
from surveys.domain.taking import identities
from surveys.models import Receipt


@anyone
def health(request: HttpRequest) -> HttpResponse:
    state = {"database": database_condition(), "disk": disk.condition()}
    if state["database"] == "ok" and identities.condition() != "ok":
        state["identity_key"] = "missing"
    healthy = set(state.values()) <= {"ok", "low"}
    return JsonResponse(state, status=200 if healthy else 503)


def database_condition() -> str:
    """It makes a real write, since a full or read-only database still answers a query."""
    try:
        Receipt.objects.update_or_create(key="health", defaults={"expires_at": timezone.now()})
    except (DatabaseError, InterfaceError):
        connection.close()
        return "not writable"
    return "ok"
