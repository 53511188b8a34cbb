import pytest
from django.core.files.storage import default_storage

from explainers import InputError
from explainers.bundle.reader import open_bundle
from explainers.bundle.writer import assemble
from surveys.domain.library import bundles
from tests.explainers.samples import zipped


def test_a_bundle_that_cannot_be_shown_is_refused_on_upload(project, lsat):
    bundle = open_bundle(lsat)
    items = bundle.items.reset_index()
    items["content"] = [row[:2] for row in items["content"]]
    with pytest.raises(InputError, match="doesn't fit its manifest"):
        bundles.add(project, zipped(assemble(bundle.manifest, items, []).files))


@pytest.mark.django_db(transaction=True)
def test_a_lost_bundle_is_named_and_can_be_uploaded_again(project, owner, lsat):
    stored = project.bundles.get()
    default_storage.delete(stored.file.name)
    address = f"/bundles/{stored.pk}/bundle.zip"
    assert "is missing" in owner.get(address, follow=True).text
    assert bundles.add(project, lsat).pk == stored.pk
    assert owner.get(address).status_code == 200
