import pandas as pd
import pytest

from surveys.domain.design import check, from_files, opening
from tests.support import Visitor, download, spec_of

SYSTEMS = ["Aardvark", "Badger", "Cheetah"]


def outputs(prompts=4, systems=SYSTEMS):
    """An output's number of exclamation marks is its system's place, from 1."""
    rows = [
        {
            "item": f"p{prompt}",
            "question": f"What is the answer to question {prompt}?",
            "system": system,
            "output": f"This is an answer to number {prompt}{'!' * place}",
        }
        for prompt in range(prompts)
        for place, system in enumerate(systems, 1)
    ]
    return pd.DataFrame(rows)


@pytest.fixture
def judging(project, tmp_path):
    """Makes the study `pilot` with one block. `study` holds the file's other fields."""

    def make(table=None, study=None, opened=True, **fields):
        (outputs() if table is None else table).to_csv(tmp_path / "outputs.csv", index=False)
        block = {"task": "compare", "items": "outputs.csv", "show": ["question"]} | fields
        spec = spec_of(**{"variants": {}, "instructions": "", "blocks": [block]} | (study or {}))
        made = from_files.create(project, spec, [tmp_path], "test")
        if opened:
            opening.open_study(made, "test")
        return made

    return make


def rater():
    """At their first judgement."""
    return Visitor().agree().advance()


def exported(client, name="long.csv"):
    return pd.read_csv(download(client, name), keep_default_na=False)


def findings(study):
    return " ".join(finding.text for finding in check.of_draft(study).findings)
