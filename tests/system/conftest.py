import pytest
from axe_playwright_python.sync_playwright import Axe
from sklearn.datasets import load_diabetes

from benchmarks.servers import Installation
from tests.support import PASSWORD

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A real server and worker in an empty home."""
    installation = Installation(tmp_path_factory.mktemp("home"))
    installation.token = installation.account(PASSWORD)
    with installation.serve() as server, installation.worker():
        installation.url, installation.server = server.url, server
        yield installation


@pytest.fixture
def patients(tmp_path):
    """A public table that isn't bundled (Efron et al., 2004)."""
    table = load_diabetes(as_frame=True, scaled=False).frame[["age", "sex", "bmi", "bp", "target"]]
    table.to_csv(tmp_path / "patients.csv", index=False)
    return tmp_path / "patients.csv"


def log_in(browser, site):
    page = browser.new_page(base_url=site.url)
    page.goto("/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    return page


def accessible(page):
    found = Axe().run(page, options=WCAG)
    assert not found.violations_count, f"{page.url}\n{found.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
