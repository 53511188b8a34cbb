"""What analysis is told of a study's design and plan."""

from collections import defaultdict
from collections.abc import Sequence

from analysis.layout import Layout
from analysis.protocol import Protocol, Scale
from surveys.domain.design.measuring import Measuring
from surveys.domain.taking.showings import Showing
from surveys.domain.taking.survey import Survey
from surveys.studyfile.repeating import originals
from surveys.tasktypes.base.query import Span


def showings_in(survey: Survey) -> list[Showing]:
    """Each block with each of the settings that anyone gets."""
    firsts = [draws[0] for by_variant in survey.showings for draws in by_variant.values()]
    return list(dict.fromkeys(firsts))


def scales_of(survey: Survey) -> list[Scale]:
    """Each way in which a block scores one. The design check allows only one for each name."""
    scales = []
    for showing in showings_in(survey):
        scored = showing.block.settings.scored_scales(showing.block.name, showing.words)
        scales += [scale for scale in scored if scale not in scales]
    return scales


def protocol_of(surveys: Sequence[Survey]) -> Protocol:
    """Of a study's versions, oldest first. A later one may add levels and scales."""
    first = surveys[0]
    factors = {
        factor: list(
            dict.fromkeys(level for each in surveys for level in each.spec.layout.factors[factor])
        )
        for factor in first.spec.layout.factors
    }
    scales = {(scale.block, scale.name): scale for each in surveys for scale in scales_of(each)}
    layout = Layout(factors=factors, within=first.spec.layout.within)
    outcomes = first.spec.outcomes
    measuring = [Measuring(survey) for survey in surveys]
    reached = {
        outcome.name: sorted(set().union(*(each.reached(outcome) for each in measuring)))
        for outcome in outcomes
    }
    measures = dict.fromkeys(outcome.measure for outcome in outcomes)
    return Protocol(
        layout=layout,
        outcomes=outcomes,
        only={name: some for name, some in reached.items() if 0 < len(some) < len(layout.variants)},
        ratings=[name for name in measures if measuring[0].is_questionnaires(name)],
        contrasts=first.spec.plan.contrasts,
        moderators=first.spec.plan.moderators,
        scales=list(scales.values()),
    )


def is_plain(surveys: Sequence[Survey]) -> bool:
    """Whether the columns of any export say all that there is to say."""
    return not any(
        survey.spec.factors
        or survey.spec.within
        or survey.spec.plan.outcomes
        or survey.spec.plan.contrasts
        or survey.spec.plan.moderators
        or any(block.only for block in survey.spec.blocks)
        or originals(survey.spec.blocks)
        or scales_of(survey)
        for survey in surveys
    )


def questions_named(protocol: Protocol) -> set[str]:
    """Those of any questionnaire's questions that the report needs."""
    named = {outcome.measure for outcome in protocol.outcomes} | set(protocol.moderators)
    return named.union(*(scale.questions for scale in protocol.scales))


def ranges_of(survey: Survey) -> dict[str, set[Span]]:
    """For each rating that the plan names, the ranges in which it is offered to anyone."""
    spec = survey.spec
    named = {outcome.measure for outcome in spec.outcomes} | set(spec.plan.moderators)
    ranges: dict[str, set[Span]] = defaultdict(set)
    for showing in showings_in(survey):
        offered = {
            name: query.span(showing.words)
            for name, query in showing.block.settings.rated().items()
            if query.type != "number"  # its limits don't change its unit
        }
        if "confidence" in showing.block.measures:
            offered["confidence"] = Span(1, len(showing.words.confidence_levels))
        for name, span in offered.items():
            if span and name in named:
                ranges[name].add(span)
    return ranges
