"""Filters that every template has."""

from functools import lru_cache

from django import template
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from surveys.display import documents
from surveys.display.wording import fill

register = template.Library()
MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable("image")


@register.filter
@lru_cache(maxsize=512)
def markdown(text: str) -> SafeString:
    return mark_safe(MARKDOWN.render(text or ""))  # noqa: S308 (raw HTML is off, and links are vetted)


@register.filter
def document(text: str, label: str) -> SafeString:
    return mark_safe(documents.html(text, label))  # noqa: S308 (raw HTML is off)


@register.filter
def percent(share: float | None) -> str:
    return "\N{EN DASH}" if share is None else f"{share:.0%}"


register.simple_tag(fill)


@register.filter
def get(mapping: dict[str, object] | str, key: str) -> object:
    return mapping.get(key, "") if isinstance(mapping, dict) else ""


@register.simple_tag
def by_position(options: list[str], order: list[int] | str) -> list[tuple[str, str]]:
    """Each option with the value that it is posted as. With no order, they keep their own."""
    positions = order if isinstance(order, list) else range(len(options))
    return [(str(position), options[position]) for position in positions]
