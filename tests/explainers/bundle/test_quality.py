from explainers.bundle import quality
from tests.explainers.bundle import reviews


def test_the_lsat_model_beats_the_mean(lsat_run):
    assert quality.model_quality(lsat_run.bundle)["RMSE in standard deviations"] <= 0.95


def test_the_compas_model_is_accurate(compas_run):
    assert quality.model_quality(compas_run.bundle)["accuracy"] >= 0.66


def test_the_mnist_model_is_accurate(mnist_run):
    assert quality.model_quality(mnist_run.bundle)["accuracy"] >= 0.96


def test_items_alone_have_no_quality():
    bundle = reviews.plain().assemble()
    assert quality.model_quality(bundle) == {}
    assert quality.hardly_ever_unsure(bundle) == ""
    assert quality.calibration(bundle).empty
    assert quality.method_quality(bundle).empty
