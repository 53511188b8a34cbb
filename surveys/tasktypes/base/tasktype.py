"""What a task type registers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from explainers.bundle.manifest import Capability
from surveys.tasktypes.base.block import Block
from surveys.tasktypes.base.frozen import FrozenBlock


@dataclass(frozen=True)
class Outline:
    """A new study's variants and its one block, as in a study file."""

    variants: dict[str, list[str]]
    block: dict[str, Any]
    within: bool = False


@dataclass(frozen=True)
class StudyTemplate:
    question: str
    outline: Callable[[list[str], list[str]], Outline]  # from a bundle's kinds and methods
    fewest_methods: int = 0


@dataclass(frozen=True)
class TaskType:
    block: type[Block]
    frozen: type[FrozenBlock]
    needs: Capability | None = None  # of its bundle
    templates: dict[str, StudyTemplate] = field(default_factory=dict)
    check_page: str | None = None  # a template for the tables that it adds to the design check
    items_page: str | None = None  # and one for its rows of those, on a block's Items page
