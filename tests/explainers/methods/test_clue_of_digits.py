import pytest
from scipy.spatial.distance import cdist

from benchmarks.judges import Judges, fours_sevens_and_nines, judged


@pytest.fixture(scope="module")
def judges():
    digits = fours_sevens_and_nines()
    return Judges.trained(digits.values, digits.targets, steps=600)


def test_the_judges_see_the_patterns_in_the_items_themselves(mnist_run, judges):
    assert judged(judges, mnist_run, mnist_run.rejected("epistemic"))["gone"].mean() < 0.1


@pytest.mark.parametrize("method", ["clue", "clue-clear"])
def test_a_clue_is_the_same_digit_without_its_pattern(mnist_run, judges, method):
    found = judged(judges, mnist_run, mnist_run.shown(method, "epistemic").dropna())
    assert found["read"].mean() >= 0.95
    assert found.groupby("pattern")["gone"].mean().min() >= 0.85


def test_a_clue_is_nearer_to_its_own_digit_than_to_others_of_that_class(mnist_run):
    items = mnist_run.items()
    clues = mnist_run.shown("clue", "epistemic").dropna()
    for _, of_one_class in clues.groupby(mnist_run.bundle.items["target"]):
        distances = cdist(of_one_class, items.loc[of_one_class.index], "cityblock")
        assert (distances < distances.diagonal()[:, None]).mean() < 0.05
