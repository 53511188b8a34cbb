import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import client_for


@pytest.mark.parametrize(("address", "size"), [("/s/pilot/", 2**25), ("/models/new/", 2**32)])
def test_a_request_past_its_limit_is_refused_unread(study, owner, address, size):
    assert owner.post(address, {"file": "x"}, CONTENT_LENGTH=str(size)).status_code == 413


@pytest.mark.parametrize(
    ("address", "prefix"),
    [("/models/new/", "table-"), ("/new-study/", "table-"), ("/api/bundles/tables/", "")],
)
def test_a_table_may_be_larger_than_any_form(project, settings, address, prefix):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1000
    file = SimpleUploadedFile("large.csv", b"a,b\n" + b"1,2\n" * 1000)
    owner = client_for("owner")
    owner.post(address, {"action": "table", f"{prefix}project": project.pk, f"{prefix}file": file})
    assert project.bundles.filter(name="large.csv").exists()
