import pytest
from sklearn.datasets import load_diabetes

from benchmarks.servers import Installation
from tests.support import PASSWORD
from tests.system.browsing import accessible, log_in

__all__ = ["accessible", "log_in", "patients", "site"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A real server and worker in an empty home."""
    installation = Installation(tmp_path_factory.mktemp("home"))
    installation.token = installation.account(PASSWORD)
    with installation.serve() as server, installation.worker():
        installation.url = server.url
        installation.server = server
        yield installation


@pytest.fixture
def patients(tmp_path):
    """A public table that isn't bundled (Efron et al., 2004)."""
    table = load_diabetes(as_frame=True, scaled=False).frame[["age", "sex", "bmi", "bp", "target"]]
    table.to_csv(tmp_path / "patients.csv", index=False)
    return tmp_path / "patients.csv"
