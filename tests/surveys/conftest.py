import numpy as np
import pandas as pd
import pytest

import explainers
from surveys.domain.library import bundles
from tests.surveys.prolific_stand_in import StandIn


@pytest.fixture
def prolific(settings):
    with StandIn() as server:
        settings.PROLIFIC_URL = server.url
        yield server
        server.shutdown()


@pytest.fixture
def made_up(project, tmp_path):
    """Adds a bundle from elsewhere: 200 rows of `a` and `b`, rejected where `a` is high.

    With `apart`, the rejected rows form a cluster of their own. `explain` makes the explanations
    from the rows.
    """

    def add(name="made-up", apart=0, explain=lambda rows: []):
        rng = np.random.default_rng(0)
        rows = pd.DataFrame(rng.normal(size=(200, 2)).round(2), columns=["a", "b"])
        rows["a"] = (rows["a"] + apart * (rows["a"].rank() > 160)).round(2)
        explainers.write_bundle(
            tmp_path / name,
            rows.assign(outcome=np.where(rows["b"] > 0, "good", "bad")),
            target="outcome",
            about="It is made up.",
            uncertainty=lambda rows: pd.DataFrame({"total": rows["a"]}),
            explanations=explain(rows),
        )
        return bundles.add(project, tmp_path / name)

    return add
