"""What became of each column of the table that a model was trained on. It needs only pydantic."""

from typing import Literal

from explainers.common.vocabulary import Frozen

Role = Literal["target", "feature", "attribute", "unused"]


class SourceColumn(Frozen):
    name: str
    role: Role
    reading: str  # how it was read, or why it wasn't used
