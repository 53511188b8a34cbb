import hashlib

import numpy as np
import pandas as pd
import pytest

import explainers
from surveys.domain.jobs import training
from surveys.domain.library import bundles
from tests.support import BLOCK, Visitor, make_study
from tests.surveys.prolific_stand_in import StandIn
from tests.surveys.samples import NOTES, PANEL, upload_houses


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


@pytest.fixture
def writer(project, request):
    """Someone from a panel who typed a text. Their id and the text are unique to the test."""
    make_study(project, cohorts=PANEL, blocks=[NOTES, BLOCK])
    mark = hashlib.sha1(request.node.name.encode()).hexdigest()[:8]
    visitor = Visitor(f"/s/pilot/?id=id-{mark}")
    visitor.panel_id = f"id-{mark}"
    visitor.typed = f"text-{mark}"
    visitor.agree().advance().send(q0=visitor.typed).finish()
    visitor.secrets = [visitor.panel_id, visitor.typed, visitor.record.code]
    return visitor


@pytest.fixture
def finisher(project):
    """Came from Prolific with the id `privateid`, and finished the study “Confidential”."""
    cohorts = {"main": {"recruit": "prolific"}, "guests": {"recruit": "invitation"}}
    make_study(project, title="Confidential", cohorts=cohorts)
    return Visitor("/s/pilot/?PROLIFIC_PID=privateid").agree().finish()


@pytest.fixture
def queued_training(project):
    """Of the upload confidential.csv."""
    upload = upload_houses(project, "confidential.csv")
    return training.start(project, "explain", upload, {"target": "price"})


@pytest.fixture
def unopened(project):
    return make_study(project, opened=False)
