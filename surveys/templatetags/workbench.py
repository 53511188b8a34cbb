"""Navigation for researchers' pages."""

from typing import NamedTuple

from django import template
from django.urls import reverse

from surveys.models import Role

register = template.Library()
TABS = {
    "study": "Overview",
    "design": "Design",
    "items": "Items",
    "preview": "Preview",
    "check": "Check",
    "recruit": "Recruit",
    "participants": "Participants",
    "results": "Results",
    "audit": "Log",
}


class Tab(NamedTuple):
    label: str
    address: str
    current: bool


@register.simple_tag(takes_context=True)
def study_tabs(context: template.Context) -> list[Tab]:
    request = context["request"]
    tabs = []
    for name, label in TABS.items():
        if name == "recruit" and request.role < Role.EDITOR:
            continue
        address = reverse(name, args=[context["study"].slug])
        is_within = name != "study" and request.path.startswith(address)
        tabs.append(Tab(label, address, request.path == address or is_within))
    return tabs


@register.filter
def may(role: int, needed: str) -> bool:
    return role >= Role[needed.upper()]
