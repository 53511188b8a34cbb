"""The prompts and outputs that were judged, and people's preferences among them."""

import json
from collections.abc import Iterator
from typing import IO

import pandas as pd

from analysis.tables.export import writer_for
from explainers.common.errors import InputError
from surveys.domain.results.tables import Tables
from surveys.domain.taking.survey import Survey
from surveys.tasktypes.judging.frozen import FrozenJudging

COLUMNS = {
    "version": "The frozen version of the study.",
    "block": "The part of the study.",
    "item": "The prompt's id.",
    "system": "Whose output it is.",
    "prompt": "What was shown above it. A picture is its address.",
    "output": "Its text, or a picture's address. Empty for an explanation of another form.",
}
OF_THE_JUDGEMENT = ["criterion", "item", "participant", "block", "variant", "simulated"]


def shown(surveys: dict[int, Survey]) -> pd.DataFrame:
    rows = [
        [number, block.name, prompt.id, output.system, prompt.text, output.text]
        for number, survey in surveys.items()
        for block in survey.blocks
        if isinstance(block, FrozenJudging)
        for prompt in block.prompts
        for output in prompt.outputs
    ]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype("str").astype({"version": "int64"})


def write(tables: Tables, file: IO[bytes], form: str) -> None:
    codebook = pd.DataFrame(COLUMNS.items(), columns=["column", "meaning"])
    writer_for(form)([shown(tables.surveys)], file, codebook)


def has_preferences(tables: Tables) -> bool:
    return "winner" in tables.columns.details and bool(shown(tables.surveys)["output"].count())


def preferences(tables: Tables) -> Iterator[dict[str, object]]:
    """One for each comparison that counts and is no tie."""
    outputs = shown(tables.surveys).dropna(subset="output")
    texts = {tuple(row[:4]): row for row in outputs.itertuples(index=False)}
    for piece in tables.pieces():
        table = tables.long(piece)
        decided = table[table["winner"].isin(["a", "b"]) & (table["excluded"] == "")]
        for row in decided.to_dict("records"):
            systems = [row["a"], row["b"]] if row["winner"] == "a" else [row["b"], row["a"]]
            keys = [(row["version"], row["block"], row["item"], system) for system in systems]
            if all(key in texts for key in keys):
                chosen, rejected = (texts[key] for key in keys)
                yield {
                    "prompt": chosen.prompt,
                    "chosen": chosen.output,
                    "rejected": rejected.output,
                    "chosen_system": chosen.system,
                    "rejected_system": rejected.system,
                    **{name: row[name] for name in OF_THE_JUDGEMENT},
                }


def write_preferences(tables: Tables, file: IO[bytes]) -> None:
    if not has_preferences(tables):
        raise InputError("Only an opened study that compares texts or pictures has preferences.")
    for preference in preferences(tables):
        file.write(json.dumps(preference, ensure_ascii=False).encode() + b"\n")
