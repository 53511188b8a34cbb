"""The rules that a study's factors and blocks must meet together."""

import math
from collections.abc import Sequence

from analysis.layout import EVERY_LEVEL, MOST_VARIANTS, Layout
from explainers.common.errors import InputError, listing
from surveys.studyfile.tailoring import rotates, tailored
from surveys.tasktypes.base.block import Block, ItemBlock
from surveys.tasktypes.base.money import Money

MOST_PERIODS = 12  # variants that one participant gets
LONGEST_NAME = 50


def periods(layout: Layout) -> int:
    return math.prod(len(layout.factors[factor]) for factor in layout.within)


def require_valid_layout(layout: Layout) -> None:
    count = math.prod(map(len, layout.factors.values()))
    if count > MOST_VARIANTS:
        raise InputError(f"factors: they make {count} variants, and the most is {MOST_VARIANTS}")
    if unknown := [factor for factor in layout.within if factor not in layout.factors]:
        raise InputError(
            f"within: there is no factor {listing(unknown)}, only {listing(layout.factors)}"
        )
    for factor in layout.within:
        if len(layout.factors[factor]) < 2:
            raise InputError(f"within: {factor!r} needs two or more levels to vary")
        if EVERY_LEVEL in layout.factors[factor]:
            raise InputError(
                f"within: {EVERY_LEVEL!r} stands for every level of {factor!r}; rename that level"
            )
    if periods(layout) > MOST_PERIODS:
        raise InputError(
            f"within: each participant would get {periods(layout)} variants, and the most is "
            f"{MOST_PERIODS}"
        )
    if long := [name for name in [*layout.variants, *layout.arms] if len(name) > LONGEST_NAME]:
        raise InputError(
            f"factors: the variant {long[0]!r} has more than {LONGEST_NAME} characters; shorten "
            "its levels' names"
        )


def require_runnable(blocks: Sequence[Block], layout: Layout, abandon_minutes: int) -> None:
    reached: set[str] = set()
    for number, block in enumerate(blocks, 1):
        try:
            settings = tailored(block, layout)
            require_rotatable(block, layout)
            if any(shown.least_seconds >= 60 * abandon_minutes for shown in settings.values()):
                raise InputError("`least_seconds` must be less than the study's `abandon_minutes`")
        except InputError as error:
            lines = [f"blocks.{number}: {line}" for line in str(error).splitlines()]
            raise InputError("\n".join(lines)) from error
        reached.update(map(layout.arm_of, settings) if rotates(block, layout) else settings)
    if idle := [arm for arm in layout.arms if arm not in reached]:
        raise InputError(f"blocks: `only` leaves no block for {listing(idle)}")
    if layout.within:
        require_one_run(blocks)


def require_free_names(blocks: Sequence[Block]) -> None:
    """A question after a trial gets a column, beside those of every task type in the study."""
    columns = {name for block in blocks for name in block.added_columns()}
    for number, block in enumerate(blocks, 1):
        asked = block.follow_ups if isinstance(block, ItemBlock) else {}
        if taken := [name for name in asked if name in columns]:
            raise InputError(
                f"blocks.{number}.ask: exports have a column {listing(taken)} already; choose "
                "another name"
            )


def require_one_currency(promises: list[Money]) -> None:
    currencies = dict.fromkeys(promise.currency for promise in promises)
    if len(currencies) > 1:
        raise InputError(f"blocks: bonuses are added up, so they can't be in {listing(currencies)}")


def require_rotatable(block: Block, layout: Layout) -> None:
    if not layout.within or not isinstance(block, ItemBlock):
        return
    if block.repeats:
        raise InputError("`repeats` can't be combined with `within`; use one of them")
    if block.in_each_level and block.questions < periods(layout):
        raise InputError(
            f"its `questions` are dealt among {periods(layout)} levels, so it needs at least "
            f"{periods(layout)}"
        )


def require_one_run(blocks: Sequence[Block]) -> None:
    run = [number for number, block in enumerate(blocks, 1) if block.in_each_level]
    if not run:
        raise InputError("within: no block is shown in each level; give one `each_level: true`")
    if gaps := [number for number in range(run[0], run[-1]) if number not in run]:
        raise InputError(
            f"blocks.{gaps[0]}: it stands between blocks that are shown in each level; move it, "
            "or give it `each_level: true`"
        )
