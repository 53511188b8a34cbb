import pandas as pd
import pytest

from tests.support import cli


@pytest.fixture(scope="module")
def results(tmp_path_factory, tiny_recipe):
    folder = tmp_path_factory.mktemp("replication")
    cli("replicate", "compas", "--out", folder, "--recipe", tiny_recipe)
    return folder


def test_nearly_every_clue_is_valid(results):
    merit = pd.read_csv(results / "merit.csv", index_col="method")
    assert merit["valid"]["clue"] > 0.95


def test_a_larger_lambda_x_gives_fewer_valid_clues(results):
    valid = pd.read_csv(results / "lambda_x.csv")["valid"]
    assert valid.iloc[0] > valid.iloc[-1]


def test_the_latent_sizes_are_drawn(results):
    assert (results / "latent.pdf").read_bytes().startswith(b"%PDF")
