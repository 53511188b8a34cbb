"""A text to preregister: the design and the plan, with the hash that opening gives them."""

import json

from django.template.loader import render_to_string

from analysis.plan import STRATUM, Plan
from analysis.protocol import Protocol
from analysis.reporting import planned
from analysis.reporting.planned import FUTURE
from explainers.common.errors import InputError
from surveys.domain.design import check, drafts, opening
from surveys.domain.design.protocol import protocol_of, questions_named, showings_in
from surveys.domain.taking.places import planned_size
from surveys.domain.taking.survey import Survey, survey_of
from surveys.models import Study, Version
from surveys.tasktypes.base.frozen import FrozenItems

RANKING = (
    "Each block, variant and criterion will be analysed apart. Comparisons will give Bradley-Terry "
    "strengths, with a tie as half a win, and ratings will give means. Every pair of systems will "
    "be tested two-sided, with raters and prompts both random, and with Holm's correction at "
    "\N{GREEK SMALL LETTER ALPHA} = .05. Effects of side and of length will be a second family."
)


def of_study(study: Study) -> str:
    """In Markdown: of the version that is open or, where the draft differs, of the next one."""
    if study.current and not drafts.has_changes(study):
        return of_version(study.current, survey_of(study.current.pk))
    checked = check.of_draft(study)
    if checked.errors:
        raise InputError("\n".join(["Mend the design first.", *checked.errors]))
    survey = checked.design.survey()
    number = study.versions.filter(number__isnull=False).count() + 1
    return of_version(opening.frozen(study, survey, number), survey)


def of_version(version: Version, survey: Survey) -> str:
    """The version needn't be saved yet."""
    protocol = protocol_of([survey])
    layout = protocol.layout
    has_items = any(isinstance(block, FrozenItems) for block in survey.blocks)
    has_decisions = any(block.derived for block in survey.spec.blocks)
    has_strata = any(STRATUM in block.exports for block in survey.spec.blocks)
    analysis = [
        planned.comparisons(layout, protocol.contrasts, FUTURE),
        planned.estimator(layout, has_items, len(survey.spec.cohorts) > 1, FUTURE),
        planned.strata(FUTURE) if has_strata else "",
        planned.baselines(layout, protocol.outcomes, FUTURE),
        planned.equivalence(protocol.outcomes, FUTURE),
        planned.moderation(protocol.moderators, FUTURE),
        planned.correction(has_several=True, tense=FUTURE),
    ]
    page = {
        "version": version,
        "is_opened": not version._state.adding,
        "spec": survey.spec,
        "design": planned.design(layout, FUTURE),
        "allocation": planned.allocation(layout, FUTURE),
        "questions": questions(survey, protocol),
        "shown": survey.spec.shown.items(),
        "blocks": [block_text(survey, position) for position in range(len(survey.blocks))],
        "outcomes": planned.outcomes(protocol.outcomes, FUTURE),
        "definitions": planned.definitions(protocol.outcomes) if has_decisions else "",
        "scales": protocol.scales,
        "ranking": RANKING,
        "cohorts": survey.spec.cohorts.items(),
        "is_sized": planned_size(version.study, survey) is not None,
        "ends_with_its_work": survey.ends_with_its_work,
        "exclusions": exclusions(survey.spec.plan),
        "analysis": " ".join(filter(None, analysis)),
    }
    return render_to_string("package/preregistration.md", page)


def block_text(survey: Survey, position: int) -> str:
    block = survey.blocks[position]
    settings = block.settings
    facts = [f"task: {settings.task}"]
    if isinstance(block, FrozenItems):
        facts += [block.settings.summary, *block.facts()]
        if not block.settings.explained:
            facts.append("without explanations")
        if block.settings.repeats:
            items = "items matched to" if block.settings.matched else "the same items as"
            facts.append(f"on {items} “{block.settings.repeats}”")
    else:
        facts += block.facts()
    if survey.rotates(position):
        facts.append("in each level")
    if settings.only:
        facts.append(f"only for {', '.join(settings.only)}")
    lines = [f"{block.name} ({'; '.join(facts)})"]
    if settings.intro and (settings.only or settings.for_):
        lines.append(f"Its intro: {json.dumps(settings.intro, ensure_ascii=False)}")
    for name, changes in settings.for_.items():
        lines.append(f"For {name}: {json.dumps(changes, ensure_ascii=False)}")
    return "\n    - ".join(lines)


def questions(survey: Survey, protocol: Protocol) -> list[str]:
    """Where each question that the analysis uses is asked, and in which words."""
    named = questions_named(protocol)
    found = []
    for showing in showings_in(survey):
        settings = showing.block.settings
        when = "after each question of" if isinstance(showing.block, FrozenItems) else "in"
        meanings = settings.meanings()
        asked = settings.ratings() + settings.categories()
        for name in (name for name in asked if name in named):
            query = settings.rated().get(name)
            span = query.span(showing.words) if query else None
            limits = f", from {span.low:g} to {span.high:g}" if span else ""
            found.append(f"{name}, {when} “{showing.block.name}”{limits}: {meanings[name]}")
    return list(dict.fromkeys(found))


def exclusions(plan: Plan) -> list[str]:
    rules = ["withdraw, or are stopped by any screening question or comprehension check"]
    if plan.exclude_unfinished:
        rules.append("don't finish")
    if plan.most_failed_checks is not None:
        rules.append(f"fail {plan.most_failed_checks + 1} or more of any attention checks")
    if plan.fewest_seconds:
        rules.append(f"take a median of under {plan.fewest_seconds:g} seconds for a question")
    rules += [f"are flagged for {name}" for name in plan.exclude_flagged]
    return rules
