"""Finds the stored bundle that a study file names."""

from explainers.common.errors import InputError, listing
from surveys.models import Project, StoredBundle


def find(project: Project, reference: str) -> StoredBundle:
    """`name@id` is that very bundle; a bare name is the project's newest of that name."""
    bundles = list(project.bundles.all())
    for bundle in bundles:
        if reference in (bundle.reference, bundle.name, bundle.digest):
            return bundle
    raise InputError(
        f"The project has no bundle {reference!r}. It has {listing(bundles) or 'none yet'}. "
        "Upload the bundle or the table, or make it under Models."
    )
