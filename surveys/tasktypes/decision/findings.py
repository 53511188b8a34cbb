"""What the design check says of a decision block."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from analysis.formats import Section
from analysis.plan import FEWEST_IN_A_STRATUM
from explainers.bundle.reader import Bundle
from explainers.common.errors import listing
from surveys.display.forms import Missing
from surveys.tasktypes.base.designer import Inspection
from surveys.tasktypes.base.pool import item_keys
from surveys.tasktypes.decision import selection
from surveys.tasktypes.decision.giveaways import Giveaways
from surveys.tasktypes.decision.material import Case, Material

TABLE = "advice_accuracy"
HEADER = [
    "Block",
    "Set",
    "The AI is right on",
    "On all items",
    "Right answers",
    "Its errors are on",
]
NOTE = "Participants meet the AI at its accuracy on their own questions, so report that one."
NOTICEABLE = 0.005  # a difference between a stated accuracy and the drawn one
LOPSIDED = 0.8  # the share of one class among the right answers
WEIGHTED = ["spans", "attribution"]
PLAIN = ["text", "markdown", "image"]


def inspect(frozen: Material, bundle: Bundle, inspection: Inspection) -> None:
    for fault in faults(frozen):
        inspection.say("error", f"{frozen.name}: {fault}")
    warnings = [*on_accuracy(frozen), *on_advice(frozen, bundle, inspection.study.variants)]
    for warning in [*warnings, *on_aids(frozen, bundle), *on_questions(frozen, bundle)]:
        inspection.say("warning", f"{frozen.name}: {warning}")

    for note in notes(frozen, inspection.study.variants):
        inspection.say("note", f"{frozen.name}: {note}")

    if copies := int(item_keys(bundle).duplicated().sum()):
        inspection.say("note", f"{frozen.name}: {copies:,} rows look like another, and count once.")

    own = selection.own_accuracy(selection.judged(frozen.settings, bundle))
    for number, cases in enumerate(frozen.sets, 1):
        wrong = [case for case in cases if frozen.misleads(case)]
        row = {
            "block": frozen.name,
            "question_set": number,
            "right": len(cases) - len(wrong),
            "questions": len(cases),
            "own_accuracy": own,
            "classes": tally(frozen, list(cases)),
            "errors": tally(frozen, wrong),
        }
        inspection.add_row(TABLE, row)


def tally(frozen: Material, cases: list[Case]) -> str:
    """By class, if all items have the same options."""
    counts = Counter(case.truth for case in cases)
    found = [option for option in frozen.options if counts[option.value]]
    return ", ".join(f"{counts[option.value]} × {option.text}" for option in found)


def sections(check: dict[str, Any]) -> list[Section]:
    rows = [
        [
            row["block"],
            str(row["question_set"]),
            f"{row['right']} of {row['questions']}",
            f"{row['own_accuracy']:.0%}",
            row["classes"],
            row["errors"],
        ]
        for row in check[TABLE]
    ]
    return [Section("How often is the AI right?", NOTE, HEADER, rows)] if rows else []


def all_cases(frozen: Material) -> list[Case]:
    return frozen.practice + [case for cases in frozen.sets for case in cases]


def faults(frozen: Material) -> Iterator[str]:
    settings = frozen.settings
    cases = all_cases(frozen)
    has_threshold = any(each.advice_above is not None for each in settings.variations())
    if has_threshold and any(case.advice[frozen.adviser].confidence is None for case in cases):
        yield "`advice_above` needs the AI's confidence for every item, in a column of that form."
    if frozen.tolerance is None and (settings.min is not None or settings.tolerance):
        yield "`min`, `max` and `tolerance` are for a number, but its answer is a class."
    elif frozen.tolerance == 0:
        yield "all its right answers are the same number."
    elif settings.min is not None and settings.max is not None:
        for case in cases:
            if not settings.min <= float(case.truth) <= settings.max:
                yield f"item {case.item}'s right answer, {case.truth}, is outside `min` and `max`."


def on_accuracy(frozen: Material) -> Iterator[str]:
    stated = frozen.settings.ai_accuracy
    for cases in frozen.sets:
        errors = sum(map(frozen.misleads, cases))
        drawn = 1 - errors / len(cases)
        if stated is not None and abs(drawn - stated) > NOTICEABLE:
            yield (
                f"the AI is right on {len(cases) - errors} of {len(cases)} questions "
                f"({drawn:.0%}), since their number or the pins don't allow {stated:.0%}."
            )
        if errors < FEWEST_IN_A_STRATUM and frozen.ranking:
            yield (
                f"the AI errs on only {errors} of {len(cases)} questions, which says little about "
                f"wrong advice. With under {FEWEST_IN_A_STRATUM} errors in all, intervals are "
                "also up to twice as wide. Ask more, or lower `ai_accuracy`."
            )


def on_advice(frozen: Material, bundle: Bundle, variants: dict[str, list[str]]) -> Iterator[str]:
    advice = frozen.adviser
    listed = set(frozen.everyone).union(*variants.values())
    is_listed = bool(listed & set(bundle.manifest.aids_in("prediction")))
    if "advised" in frozen.settings.stages and frozen.settings.explained and not is_listed:
        yield f"nobody sees the AI's answer. List {advice!r} in a variant, or in `show` for all."
    yield from on_plain_aids(frozen, bundle, variants)
    for settings in frozen.settings.variations():
        shown = frozen.model_copy(update={"settings": settings})
        withheld = [shown.withholds(case, [advice]) for case in all_cases(frozen)]
        if settings.advice_above is not None and len(set(withheld)) == 1:
            yield (
                f"`advice_above: {settings.advice_above:g}` holds back "
                f"{'all' if withheld[0] else 'none'} of the advice."
            )


def on_plain_aids(
    frozen: Material, bundle: Bundle, variants: dict[str, list[str]]
) -> Iterator[str]:
    """Only the researcher knows whether a text or a picture is the AI's."""
    if any("with_advice" in each.wording for each in frozen.settings.variations()):
        return
    for variant, methods in variants.items():
        names = frozen.aid_names(methods)
        if names and all(bundle.manifest.aids[name].form in PLAIN for name in names):
            yield (
                f"{variant!r} sees only {listing(names)}, as an AI's advice. If it is a fact about "
                "the item, put it in `show`, or replace `with_advice` and the like in `wording`."
            )


def on_aids(frozen: Material, bundle: Bundle) -> Iterator[str]:
    cases = all_cases(frozen)
    for name in frozen.ranking:
        shown = [each for case in cases for each in case.aids[name]]
        if missing := sum(isinstance(each, Missing) for each in shown):
            yield f"{name!r} has nothing for {missing} of {len(cases)} items; the page says so."
        aid = bundle.manifest.aids[name]
        if aid.form in WEIGHTED and not (aid.towards or aid.caption):
            yield (
                f"nothing tells participants what the weights of {name!r} speak for. Give its "
                "column `towards` or a `caption`, or say it in the block's `intro`."
            )


def on_questions(frozen: Material, bundle: Bundle) -> Iterator[str]:
    settings = frozen.settings
    if not (settings.prompt or settings.intro):
        yield f"participants read only “{frozen.target}”. Ask a question with `prompt`."
    for cases in frozen.sets if frozen.options else []:
        ((truth, count),) = Counter(case.truth for case in cases).most_common(1)
        if count >= LOPSIDED * len(cases) > 1:
            yield f"always answering “{truth}” gets {count} of {len(cases)} questions right."
    items = [case.item for case in all_cases(frozen)]
    told = set().union(*map(Giveaways(bundle).of, items))
    if given_away := [item for item in items if item_keys(bundle)[item] in told]:
        yield f"an example tells the right answer of the pinned item {listing(given_away)}."


def notes(frozen: Material, variants: dict[str, list[str]]) -> Iterator[str]:
    cases = frozen.sets[0]
    if frozen.rule_for_numbers:
        yield f"{frozen.rule_for_numbers}, for the AI as for people. `tolerance` sets that."
    for adviser in sorted(set(map(frozen.adviser_of, variants.values())) - {frozen.adviser}):
        right = sum(not frozen.misleads(case, adviser) for case in cases)
        yield (
            f"a variant that sees only {adviser!r} is measured against it. It is right on {right} "
            f"of {len(cases)} questions, which were drawn by the errors of {frozen.adviser!r}."
        )
    promises = [each.promise for each in frozen.settings.variations() if each.promise]
    if promises:
        largest = max(promises, key=lambda promise: promise.amount)
        yield f"a participant can earn up to {largest.alike(largest.amount * len(cases))} here."
