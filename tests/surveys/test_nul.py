import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.explainers.samples import houses
from tests.support import client_for


def test_a_nul_is_refused_wherever_it_is_entered(project, finisher, queued_training):
    client = client_for("owner")
    payment = {"action": "paid", "batch": "a\0"}
    columns = {"target": "price", "command": "explain", "preset": "quick", "seed": 0}
    job = {"project": project.pk, "dataset": "lsat", "recipe": {"about": "a\0"}}
    responses = [
        client.post("/studies/pilot/recruit/main/prolific/", payment),
        client.post(queued_training.upload.get_absolute_url(), columns | {"label0": "a\0"}),
        client.get("/studies/pilot/participants/?q=%00"),
        client.post("/api/jobs/", job, "application/json"),
    ]
    for response in responses:
        assert response.status_code == 400
        assert "NUL" in response.text


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_nul_deep_in_an_upload_is_named(project, owner, suffix):
    table = houses().assign(note="x")
    table.loc[150, "note"] = "a\0b"
    content = table.to_parquet() if suffix == "parquet" else table.to_csv(index=False).encode()
    file = SimpleUploadedFile(f"houses.{suffix}", content)
    form = {"action": "data", "data-project": project.pk, "data-file": file}
    assert "NUL" in owner.post("/models/new/", form, follow=True).text
