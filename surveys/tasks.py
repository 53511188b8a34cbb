"""Celery's task: it takes an id, and the rest is in the job's row."""

from celery import shared_task

from surveys.workers import training


@shared_task
def run_job(job_id: int) -> None:
    training.run(job_id)
