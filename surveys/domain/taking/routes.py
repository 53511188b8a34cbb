"""A participant's route: their trials in order, each a step in a variant."""

from typing import NamedTuple


class Trial(NamedTuple):
    step: str  # its key in the survey
    variant: str

    @property
    def key(self) -> str:
        """The step's key within its block."""
        return self.step.partition("/")[2]

    @property
    def visit(self) -> tuple[str, str]:
        """The same for all trials of one pass through a block."""
        return self.step.partition("/")[0], self.variant

    def with_key(self, key: str) -> "Trial":
        return Trial(f"{self.visit[0]}/{key}", self.variant)


def written(route: list[Trial]) -> str:
    return " ".join(f"{trial.step}@{trial.variant}" for trial in route)


def length(route: str) -> int:
    return route.count(" ") + 1


def trial_at(route: str, position: int) -> Trial:
    return trial_in(route.split(" ")[position])


def read(route: str) -> list[Trial]:
    return list(map(trial_in, route.split(" ")))


def trial_in(text: str) -> Trial:
    step, _, variant = text.rpartition("@")
    return Trial(step, variant)
