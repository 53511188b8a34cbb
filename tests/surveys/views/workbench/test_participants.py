"""What researchers see of participants, by role."""

import hashlib
import zipfile

import pytest

from surveys.domain.taking import participants
from tests.support import Visitor, client_for, download, make_study
from tests.surveys.pages import all_that_is_shown


@pytest.fixture
def person(project):
    """Excluded for a private reason, in a cohort with secret codes."""
    panel = {
        "recruit": "panel",
        "codes": {"screened_out": "OURCODE"},
        "return_url": "https://p.example/SECRET",
    }
    make_study(project, cohorts={"main": panel})
    person = Visitor("/s/pilot/?id=7").agree().finish().record
    participants.set_exclusion(person, True, "a named friend", "editor")
    return person


def test_editors_get_reasons_and_completion_codes_and_analysts_do_not(person):
    for_editors = all_that_is_shown(client_for("editor"), person.pk)
    for_analysts = all_that_is_shown(client_for("analyst"), person.pk)
    for text in [person.code, "OURCODE", "SECRET", "a named friend"]:
        assert text in for_editors
        assert text not in for_analysts


def test_an_analyst_cannot_search_by_a_completion_code(person):
    page = client_for("analyst").get(f"/studies/pilot/participants/?q={person.code}").text
    assert "Nobody matches" in page


def test_an_analysts_package_has_the_versions_digest_though_it_lacks_the_codes(person):
    package = zipfile.ZipFile(download(client_for("analyst"), "package.zip"))
    frozen = package.read("version-1/frozen.json")
    assert hashlib.sha256(frozen).hexdigest() == person.version.digest


def test_an_owner_downloads_completion_codes_with_the_ids(person, owner):
    assert person.code.encode() in download(owner, "wide.csv?ids").read()
