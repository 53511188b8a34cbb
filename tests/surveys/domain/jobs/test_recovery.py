from datetime import timedelta

from django.utils import timezone

from surveys.domain.jobs import recovery, training
from surveys.models import Job


def recover_after_silence(job, seconds):
    heard_at = timezone.now() - timedelta(seconds=seconds)
    Job.objects.filter(pk=job.pk).update(status="running", heard_at=heard_at)
    recovery.restart_trainings()
    job.refresh_from_db()


def test_a_training_that_was_just_heard_from_is_left_running(project):
    job = training.start(project, "explain", "lsat", {})
    recover_after_silence(job, seconds=1)
    assert job.status == "running"


def test_a_silent_training_is_restarted_twice_and_then_fails_visibly(project):
    job = training.start(project, "explain", "lsat", {})
    for expected in ["queued", "queued", "failed"]:
        recover_after_silence(job, seconds=99)
        assert job.status == expected
    assert "died 3 times" in job.error
