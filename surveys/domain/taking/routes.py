"""A participant's route: their trials in order, each a step in a variant."""

from typing import NamedTuple


class Trial(NamedTuple):
    step: str  # its key in the survey
    variant: str


def written(route: list[Trial]) -> str:
    return " ".join(f"{trial.step}@{trial.variant}" for trial in route)


def length(route: str) -> int:
    return route.count(" ") + 1


def trial_at(route: str, position: int) -> Trial:
    step, _, variant = route.split(" ")[position].rpartition("@")
    return Trial(step, variant)
