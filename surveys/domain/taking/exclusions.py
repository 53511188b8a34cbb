"""Applies the analysis plan to one participant while the study runs."""

from statistics import median

from analysis.plan import Plan
from surveys.models import Answer
from surveys.tasktypes.base.steps import ANSWER


def plan_exclusion(plan: Plan, answers: list[Answer], finished: bool) -> str:
    """The plan's reason, where going on can't change it."""
    trials = [answer for answer in answers if answer.measure == ANSWER]
    failed_checks = sum(trial.role == "attention" and not trial.correct for trial in trials)
    times = [trial.seconds for trial in trials if trial.role == "question"]
    pace = median(times) if finished and times else None
    return plan.exclusion(finished=True, failed_checks=failed_checks, median_seconds=pace)
