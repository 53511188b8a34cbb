"""Applies the analysis plan to one participant while the study runs."""

from collections.abc import Collection
from statistics import median

from analysis.plan import Plan
from surveys.models import Answer
from surveys.tasktypes.base.shared_out import JUDGEMENT
from surveys.tasktypes.base.steps import ANSWER


def plan_exclusion(
    plan: Plan, answers: list[Answer], finished: bool, flags: Collection[str] = ()
) -> str:
    """The plan's reason, where going on can't change it."""
    trials = [answer for answer in answers if answer.measure == ANSWER]
    failed_checks = sum(trial.role == "attention" and not trial.correct for trial in trials)
    times = [trial.seconds for trial in trials if trial.role == "question"]
    times += {each.move: each.seconds for each in answers if each.role == JUDGEMENT}.values()
    pace = median(times) if finished and times else None
    return plan.exclusion(True, failed_checks, pace, flags)
