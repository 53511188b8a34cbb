"""What a browser is shown while a job is at work."""

import pytest

from surveys.domain.taking import participants
from surveys.models import Job, Participant
from surveys.views import waiting
from surveys.workers import cpu
from tests.support import Visitor, client_for

pytestmark = [pytest.mark.own_worker, pytest.mark.django_db(transaction=True)]
RESULTS = "/studies/pilot/results/"


@pytest.fixture
def browser(study, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE", 0)
    Visitor().agree().finish()
    client = client_for("owner")
    client.defaults["HTTP_ACCEPT"] = "text/html"
    return client


def next_address(page):
    return page.headers["Refresh"].partition("url=")[2]


def test_a_page_shows_its_jobs_progress(browser):
    page = browser.get(RESULTS)
    assert page.status_code == 202
    Job.objects.update(status="running", stage="Reading the answers", progress=0.4)
    assert 'Reading the answers<progress value="0.40"' in browser.get(next_address(page)).text


def test_the_page_gets_its_result_although_people_go_on_answering(browser):
    page = browser.get(RESULTS)
    cpu.run_next()
    Visitor().agree().finish()
    assert "All downloads" in browser.get(next_address(page)).text


def test_reloading_that_page_later_gives_no_old_result(browser):
    page = browser.get(RESULTS)
    cpu.run_next()
    Visitor().agree().finish()
    Job.objects.update(heard_at="2020-01-01T00:00Z")
    assert browser.get(next_address(page)).status_code == 202


def test_reloading_it_after_an_exclusion_gives_no_old_result(browser):
    page = browser.get(RESULTS)
    cpu.run_next()
    participants.set_exclusion(Participant.objects.get(), True, "A test", "owner")
    assert browser.get(next_address(page)).status_code == 202


def test_a_download_says_that_it_is_ready_and_starts(browser):
    page = browser.get("/studies/pilot/downloads/long.csv")
    cpu.run_next()
    ready = browser.get(next_address(page))
    assert "long.csv is ready" in ready.text
    assert browser.get(next_address(ready)).getvalue().count(b"\n") == 5


def test_an_action_leads_on_to_its_effect(browser):
    job_page = browser.post("/studies/pilot/act/", {"action": "simulate"}).url
    assert "Simulating participants" in browser.get(job_page).text
    cpu.run_next()
    assert browser.get(job_page).url == "/studies/pilot-simulated/results/"


def test_an_action_that_fails_says_why(browser):
    job_page = browser.post("/studies/pilot/act/", {"action": "open"}).url
    cpu.run_next()
    assert "The study is open already" in browser.get(job_page).text


def test_only_whoever_asked_sees_an_actions_page(browser):
    job_page = browser.post("/studies/pilot/act/", {"action": "test", "variant": "clue"}).url
    cpu.run_next()
    assert client_for("editor").get(job_page).status_code == 404
