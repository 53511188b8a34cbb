"""What analysis is told of a study's design and plan."""

from collections.abc import Sequence

from analysis.layout import Layout
from analysis.plan import Outcome
from analysis.protocol import Protocol, Scale
from surveys.domain.taking.survey import Survey
from surveys.studyfile.repeating import originals


def planned_outcomes(survey: Survey) -> list[Outcome]:
    """With none listed, a block that repeats another has that one as its baseline."""
    plan = survey.spec.plan
    if plan.outcomes:
        return plan.outcomes
    for after, before in originals(survey.spec.blocks).items():
        names = {"block": survey.blocks[after].name, "baseline": survey.blocks[before].name}
        return [Outcome.model_validate({"measure": plan.outcome} | names)]
    return [Outcome(measure=plan.outcome)]


def scales_of(survey: Survey) -> list[Scale]:
    """Each way in which a block scores one. The design check allows only one for each name."""
    scales = []
    for by_variant in survey.showings:
        for showing, *_ in by_variant.values():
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
    return Protocol(
        layout=Layout(factors=factors, within=first.spec.layout.within),
        outcomes=planned_outcomes(first),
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
        or originals(survey.spec.blocks)
        or scales_of(survey)
        for survey in surveys
    )


def questions_named(protocol: Protocol) -> set[str]:
    """Those of any questionnaire's questions that the report needs."""
    named = {outcome.measure for outcome in protocol.outcomes} | set(protocol.moderators)
    return named.union(*(scale.questions for scale in protocol.scales))
