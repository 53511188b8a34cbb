"""Turns a wide table, such as Qualtrics and Google Forms export, into a long one."""

import re

import pandas as pd

from analysis.tables.columns import read_labels
from analysis.tables.key import Question, read_key
from analysis.tables.multiple_choice import choices_in, in_one_order, may_tick_several
from analysis.tables.responses import Responses
from explainers.common.cells import PLAIN, level_key, per_distinct
from explainers.common.errors import InputError, listing

NO_ANSWER = ["NA", "#N/A", "NaN"]  # as R, Excel and pandas write it; "N/A" may be a choice
SEEN_BUT_UNANSWERED = "-99"  # in Qualtrics
NUMBERS = re.compile(r"[-+]?[0-9][0-9.,; ]*([eE][-+]?[0-9]+)?")


def lengthen(
    responses: Responses, key: pd.DataFrame, participant: str, variant: str
) -> pd.DataFrame:
    """One row for each person becomes one for each answer, scored against the key."""
    people = describe_people(responses, participant, variant)
    questions = read_key(key, responses)
    answer_columns = {question.column for question in questions} - {variant, participant}
    people = people.drop(columns=list(answer_columns))

    blanks = {*NO_ANSWER, *([SEEN_BUT_UNANSWERED] if responses.is_from_qualtrics else [])}
    blanks -= {question.truth for question in questions}
    parts = []
    notes = []
    for question in questions:
        cells = responses.table[question.column]
        cells = cells.mask(cells.isin(blanks), "")
        answers = read_answer_cells(cells, question)
        check_coding(answers, question)
        notes += order_notes(cells, question) + doubts(answers, question)
        parts.append(score(people, answers, question))
    long = pd.concat(parts)
    check_spelling(long, questions)

    is_unassigned = (long[variant] == "") & (long["excluded"] != "")  # as a preview may be
    if unassigned := long.index[is_unassigned].nunique():
        notes.append(
            f"Previews and unfinished responses with no variant are left out: {unassigned}."
        )
    long = long[~is_unassigned]
    check_people(long[long["answer"] != ""], participant, variant)
    long = long.set_axis(pd.RangeIndex(1, len(long) + 1))
    long.attrs["notes"] = notes
    return long


def describe_people(responses: Responses, participant: str, variant: str) -> pd.DataFrame:
    """The wide table with columns for the variant, the participant and any exclusion."""
    ids = responses.ids(participant)
    people = pd.DataFrame({variant: responses.column(variant)})
    people[participant] = ids
    people["excluded"] = responses.exclusions()
    return responses.table.drop(columns=people.columns, errors="ignore").join(people)


def read_answer_cells(cells: pd.Series, question: Question) -> pd.Series:
    answers = read_labels(cells)
    if re.fullmatch(PLAIN, question.truth):  # 2.50 is 2.5
        is_equal = pd.to_numeric(answers, errors="coerce") == float(question.truth)
        return answers.mask(is_equal, question.truth)
    return in_one_order(answers, question.truth) if is_in_any_order(answers, question) else answers


def is_in_any_order(answers: pd.Series, question: Question) -> bool:
    if question.order or len(choices_in(question.truth)) < 2:
        return question.order == "any"
    return may_tick_several(answers, question.truth)


def order_notes(cells: pd.Series, question: Question) -> list[str]:
    """Where the key leaves the order open, and it decides some answer."""
    if question.order or len(choices_in(question.truth)) < 2:
        return []
    parts = [level_key(choice) for choice in choices_in(question.truth)]
    has_same_order = cells.map(lambda cell: list(map(level_key, choices_in(cell))) == parts)
    reordered = cells[(in_one_order(cells, question.truth) == question.truth) & ~has_same_order]
    if reordered.empty:
        return []
    verdict = "right" if is_in_any_order(cells, question) else "wrong"
    return [
        f"Answers to {question.column!r} that have the key's {question.truth!r} in another order "
        f"count as {verdict}, such as {reordered.iloc[0]!r} on line {reordered.index[0]}. A column "
        "`order` in the key can say any or exact."
    ]


def are_right(answers: pd.Series, question: Question) -> pd.Series:
    return per_distinct(answers, level_key) == level_key(question.truth)


def score(people: pd.DataFrame, answers: pd.Series, question: Question) -> pd.DataFrame:
    """The long table's rows for one question. No answer is neither right nor wrong."""
    return people.assign(
        item=question.column,
        block=question.block,
        answer=answers,
        truth=question.truth,
        correct=are_right(answers, question).astype("str").where(answers != "", ""),
    )


def of_another_kind(answers: pd.Series, question: Question) -> pd.Series:
    """The answers that are numbers where the key has words, or the reverse."""
    is_numbered = bool(NUMBERS.fullmatch(question.truth))
    return answers[(answers != "") & (answers.str.fullmatch(NUMBERS.pattern) != is_numbered)]


def check_coding(answers: pd.Series, question: Question) -> None:
    """Choices' numbers where the key has their text would all score as wrong."""
    others = of_another_kind(answers, question)
    if len(others) and len(others) == (answers != "").sum():
        raise InputError(
            f"No answer to {question.column!r} is spelled like the key's {question.truth!r}: "
            f"line {others.index[0]} has {others.iloc[0]!r}. Use the choices' text in both the "
            "export and the key, or their numbers in both."
        )


def doubts(answers: pd.Series, question: Question) -> list[str]:
    """What may be true of a hard question, and may as well be a fault in the key."""
    given = answers[answers != ""]
    if len(given) and not are_right(given, question).any():
        return [
            f"Nobody gave the key's answer to {question.column!r}, {question.truth!r}. Check the "
            f"key: the answers are {listing(given.unique(), most=4)}."
        ]
    others = of_another_kind(answers, question)
    if len(others):
        return [
            f"The answers to {question.column!r} mix numbers and words. {others.iloc[0]!r} on "
            f"line {others.index[0]} counts as wrong, since the key has {question.truth!r}."
        ]
    return []


def check_spelling(long: pd.DataFrame, questions: list[Question]) -> None:
    """Catches a file in another language than the key's, which would score as all wrong."""
    truths = list(dict.fromkeys(question.truth for question in questions))
    spellings = [level_key(truth) for truth in truths]
    if not per_distinct(long["answer"], level_key).isin(spellings).any():
        raise InputError(
            f"No answer is spelled like the key's. The key has {listing(truths)}; "
            f"the answers are {listing(long['answer'].unique())}."
        )


def check_people(answered: pd.DataFrame, participant: str, variant: str) -> None:
    """While the rows still have their lines in the file."""
    for name in [participant, variant]:
        blank_lines = answered.index[answered[name] == ""]
        if len(blank_lines):
            raise InputError(f"Line {blank_lines.min()} has no value for {name!r}.")
    repeats = answered[answered.duplicated([participant, variant, "block", "item"])]
    if len(repeats):
        raise InputError(
            f"Participant {repeats[participant].iloc[0]!r} answers item "
            f"{repeats['item'].iloc[0]!r} again on line {repeats.index[0]}. Keep one row for each "
            "participant."
        )
