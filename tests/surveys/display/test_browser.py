"""Every form on a phone, and the wait for pictures. Django's test client answers the browser."""

from urllib.parse import urlsplit

import pytest
from django.test import Client
from playwright.sync_api import expect

from surveys.domain.library import bundles
from tests.support import make_study
from tests.surveys.display.material import EVERY_AID, beers
from tests.surveys.display.test_pictures import BLOCK, before_first_question
from tests.system.browsing import PHONE, accessible


def relay(route):
    request = route.request
    form = "application/x-www-form-urlencoded"
    client = Client()
    path = urlsplit(request.url).path
    response = client.generic(request.method, path, request.post_data or "", form)
    if response.status_code == 303:  # Playwright doesn't route a redirect
        response = client.get(response.url)
    route.fulfill(
        status=response.status_code, headers=dict(response.headers), body=response.getvalue()
    )


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport=PHONE, base_url="http://localhost")
    page.route("**/*", relay)
    yield page
    page.close()


@pytest.fixture
def visitor(transactional_db, project):
    bundles.store(project, beers())
    make_study(project, variants={"all": EVERY_AID}, blocks=[BLOCK])
    return before_first_question()


def test_every_form_is_accessible_on_a_phone_and_within_the_content_policy(page, visitor):
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(visitor.advance().address)
    assert complaints == []
    accessible(page)
    page.get_by_label("Show the colours").uncheck()
    expect(page.locator(".layer").first).to_be_hidden()


def test_a_form_waits_for_the_pictures_of_the_next_page(page, visitor):
    held = []
    page.route("**/pictures/*", lambda route: held.append(route))
    moves = visitor.record.moves
    page.goto(visitor.address, wait_until="domcontentloaded")
    page.get_by_role("button").click()
    expect(page.locator("form")).to_have_attribute("aria-busy", "true")
    assert visitor.record.moves == moves

    page.route("**/pictures/*", relay)
    for route in held:
        relay(route)
    expect(page.locator(".heatmap")).to_be_visible()
    assert visitor.record.moves == moves + 1
