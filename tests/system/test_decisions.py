"""Decisions in a real browser, where the clock's script runs."""

import pytest
from playwright.sync_api import expect

from benchmarks.servers import Installation
from tests.surveys.tasktypes.decision.conftest import flats, letters
from tests.system.browsing import PHONE, accessible, arriving, follow, new_page, visit

STUDY = """
slug: ways
title: Ways of advising
instructions: ""
variants: {advice: [prediction]}
blocks:
  - {task: decision, items: flats.csv, show: [area], truth: rent, questions: 1, reveal: click}
  - task: decision
    items: letters.csv
    show: [letter, confidence, highlights]
    truth: kind
    questions: 2
    reveal: wait
    wait_seconds: 1
    time_limit: 5
    confidence: percent
"""
STORED = """
for answer in models.Answer.objects.filter(measure="answer").order_by("pk"):
    print(repr(answer.value), '"opened":0' in answer.detail)
"""


@pytest.fixture
def ways(tmp_path):
    flats().to_csv(tmp_path / "flats.csv", index=False)
    letters().to_csv(tmp_path / "letters.csv", index=False)
    installation = Installation(tmp_path)
    installation.open_study(STUDY, "ways")
    with installation.serve() as server:
        installation.url = server.url
        yield installation


def press(page, name):
    follow(page, page.get_by_role("button", name=name))


def test_enter_opens_no_advice_a_wait_ends_by_itself_and_so_does_the_time(ways, browser):
    page = new_page(browser, viewport=PHONE)
    visit(page, f"{ways.url}/s/ways/")
    press(page, "I agree")
    press(page, "Start the questions")
    accessible(page)
    page.get_by_role("textbox").fill("500")
    with arriving(page):
        page.keyboard.press("Enter")

    page.get_by_role("button", name="Start the questions").click()
    page.get_by_label("spam", exact=True).check()  # once the wait is over; the rating stays empty
    expect(page.get_by_text("The AI suggests")).to_be_visible()
    expect(page.get_by_text("The time ran out")).to_be_visible()  # on the second question
    accessible(page)
    assert ways.python(STORED).splitlines() == ["'500' True", "'spam' False", "'' False"]
