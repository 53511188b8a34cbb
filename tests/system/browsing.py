"""Drives a real browser. Each step returns only once the page that it leads to has loaded."""

import io
import re
from contextlib import contextmanager
from http import HTTPStatus

import pandas as pd
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support import PASSWORD

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
ONLY_VIOLATIONS = {"resultTypes": ["violations"]}  # describing all that passes takes as long again
PHONE = {"width": 360, "height": 700}
TIMEOUT = 240_000  # milliseconds: enough for a training on a busy machine

expect.set_options(timeout=30_000)


def new_page(browser, **options):
    page = browser.new_page(**options)
    page.set_default_timeout(TIMEOUT)
    return page


@contextmanager
def arriving(page):
    """Waits for the page that the enclosed action leads to, past any pages of progress.

    It follows the browser's events, since a page of progress may be replaced while it is read.
    """
    statuses = []

    def note_status(response):
        if response.request.is_navigation_request():
            statuses.append(response.status)

    def is_final(_):
        return bool(statuses) and statuses[-1] != HTTPStatus.ACCEPTED

    page.on("response", note_status)
    with page.expect_event("load", is_final):
        yield
    page.remove_listener("response", note_status)
    assert statuses[-1] == HTTPStatus.OK, f"{page.url} gave {statuses[-1]}"


def visit(page, address):
    with arriving(page):
        page.goto(address, wait_until="commit")


def follow(page, control):
    """Clicks a link or a button that leads to a page."""
    with arriving(page):
        control.click()


def log_in(browser, site):
    page = new_page(browser, base_url=site.url)
    visit(page, "/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    follow(page, page.get_by_role("button", name="Log in"))
    return page


def accessible(page):
    found = Axe().run(page, options=WCAG | ONLY_VIOLATIONS)
    assert not found.violations_count, f"{page.url}\n{found.generate_report()}"
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def download(page, link):
    """The file's bytes. Ends on the page with the link, even if the file had to be waited for."""
    origin = page.url
    with page.expect_download() as started:
        page.get_by_role("link", name=link, exact=True).click()
    content = started.value.path().read_bytes()
    if page.url != origin:
        visit(page, origin)
    return content


def download_table(page, link):
    return pd.read_csv(io.BytesIO(download(page, link)))


def choose_last_options(page):
    for group in page.locator("fieldset").all():
        group.locator("input").last.check()


def take_by_keyboard(browser, url, is_unsure):
    """On a phone, with JavaScript off. Returns the HTML of all the pages that were answered.

    `is_unsure` says of an item's name whether the AI is unsure about it.
    """
    page = new_page(browser, viewport=PHONE, java_script_enabled=False)
    visit(page, url)
    seen = ""
    while page.locator("form").count():
        seen += page.content()
        page.keyboard.press("Tab")
        if page.get_by_role("radio").count():
            name = re.search(r"about (.*)\?", page.locator("h1").inner_text())[1]
            page.keyboard.press("ArrowDown" if is_unsure(name) else "Space")
        with arriving(page):
            page.keyboard.press("Enter")
    code = page.locator(".code-box").inner_text()
    assert re.fullmatch("[A-Z2-9]{8}", code), code
    page.close()
    return seen
