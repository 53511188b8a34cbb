"""The studies in examples/, drawn."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from surveys.domain.design import check, drawing
from surveys.domain.library import bundles
from surveys.studyfile.text import parse
from tests.support import ROOT, item_ids


def example(name):
    return parse((ROOT / "examples" / name).read_text())


def count_certain(items):
    return sum(shown.truth == "certain" for shown in items)


def assert_balanced(block):
    assert count_certain(block.context) == block.settings.context / 2
    assert abs(count_certain(block.questions) - block.settings.questions / 2) <= 0.5


def assert_clear_of_the_threshold(project, block):
    bundle = bundles.referred_to(project, block.settings.bundle)
    uncertainty = bundle.items[block.settings.uncertainty]
    for shown in block.context + block.questions:
        rank = (uncertainty <= uncertainty[shown.item]).mean()
        if shown.truth == "uncertain":
            assert rank > 0.84
        else:
            assert rank < 0.76


def test_the_papers_tabular_study_is_fair_for_any_seed(project, compas):
    bundles.add(project, compas)
    spec = example("tabular.yaml")

    @settings(max_examples=12)
    @given(seed=st.integers(0, 10**6))
    def is_fair(seed):
        checked = check.check(project, spec.model_copy(update={"seed": seed}))
        assert not checked.errors
        blocks = checked.design.survey().blocks
        assert [len(block.questions) for block in blocks] == [6, 7, 6, 5]

        items = [shown for block in blocks for shown in block.context + block.questions]
        assert len({shown.name for shown in items}) == 44
        assert len({tuple(shown.rows) for shown in items}) == 44

        truths = Counter(question.truth for block in blocks for question in block.questions)
        assert truths == {"certain": 12, "uncertain": 12}
        for block in blocks:
            assert_balanced(block)
            assert_clear_of_the_threshold(project, block)

    is_fair()


def test_the_mnist_study_shows_both_patterns(project, mnist):
    tags = bundles.opened(bundles.add(project, mnist)).items["tag"]
    block = drawing.draw(project, example("mnist.yaml")).survey().blocks[0]
    assert Counter(tags[item_ids(block.context)]) == {
        "dashed seven": 2,
        "closed four": 2,
        "plain seven": 2,
        "open four": 2,
    }
    rejected = [question for question in block.sets[0] if question.truth == "uncertain"]
    assert set(tags[item_ids(rejected)]) == {"dashed seven", "closed four"}
