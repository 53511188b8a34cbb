from django.core.files.uploadedfile import SimpleUploadedFile

from tests.support import hidden_fields
from tests.surveys.pages import DESIGN, draft, edit


def rearrange(client, change):
    client.post(DESIGN, hidden_fields(client.get(DESIGN).text) | {"change": change})


def test_one_cohort_is_added_and_another_removed(unopened, owner):
    edit(owner, "part/cohorts.~/", name="crowd", recruit="prolific", places=30)
    rearrange(owner, "remove cohorts.main")
    assert {name: cohort.places for name, cohort in draft().cohorts.items()} == {"crowd": 30}


def test_a_new_block_is_moved_up_and_its_first_question_replaced(unopened, owner):
    edit(owner, "part/blocks.~/?task=questionnaire")
    starter = draft().blocks[1].questions[0]
    edit(owner, "part/blocks.2.questions.~/", name="ml", text="Know ML?", options="yes\r\nno")
    rearrange(owner, "up blocks.2")
    rearrange(owner, f"remove blocks.2.questions.{starter.name}")
    assert [query.options for query in draft().blocks[0].questions] == [["yes", "no"]]


def test_a_study_file_past_its_limit_is_refused(unopened, owner):
    file = SimpleUploadedFile("big.yaml", b"#" * (2**20 + 1))
    assert "limit of 1 MiB" in edit(owner, "file/", file=file).text
