"""Checks a table of answers, and finds in it all that the plan or the caller asks about."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from analysis.decisions import MEASURES
from analysis.layout import EVERY_LEVEL, ONLY_FACTOR, Layout
from analysis.plan import COHORT, Outcome, Pair
from analysis.protocol import Protocol, Scale
from analysis.tables import design
from analysis.tables.answers import Answers, Status
from analysis.tables.columns import optional_column, read_exclusions
from analysis.tables.decision_columns import OBSERVED
from analysis.tables.decision_groups import Decided
from analysis.tables.ids import notes_on_twins
from analysis.tables.judgement_columns import JudgementColumns
from analysis.tables.judgements import Judged, judged_in
from analysis.tables.measures import Measures
from analysis.tables.multiple_choice import decimal_beside_choices
from analysis.tables.options import Options
from analysis.tables.outcomes import OutcomeReader
from analysis.tables.source import Source, protocol_in, status_of
from explainers.common.errors import InputError
from explainers.common.sheets import as_text, find_column, matching_columns


@dataclass(frozen=True)
class ScaleAnswers:
    scale: Scale
    by_variant: dict[str, pd.DataFrame]  # of those who count, with a column for each question


@dataclass(frozen=True)
class Dataset:
    outcomes: list[Answers]  # the primary one first; none, if there are only judgements
    status: Status
    layout: Layout
    judged: Judged | None  # comparisons and ratings of systems, where the table is for those
    contrasts: Sequence[Pair] = ()
    moderators: dict[str, pd.Series] = field(default_factory=dict)  # as text, by participant
    scales: Sequence[ScaleAnswers] = ()
    described: Answers | None = None
    decided: Decided = field(default_factory=lambda: Decided(pd.DataFrame()))
    is_replanned: bool = False  # whether the caller asked for other comparisons than the plan's
    notes: Sequence[str] = ()  # on how the table was read

    @property
    def trials(self) -> Answers:
        """What the exploratory tables describe."""
        return self.described or self.primary

    @property
    def primary(self) -> Answers:
        if not self.outcomes:
            raise InputError(
                "There are only comparisons or ratings of systems, and no scored answers. The "
                "report has their rankings."
            )
        return self.outcomes[0]


def dataset_from(
    frame: pd.DataFrame, stated: Protocol | None = None, /, **options: object
) -> Dataset:
    """`options` are the fields of `Options`, and None is the default of each.

    Rows with no outcome are questions that went unanswered.
    """
    chosen = Options.given(options)
    text = as_text(frame)
    protocol = stated or protocol_in(text)
    columns = JudgementColumns(text, chosen)
    judged = judged_in(columns) if columns.are_meant else None
    if judged and has_only_judgements(columns, protocol):
        chosen.refuse_those_for_outcomes()
        status = status_of(text, columns.participant, chosen.recruiting)
        notes = notes_on_reading(frame, text, [columns.participant, columns.required("item")])
        layout = Layout(factors={ONLY_FACTOR: [EVERY_LEVEL]})
        return Dataset([], status, layout, judged, notes=notes)
    if protocol and set(chosen.factors) == set(protocol.layout.factors):
        chosen = chosen.model_copy(update={"factors": []})
    if chosen.before and not chosen.factors and not matching_columns(text, chosen.variant):
        text = text.assign(**{chosen.variant: EVERY_LEVEL})  # one group, before and after
    source = source_of(text[~columns.rows] if judged else text, chosen)
    if not columns.is_export:
        source.check_ids()
    status = status_of(text, source.participant, chosen.recruiting)
    measures = Measures(source, protocol.scales, protocol.ratings) if protocol else Measures(source)
    planned = protocol.outcomes if protocol else plain_plan(text)
    if source.factors != matching_columns(text, "variant"):
        protocol = None  # the caller groups the answers in another way
    only = protocol.only if protocol else {}
    reader = OutcomeReader(measures, status, planned, only)
    if not (planned or chosen.outcome) and has_only_errors(source):
        chosen = chosen.model_copy(update={"outcome": "error"})
    outcomes = [reader.located(outcome) for outcome in chosen.outcomes(planned)]
    measured = [reader.measured(outcome) for outcome in outcomes]

    if protocol:
        layout = protocol.layout
    else:
        layout = design.layout_of(source, measured[0].table, frame, chosen.within)
    if chosen.baseline is not None:
        layout = design.with_baseline(layout, chosen.baseline)
    answers = [reader.answers(*pair, layout) for pair in zip(outcomes, measured, strict=True)]
    contrasts = chosen.contrasts or (protocol.contrasts if protocol else [])
    for name in chosen.moderators:
        reader.require(name)
    moderators = chosen.moderators or (protocol.moderators if protocol else [])
    return Dataset(
        outcomes=answers,
        status=status,
        layout=layout,
        judged=judged,
        contrasts=contrasts,
        moderators={name: moderator(name, measures, answers[0]) for name in moderators},
        scales=scale_answers(measures),
        described=trials_among(answers, reader, layout),
        decided=Decided.of(source, list(layout.variants)),
        is_replanned=bool(chosen.contrasts or chosen.moderators or chosen.factors),
        notes=notes_on_reading(frame, text, [source.participant, source.item]),
    )


def notes_on_reading(frame: pd.DataFrame, text: pd.DataFrame, ids: list[str | None]) -> list[str]:
    notes = list(frame.attrs.get("notes", []))
    if not matching_columns(text, "planned_outcome"):  # nobody typed an export's ids
        for name in filter(None, ids):
            notes += notes_on_twins(text[name])
    return notes


def has_only_judgements(columns: JudgementColumns, protocol: Protocol | None) -> bool:
    """Whether there is no scored answer, and neither the plan nor the caller names an outcome."""
    if not columns.is_export:
        return True
    has_questions = (optional_column(columns.text, "role") == "question").any()
    has_other_outcome = protocol and not all(each.is_accuracy for each in protocol.outcomes)
    return not (has_questions or has_other_outcome or columns.options.outcome)


def source_of(text: pd.DataFrame, chosen: Options) -> Source:
    if chosen.within and not chosen.factors and not matching_columns(text, chosen.variant):
        raise InputError(
            f"There is no column {chosen.variant!r}. If each variant has a column of its own, put "
            "them in rows: one for each participant and variant. Otherwise name the column of "
            "variants.",
            option="variant",
        )
    has_items = chosen.item or matching_columns(text, "item")
    source = Source(
        text=text,
        decimal=chosen.decimal or decimal_beside_choices(text),
        participant=find_column(text, chosen.participant),
        factors=[find_column(text, name) for name in chosen.factors or [chosen.variant]],
        item=find_column(text, chosen.item or "item") if has_items else None,
        cohort=chosen.cohort,
    )
    columns = source.key_columns + matching_columns(text, chosen.outcome or "correct")
    if len(set(columns)) < len(columns):
        raise InputError("The participant, variant, item and outcome must be different columns.")
    return source


def has_only_errors(source: Source) -> bool:
    """Whether the decisions are numbers that nothing scores as right or wrong."""
    decisions = source.decisions
    return not decisions.empty and decisions["correct"].isna().all() and decisions["error"].any()


def trials_among(answers: list[Answers], reader: OutcomeReader, layout: Layout) -> Answers:
    """A measure of reliance covers only some trials, and says nothing of what is right."""
    first = next((each for each in answers if each.has_items), answers[0])
    source = reader.source
    if first.outcome.measure not in (*MEASURES, *OBSERVED) or source.decisions.empty:
        return first
    measure = "error" if has_only_errors(source) else "correct"
    if source.decisions[measure].isna().all():
        return first
    outcome = Outcome(measure=measure, block=first.outcome.block)
    return reader.answers(outcome, reader.measured(outcome), layout)


def plain_plan(text: pd.DataFrame) -> list[Outcome]:
    names = optional_column(text, "planned_outcome").head(1)
    return [Outcome(measure=name) for name in names if name]


def moderator(name: str, measures: Measures, primary: Answers) -> pd.Series:
    if name == COHORT:
        return primary.table.groupby("participant")["cohort"].first()
    return measures.of_people(name)


def scale_answers(measures: Measures) -> list[ScaleAnswers]:
    if not measures.scales:
        return []
    text = measures.source.text
    counts = read_exclusions(optional_column(text, "excluded")) == ""
    found = []
    for scale in measures.scales:
        responses = measures.responses(scale, counts)
        variants = optional_column(text, "variant")[responses.index]
        by_variant = {str(name): part for name, part in responses.groupby(variants, sort=False)}
        found.append(ScaleAnswers(scale, by_variant))
    return found
