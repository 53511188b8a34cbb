"""Navigation for researchers' pages."""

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


@register.simple_tag(takes_context=True)
def study_tabs(context: template.Context) -> list[tuple[str, str, bool]]:
    request, tabs = context["request"], []
    for name, label in TABS.items():
        address = reverse(name, args=[context["study"].slug])
        if name != "recruit" or request.role >= Role.EDITOR:
            tabs.append(
                (
                    label,
                    address,
                    request.path == address
                    if name == "study"
                    else request.path.startswith(address),
                )
            )
    return tabs


@register.filter
def may(role: int, needed: str) -> bool:
    return role >= Role[needed.upper()]
