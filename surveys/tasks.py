"""Celery tasks: each takes an id and calls the domain."""

from celery import shared_task

from surveys import domain


@shared_task
def run_job(job_id: int) -> None:
    domain.working.run(job_id)
