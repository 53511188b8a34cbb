import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.models import StoredBundle, Upload
from tests.explainers.samples import zipped


@pytest.mark.parametrize("kind", ["bundle", "data"])
@pytest.mark.parametrize(
    ("entry", "message"),
    [({"../../outside": "x"}, "outside its folder"), ({"big": "0" * 2000}, "past the limit")],
)
def test_a_bad_upload_leaves_nothing_behind(
    project, owner, settings, tmp_path, monkeypatch, kind, entry, message
):
    settings.MEDIA_ROOT = tmp_path
    monkeypatch.setattr("explainers.bundle.reader.MOST_BYTES", 1000)
    file = SimpleUploadedFile("b.zip", zipped({"manifest.json": "{}"} | entry).read())
    form = {"action": kind, f"{kind}-project": project.pk, f"{kind}-file": file}
    assert message in owner.post("/models/new/", form).text
    assert StoredBundle.objects.count() == 1
    assert not Upload.objects.exists()
    assert set(tmp_path.rglob("*")) <= {tmp_path / "uploads"}
