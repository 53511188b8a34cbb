"""Runs a training. This is the one place in surveys/ that loads torch."""

from contextlib import nullcontext

from django.conf import settings

from explainers.bundle.reader import Bundle
from explainers.training.build import build
from surveys.domain.library import bundles, uploads
from surveys.workers.lease import Lease, carry_out, claim


def run(job_id: int) -> None:
    if job := claim(job_id):
        carry_out(job, train)


def train(lease: Lease) -> None:
    bundle = make_bundle(lease)
    lease.progress("Storing the bundle", 1)
    with bundles.written(lease.job.owner, bundle) as stored:
        lease.finish(bundle=stored)


def make_bundle(lease: Lease) -> Bundle:
    job = lease.job
    lease.progress("Reading the data", 0)
    source = uploads.fetched(job.upload) if job.upload else nullcontext(job.data)
    with source as data:
        return build(job.kind, data, job.arguments, settings.DEVICE, lease.progress)
