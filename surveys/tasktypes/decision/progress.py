"""How far a participant is with one decision. Only the server knows, so no stage can be skipped."""

from typing import Self

from pydantic import BaseModel


class Progress(BaseModel):
    """An answer is None until its stage is over, and empty if its time ran out."""

    initial: str | None = None
    late_initial: str | None = None
    revealed: bool = False
    draft: str = ""  # what the form held when the advice was asked for
    answer: str | None = None

    initial_seconds: float | None = None
    before_advice: float = 0  # the seconds until it was asked for, or those of the wait

    @classmethod
    def of(cls, memo: str) -> Self:
        return cls.model_validate_json(memo) if memo else cls()

    @property
    def spent(self) -> float:
        """On the trial's earlier pages."""
        return (self.initial_seconds or 0) + self.before_advice
