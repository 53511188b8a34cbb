"""Applies the analysis plan to one participant while the study runs."""

from statistics import median

from analysis.plan import Plan
from surveys.models import Answer


def plan_exclusion(plan: Plan, answers: list[Answer], finished: bool) -> str:
    """The plan's reason, where going on can't change it."""
    failed_checks = sum(a.role == "attention" and not a.correct for a in answers)
    times = [a.seconds for a in answers if a.role == "question"]
    pace = median(times) if finished and times else None
    return plan.exclusion(finished=True, failed_checks=failed_checks, median_seconds=pace)
