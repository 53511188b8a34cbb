"""Comparing and rating in a real browser, with the keys and with what the browser reports."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.servers import Installation
from tests.surveys.tasktypes.judging.conftest import outputs
from tests.system.browsing import PHONE, accessible, arriving, follow, new_page, visit

STUDY = """
slug: judge
title: Judging
instructions: ""
record: all
blocks:
  - {task: compare, items: outputs.csv, show: [question], criteria: [clear, true to it],
     reason: required, questions: 1}
  - {task: rate, items: outputs.csv, show: [question], questions: 1,
     criteria: [fluent, {name: trust, type: slider}]}
"""
CODE = "\n\n```\n" + "wide_code " * 30 + "\n```\n\n" + "A long paragraph. " * 200
STORED = """
import json
answers = models.Answer.objects.order_by("pk").values_list("measure", "value")
print(json.dumps([list(answers), list(models.Trace.objects.order_by("move").values())]))
"""
PASTE = """text => {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text", text);
  document.activeElement.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
  dispatchEvent(new Event("blur"));
  dispatchEvent(new Event("focus"));
}"""


@pytest.fixture
def site(tmp_path):
    table = outputs()
    table.assign(output=table["output"] + CODE).to_csv(tmp_path / "outputs.csv", index=False)
    installation = Installation(tmp_path)
    installation.open_study(STUDY, "judge")
    with installation.serve() as server:
        installation.url = server.url
        yield installation


def test_keys_answer_long_outputs_fit_a_phone_and_pages_report(site, browser):
    page = new_page(browser, viewport=PHONE)
    visit(page, f"{site.url}/s/judge/")
    follow(page, page.get_by_role("button", name="I agree"))
    follow(page, page.get_by_role("button", name="Start"))
    accessible(page)
    page.get_by_role("textbox").focus()
    page.evaluate(PASTE, "twelve chars")
    page.reload()
    page.keyboard.type("32")
    page.get_by_role("textbox").press_sequentially("1 is short")
    follow(page, page.get_by_role("button", name="Continue"))

    follow(page, page.get_by_role("button", name="Start"))
    accessible(page)
    page.keyboard.type("425")
    with arriving(page):
        page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Thank you")).to_be_visible()

    answers, traces = json.loads(site.python(STORED))
    assert dict(answers) == {
        "clear": "b",
        "true-to-it": "tie",
        "reason": "1 is short",
        "fluent": "4",
        "trust": "25",
    }
    assert [(trace["pasted_characters"], trace["times_left"]) for trace in traces] == [
        *[(0, 0), (12, 1), (0, 0), (0, 0)]
    ]
    assert all(trace["page_seconds"] > 0 and trace["screen_width"] == 360 for trace in traces)
