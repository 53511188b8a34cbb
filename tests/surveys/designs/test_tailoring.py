"""What `only`, `for` and `ask` give each variant."""

from datetime import timedelta
from random import Random

from django.db.models import F

from surveys.domain.design import check
from surveys.domain.results.codebook import CODEBOOK
from surveys.models import Participant
from surveys.tasktypes.base.columns import RESERVED
from tests.support import BLOCK, Visitor, client_for, make_study, spec_of
from tests.surveys.designs.samples import EASE, RATING, pages_of, survey_for


def test_variants_get_their_own_pages_words_and_questions(project):
    briefing = {"task": "questionnaire", "intro": "Read the changes.", "only": ["clue"]}
    wording = {"certain": "Confident", "next": "Onward"}
    changes = {"clue": {"confidence": True, "ask": [EASE], "wording": wording}}
    make_study(project, blocks=[briefing, BLOCK | {"for": changes, "practice": 1}])
    visitors = {each.record.variant: each for each in [Visitor().agree(), Visitor().agree()]}
    texts = {variant: "".join(pages_of(visitor)) for variant, visitor in visitors.items()}
    for text in ["Read the changes.", "Confident", "Onward", EASE["text"], 'name="confidence"']:
        assert text in texts["clue"]
        assert text not in texts["labels"]

    def stored(variant):
        answers = visitors[variant].record.answers.filter(role="question")
        return set(answers.values_list("item", "measure"))

    items = [item for item, _ in stored("labels")]
    assert len(items) == 4
    measures = ["answer", "confidence", "ease"]
    assert stored("clue") == {(item, measure) for item in items for measure in measures}
    path = f"/api/studies/pilot/participants/{visitors['clue'].record.pk}/"
    last = client_for("analyst").get(path).json()["answers"][-1]
    assert list(last["measures"]) == ["confidence", "ease"]


def test_no_question_after_a_trial_can_take_a_column_of_the_exports():
    assert {name for name in CODEBOOK if name.isidentifier()} <= RESERVED


def test_a_variant_can_get_more_alternatives(project):
    variants = {"one": ["clue"], "three": ["clue"]}
    block = BLOCK | {"for": {"three": {"alternatives": 3}}}
    survey = survey_for(project, variants=variants, blocks=[block])

    def most_shown(variant):
        page = survey.page(survey.route(variant, 0, Random(0))[1])
        context = page.step.show(page.methods, "")["context"]
        return max(len(example["explanations"]) for example in context)

    assert most_shown("one") == 1
    assert most_shown("three") > 1


def test_a_page_left_too_soon_comes_back_with_its_entry(project):
    make_study(
        project, instructions="", blocks=[RATING | {"least_seconds": 30}], variants={"a": []}
    )
    visitor = Visitor().agree().send(q0=3)
    assert "at least 30 seconds" in visitor.html
    assert 'value="3" required checked' in visitor.html
    assert not visitor.record.answers.exists()

    Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=30))
    assert visitor.send(q0=3).record.answers.get().value == "4"


def test_the_check_tells_variants_apart_by_their_blocks_and_times_the_longest(project):
    slow = RATING | {"only": ["b"], "least_seconds": 600}
    spec = spec_of(variants={"a": [], "b": [], "c": []}, blocks=[RATING | {"name": "all"}, slow])
    checked = check.check(project, spec).to_dict()
    texts = [finding["text"] for finding in checked["findings"]]
    assert "The variants 'a', 'c' show exactly the same." in texts
    assert checked["minutes"] == 11
