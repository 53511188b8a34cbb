"""The example studies that the demo trains models for and opens."""

from django.contrib.auth.models import User

from explainers.common.errors import InputError
from explainers.common.yamlfile import read_text
from explainers.data.builtin import NAMES
from studyplatform.home import SHIPPED, kept_secret
from surveys.domain.design import from_files, opening, studies
from surveys.domain.jobs import training
from surveys.models import Job, Project, Status
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.text import parse
from surveys.tasktypes.base.block import BundleBlock

RESEARCHER = "researcher"
FOLDER = SHIPPED / "examples"
# In order of training. The first two need none.
FILES = [
    "reviews.yaml",
    "compare.yaml",
    "tabular.yaml",
    "paired.yaml",
    "mnist.yaml",
    "concepts.yaml",
]


def spec_in(example: str) -> StudyFile:
    return parse(read_text(FOLDER / example))


def researcher_password() -> str:
    password = kept_secret("demo-password", 12)
    user = User.objects.filter(username=RESEARCHER).first()
    if user is None:
        user = User.objects.create_superuser(RESEARCHER, password=password)
    return password if user.check_password(password) else "(as you set it)"


def jobs_for(project: Project, example: str) -> list[Job]:
    """The jobs that make an example's bundles. A table beside it needs none."""
    sources = [block.bundle for block in spec_in(example).blocks if isinstance(block, BundleBlock)]
    datasets = [source for source in sources if not (FOLDER / source).is_file()]
    return [job_for(project, dataset) for dataset in dict.fromkeys(datasets)]


def job_for(project: Project, dataset: str) -> Job:
    """That of an earlier run is reused."""
    job = project.jobs.filter(data=dataset, upload=None).last()
    if job is None:
        command = next(command for command, names in NAMES.items() if dataset in names)
        return training.start(project, command, dataset, {})
    if job.status in (Job.Status.FAILED, Job.Status.CANCELLED):
        training.retry(job)
    return job


def open_example(project: Project, example: str, base: str) -> str:
    """Returns what to tell the user."""
    spec = spec_in(example)
    try:
        study = project.studies.filter(slug=spec.slug).first()
        if study is None:
            stored = from_files.with_bundles_added(project, spec, [FOLDER])
            study = studies.create(project, stored, "demo")
        if study.status == Status.DRAFT:
            opening.open_study(study, "demo")
    except InputError as error:
        return f"{example} can't be opened: {error}"
    return (
        f"“{study.title}” is {study.status}.\n"
        f"  take part: {base}/s/{study.slug}/\n"
        f"  results: {base}/studies/{study.slug}/results/"
    )
