import pytest
import torch
from torch.nn import functional as F

from explainers.models import bnn
from explainers.models.posterior import as_layers, run_layers
from explainers.models.settings import Sampling


def test_the_sampler_recovers_the_posterior_of_a_linear_regression():
    torch.manual_seed(0)
    x = torch.randn(60, 3) @ torch.tensor([[1, 0.6, 0], [0, 1, 0], [0, 0, 0.4]])
    y = x @ torch.tensor([1.0, -2.0, 0.5]) + torch.randn(60)
    # With no refresh, the prior keeps its first precision of 1, so the posterior is known.
    plan = Sampling(width=1, chains=200, samples=1, burn_in=1000, thin=1, batch=30, refresh=10**9)
    covariance = torch.linalg.inv(x.T @ x + torch.eye(3))
    mean = covariance @ x.T @ y
    sd = covariance.diag().sqrt()

    def loss(weights):
        rows = torch.randint(len(x), (plan.chains, plan.batch))
        errors = (x[rows] @ weights[..., None])[..., 0] - y[rows]
        return (errors**2).sum() / 2 * len(x) / plan.batch

    walk = bnn.chains(torch.zeros(plan.chains, 3), [3], loss, plan, range(6000))
    samples = torch.cat(
        [weights.clone() for step, weights in enumerate(walk) if step > 2000 and step % 100 == 0]
    )
    assert ((samples.mean(0) - mean).abs() < 0.1 * sd).all()
    assert ((samples.T.cov() - covariance).abs() < 0.1 * sd.outer(sd)).all()


@pytest.mark.parametrize("variance", [1.0, 0.25])
def test_the_gibbs_step_draws_each_tensors_precision_from_its_conditional(variance):
    torch.manual_seed(0)
    weights = torch.tensor([2.0] * 20 + [0.0] * 4).expand(4000, -1)
    drawn = bnn.gibbs_precision(weights, [20, 4], [variance] * 2).mean(0)
    assert drawn[0] == pytest.approx((10 + 10) / (10 * variance + 40), rel=0.02)
    assert drawn[-1] == pytest.approx((10 + 2) / (10 * variance), rel=0.02)


def test_folded_weights_equal_batch_normalisation():
    torch.manual_seed(0)
    shapes = [(3, 5), (1, 5), (5, 5), (1, 5), (5, 2), (1, 2)]
    layers = as_layers([torch.randn(1, *shape) for shape in shapes])
    gains = list(torch.randn(2, 1, 1, 5))
    inputs = torch.randn(40, 3)

    def normalised_layer(position, hidden):
        layer = layers[position]
        gain = 1 + gains[position][0, 0]
        before = hidden @ layer.weight[0]
        return F.batch_norm(before, None, None, gain, layer.bias[0, 0], training=True).relu()

    hidden = normalised_layer(0, inputs)
    hidden = normalised_layer(1, hidden) + hidden
    expected = hidden @ layers[2].weight + layers[2].bias
    folded = run_layers(bnn.fold_norm(layers, gains, inputs), inputs[None], regression=False)
    assert torch.allclose(folded, expected, atol=1e-4)
