import json

import pytest

import explainers
from tests.support import TINY


@pytest.fixture(scope="session")
def lsat_run(lsat):
    return explainers.load(lsat)


@pytest.fixture(scope="session")
def compas_run(compas):
    return explainers.load(compas)


@pytest.fixture(scope="session")
def mnist_run(mnist):
    return explainers.load(mnist)


@pytest.fixture(params=["lsat_run", "compas_run", "mnist_run"])
def run(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def compas_data():
    return explainers.read_data("compas")


@pytest.fixture(scope="session")
def mnist_data():
    return explainers.read_data("mnist479")


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "tiny.yaml"
    path.write_text(json.dumps(TINY))
    return path
