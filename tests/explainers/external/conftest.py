import numpy as np
import pandas as pd
import pytest

import explainers


@pytest.fixture
def write(tmp_path):
    def bundle(features, truths, **options):
        items = features.assign(outcome=truths)
        return explainers.write_bundle(
            tmp_path / "bundle", items, target="outcome", about="", overwrite=True, **options
        )

    return bundle


@pytest.fixture
def rows():
    """Only `income` matters. The ids are in no order."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(60, 3)).round(2)
    return pd.DataFrame(numbers, 100 + rng.permutation(60), ["age", "income", "debt"])


@pytest.fixture
def granted(rows):
    return (rows["income"] > 0).map({True: "yes", False: "no"})


@pytest.fixture
def grades(rows):
    return pd.cut(rows["income"], [-9, -0.5, 0.5, 9], labels=["low", "mid", "high"]).astype(str)
