import numpy as np
import pytest

from explainers.bundle.reader import open_bundle
from explainers.concepts.head import Head, Layout
from explainers.concepts.intervention import by_expected_change, by_softmax, oracle_answers, ranks
from explainers.concepts.setups import Bottleneck

LAYOUT = Layout((2, 2, 2))
HEAD = Head({"weight0": np.array([[0], [0], [0], [10.0], [0], [1]]), "bias0": np.zeros(1)})
MODEL = Bottleneck(
    chances=np.array([[0.5, 0.5, 0.9, 0.1, 0.6, 0.4]]),
    doubt=np.zeros((1, 3)),
    head=HEAD,
    original=HEAD,
)


def test_softmax_puts_the_least_decided_attribute_first():
    assert by_softmax(MODEL, LAYOUT).argsort().tolist() == [[1, 2, 0]]


def test_the_expected_change_is_the_variance_of_the_prediction():
    assert by_expected_change(MODEL, LAYOUT)[0] == pytest.approx([0, 100 * 0.9 * 0.1, 0.6 * 0.4])


@pytest.mark.parametrize(("exponent", "chance"), [(0, 0.5), (1, 0.75), (2, 0.9), (np.inf, 1)])
def test_the_exponent_runs_from_random_to_greedy(exponent, chance):
    turns = ranks(np.tile([1.0, 3.0], (20_000, 1)), exponent, np.random.default_rng(0))
    assert (turns[:, 1] == 0).mean() == pytest.approx(chance, abs=0.01)


@pytest.fixture
def answers():
    """Of an oracle that errs 30% of the time, where every true level is 1."""
    return oracle_answers(np.ones((20_000, 2), int), Layout((2, 5)), 0.3, np.random.default_rng(0))


def test_an_oracle_errs_at_its_rate(answers):
    assert (answers != 1).mean(0) == pytest.approx([0.3, 0.3], abs=0.01)


def test_an_oracle_may_name_any_level(answers):
    assert set(answers[:, 1]) == set(range(5))


def corrections_for_most_of_the_gain(curve):
    errors = np.array(curve["value"])
    gain = (errors[0] - errors) / (errors[0] - errors[-1])
    return np.argmax(gain >= 0.9)


def test_guided_correction_beats_random_on_the_strips(strips):
    needed = {
        curve["rule"]: corrections_for_most_of_the_gain(curve)
        for curve in open_bundle(strips).manifest.concepts.card["curves"]
        if not (curve["exponent"] or curve["oracle_error"])
    }
    assert 2 * needed["change"] <= needed["random"]
