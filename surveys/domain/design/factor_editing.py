"""Adds, changes and removes a draft's factors. A list of variants counts as one factor."""

from dataclasses import dataclass, field

from analysis.layout import ONLY_FACTOR, Layout
from explainers.common.errors import InputError
from surveys.domain.design import drafts, editing
from surveys.domain.design.editing import NEW, NoSuchPartError
from surveys.domain.design.level_names import Renaming
from surveys.models import Study

Factors = dict[str, dict[str, list[str]]]


@dataclass(frozen=True)
class Factor:
    name: str
    within: bool
    levels: list[str] = field(default_factory=list)  # of a new one
    first_factor: str = ""  # what a new one calls the variants that were there before it


def put_factor(study: Study, key: str, factor: Factor, who: str) -> None:
    spec = drafts.draft_of(study)
    if key != NEW and key not in spec.levels:
        raise NoSuchPartError
    renamed = {key: factor.name}
    if key == NEW and spec.variants:
        renamed[ONLY_FACTOR] = factor.first_factor or ONLY_FACTOR
    levels = dict(spec.levels)
    if key == NEW:
        levels[NEW] = {level: [] for level in factor.levels}
    factors = {renamed.get(name, name): methods for name, methods in levels.items()}
    if len(factors) < len(levels):
        raise InputError(f"name: there is a factor {factor.name!r} already; choose another")
    varies = dict.fromkeys(spec.layout.within, True) | {key: factor.within}
    within = [renamed.get(name, name) for name, is_within in varies.items() if is_within]
    save_factors(study, factors, within, renamed, who)


def remove_factor(study: Study, key: str, who: str) -> None:
    spec = drafts.draft_of(study)
    if key not in spec.levels:
        raise NoSuchPartError
    factors = {name: levels for name, levels in spec.levels.items() if name != key}
    within = [name for name in spec.layout.within if name != key]
    save_factors(study, factors, within, {}, who)


def save_factors(
    study: Study, factors: Factors, within: list[str], renamed: dict[str, str], who: str
) -> None:
    before = drafts.draft_of(study).layout
    after = Layout(factors={name: list(levels) for name, levels in factors.items()}, within=within)
    if after.factors == before.factors and after.within == before.within:
        return
    fields = editing.document(study)
    for key in ["variants", "factors", "within"]:
        fields.pop(key, None)
    if list(factors) == [ONLY_FACTOR]:
        fields["variants"] = factors[ONLY_FACTOR]
    else:
        fields["factors"] = factors
    if within:
        fields["within"] = True if "variants" in fields else within
    Renaming(before, after, renamed).apply(fields)
    drafts.save_draft(study, editing.as_spec(fields), who, study.revision)
