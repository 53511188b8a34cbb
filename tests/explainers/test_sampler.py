import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from explainers.bundle.rejection import threshold
from explainers.common.vocabulary import KINDS
from explainers.models import bnn
from explainers.models.posterior import run_layers
from explainers.models.uncertainty import uncertainty
from explainers.training.presets import Sampling


def test_sampler_recovers_the_posterior_of_a_linear_regression():
    torch.manual_seed(0)
    x = torch.randn(60, 3) @ torch.tensor([[1, 0.6, 0], [0, 1, 0], [0, 0, 0.4]])
    y = x @ torch.tensor([1.0, -2.0, 0.5]) + torch.randn(60)
    covariance = torch.linalg.inv(x.T @ x + torch.eye(3))
    # With no refresh, the prior keeps its first precision of 1, so the posterior is known.
    plan = Sampling(width=1, chains=200, samples=1, burn_in=1000, thin=1, batch=30, refresh=10**9)

    def loss(weights):
        rows = torch.randint(60, (200, plan.batch))
        return (((x[rows] @ weights[..., None])[..., 0] - y[rows]) ** 2).sum() / 2 * 60 / plan.batch

    walk = bnn.chains(torch.zeros(200, 3), [3], loss, plan, range(6000))
    samples = torch.cat([w.clone() for i, w in enumerate(walk) if i > 2000 and i % 100 == 0])
    sd = covariance.diag().sqrt()
    assert ((samples.mean(0) - covariance @ x.T @ y).abs() < 0.1 * sd).all()
    assert ((samples.T.cov() - covariance).abs() < 0.1 * sd.outer(sd)).all()


def test_gibbs_step_draws_each_tensors_precision_from_its_conditional():
    torch.manual_seed(0)
    weights = torch.tensor([2.0] * 20 + [0.0] * 4).expand(4000, -1)
    drawn = bnn.gibbs_precision(weights, [20, 4]).mean(0)
    assert drawn[0] == pytest.approx((10 + 10) / (10 + 40), rel=0.02)
    assert drawn[-1] == pytest.approx((10 + 2) / 10, rel=0.02)


def test_folded_weights_equal_batch_normalisation():
    torch.manual_seed(0)
    shapes = [(3, 5), (1, 5), (5, 5), (1, 5), (5, 2), (1, 2)]
    layers, gains = [torch.randn(1, *s) for s in shapes], list(torch.randn(2, 1, 1, 5))
    hidden = inputs = torch.randn(40, 3)
    for i in range(2):
        gain, shift = 1 + gains[i][0, 0], layers[2 * i + 1][0, 0]
        normed = torch.nn.functional.batch_norm(
            hidden @ layers[2 * i][0], None, None, gain, shift, True
        )
        hidden = normed.relu() + (hidden if i else 0)
    folded = run_layers(bnn.fold_norm(layers, gains, inputs), inputs[None], regression=False)
    assert torch.allclose(folded, hidden @ layers[4] + layers[5], atol=1e-4)


@given(st.integers(0, 10_000))
def test_uncertainty_decomposes(seed):
    outputs = torch.tensor(np.random.default_rng(seed).normal(0, 3, (7, 5, 3)))
    total, aleatoric, epistemic = (uncertainty(outputs, kind, False) for kind in KINDS)
    chances = outputs.softmax(2).numpy()
    assert np.allclose(total, stats.entropy(chances.mean(0), axis=1))
    assert np.allclose(aleatoric, stats.entropy(chances, axis=2).mean(0))
    assert np.allclose(total, aleatoric + epistemic)
    total, aleatoric, epistemic = (uncertainty(outputs[..., :2], kind, True) for kind in KINDS)
    assert np.allclose(epistemic, outputs[..., 0].numpy().std(0))
    assert np.allclose(total**2, aleatoric**2 + epistemic**2)


@given(st.lists(st.integers(1, 50), min_size=5, max_size=200))
def test_threshold_rejects_what_the_80th_percentile_does_and_touches_no_item(heights):
    heights = np.array(heights, float)
    assert np.array_equal(heights > threshold(heights), heights > np.quantile(heights, 0.8))
    assert threshold(heights) not in heights
