"""What can't change once a study has opened, so that one name never means two things."""

from collections.abc import Iterator
from typing import Any

from explainers.common.errors import InputError, listing
from surveys.domain.taking.survey import opened_specs
from surveys.models import Study
from surveys.studyfile import identity, tailoring
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import Block, ItemBlock

Treatment = dict[str, Any] | None  # what `for` changes for a variant; None if it skips the block
MAKE_A_COPY = "it was frozen when the study opened; make a copy to use another"


def refuse_rewriting(study: Study, spec: StudyFile) -> None:
    """`spec` has its blocks' ids."""
    opened = [identity.with_ids(version) for version in opened_specs(study).values()]
    live = opened[-1]
    if spec.plan != live.plan:
        raise InputError(f"plan: {MAKE_A_COPY}")
    require_same_layout(live, spec)
    require_same_methods(opened, spec)
    for version in opened:
        require_same_treatment(version, spec)
    if gone := [name for name in live.cohorts if name not in spec.cohorts]:
        raise InputError(
            f"cohorts: {listing(gone)} has a live link, so it stays; lower its places instead"
        )


def require_same_layout(live: StudyFile, spec: StudyFile) -> None:
    if list(spec.layout.factors) != list(live.layout.factors):
        raise InputError(
            "factors: their names were frozen when the study opened; make a copy to use others"
        )
    if set(spec.layout.within) != set(live.layout.within):
        raise InputError(f"within: {MAKE_A_COPY}")
    for factor in live.layout.within:
        if spec.layout.factors[factor] != live.layout.factors[factor]:
            raise InputError(
                f"{path_of(spec, factor)}: each participant gets all of these, so the list was "
                "frozen when the study opened; make a copy to use another"
            )
    if len(live.factors) > 1 and spec.layout.factors != live.layout.factors:
        raise InputError(
            "factors: each one's effect is averaged over the others' levels, so those were frozen "
            "when the study opened; make a copy to use others"
        )


def path_of(spec: StudyFile, factor: str) -> str:
    return f"factors.{factor}" if spec.factors else "variants"


def require_same_methods(opened: list[StudyFile], spec: StudyFile) -> None:
    noun = "level" if spec.factors else "variant"
    for factor, levels in spec.levels.items():
        seen = {name: shown for version in opened for name, shown in version.levels[factor].items()}
        for name, methods in levels.items():
            if seen.get(name, methods) != methods:
                raise InputError(
                    f"{path_of(spec, factor)}.{name}: people have seen it as it is; add a {noun} "
                    "with a new name"
                )


def require_same_treatment(version: StudyFile, spec: StudyFile) -> None:
    """A block may change, come or go for all alike. What sets a seen variant apart stays."""
    seen = [variant for variant in version.shown if variant in spec.shown]
    pairs = list(counterparts(version, spec))
    for old, new in pairs:
        path = f"blocks.{spec.blocks.index(new) + 1}"
        if role_of(old, version) != role_of(new, spec):
            raise InputError(
                f"{path}: its `explained`, `each_level`, `repeats` and `matched` were frozen when "
                "the study opened; make a copy to use others"
            )
        before = treatments(old, version, seen)
        after = treatments(new, spec, seen)
        if changed := [variant for variant in seen if before[variant] != after[variant]]:
            raise InputError(
                f"{path}: people have seen {listing(changed)} with other `only` or `for` "
                "settings; add a variant with a new name, or make a copy"
            )
    for number, block in enumerate(spec.blocks, 1):
        is_new = all(block is not new for _, new in pairs)
        if is_new and sets_apart(block, spec, seen):
            raise InputError(
                f"blocks.{number}: its `only` or `for` would change what sets apart variants that "
                "people have seen; add a variant with a new name, or make a copy"
            )
    for block in version.blocks:
        is_gone = all(block is not old for old, _ in pairs)
        if is_gone and sets_apart(block, version, seen):
            raise InputError(
                f"blocks: the one with the id {block.id} sets apart variants that people have "
                "seen, so it stays"
            )


def counterparts(version: StudyFile, spec: StudyFile) -> Iterator[tuple[Block, Block]]:
    """Results go by a block's name, so a new block with an old name is held to the old one."""
    for old in version.blocks:
        for new in spec.blocks:
            if old.id == new.id or (old.name and old.name == new.name):
                yield old, new


def role_of(block: Block, spec: StudyFile) -> list[bool]:
    repeats = isinstance(block, ItemBlock) and bool(block.repeats)
    matched = isinstance(block, ItemBlock) and block.matched
    return [block.explains, tailoring.rotates(block, spec.layout), repeats, matched]


def treatments(block: Block, spec: StudyFile, variants: list[str]) -> dict[str, Treatment]:
    changes = tailoring.changes_by_variant(block, spec.layout)
    return {variant: changes.get(variant) for variant in variants}


def sets_apart(block: Block, spec: StudyFile, variants: list[str]) -> bool:
    given = list(treatments(block, spec, variants).values())
    return any(treatment != given[0] for treatment in given)
