"""Prompts and outputs as they are frozen."""

from typing import NamedTuple

from explainers.common.vocabulary import Frozen
from surveys.display.forms import Content, Explanation, Illustration, Verdict, Written
from surveys.display.parts import Facts, Passage, Photo
from surveys.tasktypes.base.query import Span

TIE = "tie"
Unit = tuple[int, ...]  # the position of a prompt, and then those of its outputs that are shown


class Output(Frozen):
    system: str
    shown: list[Explanation]
    score: float | None = None  # from the automatic judge
    accepted: Span | None = None  # in a check: the ratings that pass

    @property
    def text(self) -> str | None:
        """As written, or a picture's address. An explanation of another form has none."""
        match self.shown:
            case [Written(text=text)]:
                return text
            case [Illustration(photo=photo)]:
                return photo.source
        return None

    @property
    def length(self) -> int | None:
        """In characters."""
        return len(self.text or "") if isinstance(self.shown[0], Written) else None


class Prompt(Frozen):
    id: str
    content: Content
    verdict: Verdict | None = None  # how sure the model is, if the outputs explain that
    aids: list[Explanation] = []  # that belong to the prompt, such as a prediction
    outputs: list[Output]
    preferred: str = ""  # by the automatic judge: a system, or a tie
    better: str = ""  # likewise, the known answer of a check

    @property
    def text(self) -> str:
        """Its texts in their order, with each fact on a line."""
        parts = self.content.parts or [Facts(form="facts", rows=self.content.rows)]
        texts = [self.content.image]
        for part in parts:
            match part:
                case Passage():
                    texts.append(part.text)
                case Photo():
                    texts.append(part.source)
                case Facts():
                    texts.append("\n".join(f"{row.label}: {row.text}" for row in part.rows))
        return "\n\n".join(filter(None, texts))


class Shown(NamedTuple):
    """What one page has."""

    prompt: Prompt
    outputs: list[Output]  # from left to right
    is_check: bool
