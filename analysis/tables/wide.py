"""Turns a wide table, such as Qualtrics and Google Forms export, into a long one."""

from dataclasses import dataclass

import pandas as pd

from analysis.tables.columns import optional_column, read_labels
from explainers.common.cells import level_key, per_distinct
from explainers.common.errors import InputError, listing
from explainers.common.sheets import find_column, matching_columns


@dataclass(frozen=True)
class Responses:
    table: pd.DataFrame  # a row for each person
    column_by_text: dict[str, str]  # where the file gives its questions' texts


@dataclass(frozen=True)
class Question:
    """One row of the key."""

    column: str
    truth: str
    block: str


def lengthen(
    wide: pd.DataFrame, key: pd.DataFrame, participant: str, variant: str, source: str
) -> pd.DataFrame:
    """One row for each person becomes one for each answer, scored against the key."""
    responses = without_qualtrics_rows(wide)
    people = describe_people(responses.table, participant, variant, source)
    questions = read_key(key, responses)

    answer_columns = {question.column for question in questions} - {variant, participant}
    people = people.drop(columns=list(answer_columns))
    long = pd.concat(
        score(people, responses.table[question.column], question) for question in questions
    )
    check_spelling(long["answer"], questions)
    return long.set_axis(pd.RangeIndex(1, len(long) + 1))


def without_qualtrics_rows(wide: pd.DataFrame) -> Responses:
    """Qualtrics puts each question's text and an import id under the header."""
    for position in range(min(2, len(wide))):
        if wide.iloc[position].str.contains('"ImportId"').any():
            column_by_text = {text: str(name) for name, text in wide.iloc[0].items()}
            return Responses(wide.iloc[position + 1 :], column_by_text)
    return Responses(wide, column_by_text={})


def describe_people(
    wide: pd.DataFrame, participant: str, variant: str, source: str
) -> pd.DataFrame:
    """The wide table with columns for the variant, the participant and any exclusion."""
    ids = participant_ids(wide, participant, source)
    people = pd.DataFrame({variant: wide[find_column(wide, variant)]})
    people[participant] = ids
    people["excluded"] = exclusions(wide)
    return wide.drop(columns=people.columns, errors="ignore").join(people)


def participant_ids(wide: pd.DataFrame, participant: str, source: str) -> pd.Series:
    """A column that the user named must exist. Otherwise Qualtrics' ids or line numbers will do."""
    if participant != "participant":
        return wide[find_column(wide, participant)]
    matches = matching_columns(wide, participant) or matching_columns(wide, "ResponseId")
    if matches:
        return wide[matches[0]]
    return f"{source} line " + wide.index.to_series().astype("str")


def exclusions(wide: pd.DataFrame) -> pd.Series:
    unfinished = optional_column(wide, "Finished").str.lower().isin(["0", "false"])
    preview = optional_column(wide, "DistributionChannel").isin(["preview", "test"])
    stated = optional_column(wide, "excluded")
    return stated.mask(unfinished, "not finished").mask(preview, "preview")


def read_key(key: pd.DataFrame, responses: Responses) -> list[Question]:
    items = key[find_column(key, "item")]
    truths = read_labels(key[find_column(key, "answer")])
    blocks = optional_column(key, "block")
    unanswered = items[truths == ""]
    if not unanswered.empty:
        raise InputError(f"The key has no answer for {listing(unanswered)}.")
    questions = []
    for item, truth, block in zip(items, truths, blocks, strict=True):
        name = responses.column_by_text.get(item, item)
        questions.append(Question(find_column(responses.table, name), truth, block))
    return questions


def score(people: pd.DataFrame, cells: pd.Series, question: Question) -> pd.DataFrame:
    """The long table's rows for one question. No answer is neither right nor wrong."""
    answers = read_labels(cells)
    correct = per_distinct(answers, level_key) == level_key(question.truth)
    return people.assign(
        item=question.column,
        block=question.block,
        answer=answers,
        truth=question.truth,
        correct=correct.astype("str").where(answers != "", ""),
    )


def check_spelling(answers: pd.Series, questions: list[Question]) -> None:
    """Catches a file that has codes where the key has words, which would score as all wrong."""
    truths = list(dict.fromkeys(question.truth for question in questions))
    spellings = [level_key(truth) for truth in truths]
    if not per_distinct(answers, level_key).isin(spellings).any():
        raise InputError(
            f"No answer is spelled like the key's. The key has {listing(truths)}; "
            f"the answers are {listing(answers.unique())}."
        )
