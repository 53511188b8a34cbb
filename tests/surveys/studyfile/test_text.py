import pytest
from hypothesis import given
from hypothesis import strategies as st

from explainers import InputError
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.text import dump, parse
from tests.support import BLOCK, spec_of

MINIMAL = "slug: a\ntitle: T\nvariants:\n  labels:\nblocks:\n  - {bundle: lsat}\n"
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0\r")
SPECIAL_IN_YAML = st.sampled_from(["no", "null", "1.10", "~", "a: b", " x\n"])


@given(st.text(CHARACTERS, min_size=1, max_size=60) | SPECIAL_IN_YAML)
def test_a_study_file_survives_download_upload_and_storage(text):
    question = {"name": "q", "text": text, "options": [text, text + "2"]}
    questionnaire = {"task": "questionnaire", "questions": [question]}
    spec = spec_of(
        title=text,
        consent=text,
        variants={"z": [], "1": ["clue"]},
        blocks=[questionnaire, BLOCK | {"pin_context": [None, 3]}],
    )
    expected = spec.written(defaults=True)
    for defaults in (False, True):
        assert parse(dump(spec, defaults)).written(defaults=True) == expected
        assert StudyFile.stored(spec.written(defaults)).written(defaults=True) == expected


ERRORS = {
    "unknown field": (
        MINIMAL.replace("lsat}", "lsat, question: 3}"),
        "blocks.1.*question: no such field",
    ),
    "unknown uncertainty": (
        MINIMAL.replace("lsat}", "lsat, uncertainty: noise}"),
        "'total', 'aleatoric' or 'epistemic'",
    ),
    "unknown task": (MINIMAL.replace("lsat}", "lsat, task: guess}"), "task must be one of"),
    "bad slug": (MINIMAL.replace("slug: a", "slug: A b"), "slug: use only lower-case"),
    "repeated key": (MINIMAL + "title: U\n", "Line 7: 'title' is given twice"),
    "alias": (MINIMAL + "consent: &a x\ndebrief: *a\n", "aliases"),
    "tab": (MINIMAL + "\tseed: 1", "Line 7 is not valid YAML"),
    "deep nesting": ("[" * 5000, "not valid YAML"),
    "no mapping": ("just text", "holds fields"),
}


@pytest.mark.parametrize(("text", "message"), ERRORS.values(), ids=ERRORS)
def test_an_error_names_the_field_and_the_fix(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
