"""The few definitions that every part shares. Importing this costs next to nothing."""

import re
import unicodedata
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field

Kind = Literal["total", "aleatoric", "epistemic"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Precision = Literal["month", "day", "minute", "second"]  # of a date
Name = Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=50)]
Label = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]


def simplified(name: str) -> str:
    """What all spellings of a column's name have in common."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name).casefold())


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
