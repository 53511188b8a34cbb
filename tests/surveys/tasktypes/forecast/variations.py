"""Bundles with LSAT's items and other explanations."""

from explainers.bundle.writer import assemble
from surveys.domain.library import bundles, references


def clues_of(bundle):
    return bundle.explanations.query("method == 'clue'")


def store_variation(project, name, explanations):
    lsat = bundles.opened(references.find(project, "lsat"))
    manifest = lsat.manifest.model_copy(update={"name": name})
    bundles.store(project, assemble(manifest, lsat.items.reset_index(), explanations))
