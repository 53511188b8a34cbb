import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from explainers.models.uncertainty import deviation, entropy


def random_outputs(width):
    """(7 samples, 5 rows, width)."""
    seeds = st.integers(0, 10_000).map(np.random.default_rng)
    return seeds.map(lambda rng: torch.tensor(rng.normal(0, 3, (7, 5, width))))


@given(random_outputs(3))
def test_total_entropy_is_that_of_the_mean_prediction(outputs):
    chances = outputs.softmax(2).numpy()
    assert np.allclose(entropy(outputs, "total"), stats.entropy(chances.mean(0), axis=1))


@given(random_outputs(3))
def test_aleatoric_entropy_is_the_mean_of_the_samples(outputs):
    chances = outputs.softmax(2).numpy()
    assert np.allclose(entropy(outputs, "aleatoric"), stats.entropy(chances, axis=2).mean(0))


@given(random_outputs(3))
def test_entropies_add_up(outputs):
    parts = entropy(outputs, "aleatoric") + entropy(outputs, "epistemic")
    assert np.allclose(entropy(outputs, "total"), parts)


@given(random_outputs(2))
def test_epistemic_deviation_is_that_of_the_means(outputs):
    assert np.allclose(deviation(outputs, "epistemic"), outputs[..., 0].numpy().std(0))


@given(random_outputs(2))
def test_variances_add_up(outputs):
    parts = deviation(outputs, "aleatoric") ** 2 + deviation(outputs, "epistemic") ** 2
    assert np.allclose(deviation(outputs, "total") ** 2, parts)
