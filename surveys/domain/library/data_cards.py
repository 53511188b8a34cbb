"""What a model card says of the table that the model was trained on."""

from django.utils.text import capfirst

from analysis.formats import Section
from explainers.bundle.manifest import Manifest

ROLES = {"target": "Predicted", "feature": "Input", "attribute": "Attribute", "unused": "Not used"}


def sections(manifest: Manifest) -> list[Section]:
    if not manifest.source_columns:
        return []
    rows = [
        [column.name, ROLES[column.role], capfirst(column.reading)]
        for column in manifest.source_columns
    ]
    columns = Section("Columns", header=["Column", "Use", "How it was read, or why not"], rows=rows)
    return [columns] if manifest.concepts else [columns, ties_section(manifest.ties)]


def ties_section(ties: list[str]) -> Section:
    title = "Columns that go together"
    if not ties:
        return Section(title, "None were found in the training rows, and none were stated.")
    note = (
        "Each was stated, or holds in every training row and is unlikely to be chance. No "
        "explanation makes a change that breaks one. Other impossible combinations may remain, "
        "so look at the items before you open a study."
    )
    return Section(title, note, ["Tie"], [[tie] for tie in ties])
