"""Whole journeys through one running site, which these tests share as it is slow to start."""

import io
import json
import re
import subprocess
import sys
import zipfile
from random import Random

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect

import explainers
from benchmarks.crowd import STUDY, Crowd
from tests.explainers.samples import houses
from tests.support import ROOT, TINY, launch
from tests.surveys.samples import EVERY_TYPE
from tests.system.browsing import (
    PHONE,
    accessible,
    arriving,
    choose_last_options,
    download,
    download_table,
    follow,
    log_in,
    new_page,
    take_by_keyboard,
    visit,
)
from tests.system.clients import TIMEOUT, api_client

MARKUP = '<i class="injected">"\'&amp;</i>'
QUESTIONNAIRE = [
    {"name": "tools", "text": MARKUP, "type": "multiple", "options": [MARKUP, "b"]},
    {"name": "trust", "text": "I trust AI.", "type": "likert"},
    {"name": "notes", "text": "Anything else?", "type": "text", "required": False},
    {
        "name": "task",
        "text": "What will you judge?",
        "options": ["People", "The AI"],
        "correct": ["The AI"],
    },
]
NOT_CRAWLED = re.compile(r"/downloads/|\.(zip|yaml|txt|json)|/results/plan/|/studies/(?!markup/)")


@pytest.fixture(autouse=True)
def close_pages(browser):
    """An open overview would go on asking the server for news."""
    earlier = list(browser.contexts)
    yield
    for context in browser.contexts:
        if context not in earlier:
            context.close()


def open_example(site, name, runs):
    """Returns its study file."""
    text = (ROOT / f"examples/{name}.yaml").read_text().replace("bundle: ", f"bundle: {runs}/")
    site.open_study(text, name)
    return yaml.safe_load(text)


def answer_key(site, slug):
    """For each question's name, whether the AI is unsure."""
    design = api_client(site.server, site.token).get(f"studies/{slug}/design/").json()
    return {
        question["name"]: question["truth"] == "uncertain"
        for block in design["blocks"]
        for question in block["sets"][0]
    }


def check_truth_is_the_models_verdict(answers, block):
    rows = answers[answers["block"] == block["name"]]
    rejected = explainers.load(block["bundle"]).rejected(block["uncertainty"])
    assert (rows["item"].isin(rejected.index) == (rows["truth"] == "uncertain")).all()


@pytest.mark.parametrize("example", ["tabular", "mnist"])
@pytest.mark.usefixtures("lsat", "compas", "mnist")
def test_both_variants_of_the_papers_studies_are_taken_and_scored(site, browser, example, runs):
    study_file = open_example(site, example, runs)
    key = answer_key(site, example)
    link = f"{site.url}/s/{example}/"
    always_right = take_by_keyboard(browser, link, key.get)
    always_unsure = take_by_keyboard(browser, link, lambda name: True)
    saw_changes = ["If this were changed" in html for html in (always_right, always_unsure)]
    assert sorted(saw_changes) == [False, True]

    page = log_in(browser, site)
    visit(page, f"/studies/{example}/results/")
    totals = page.locator("table").first.locator("tbody tr td:last-child").all_inner_texts()
    assert sorted(totals) == ["100.0%", "50.0%", "50.0%"]  # the two participants, and chance

    answers = download_table(page, "Answers (CSV)")
    assert answers.groupby("participant")["correct"].mean().tolist() == [1, 0.5]
    assert len(answers) == 2 * len(key)
    for block in study_file["blocks"]:
        check_truth_is_the_models_verdict(answers, block)


@pytest.mark.usefixtures("lsat", "compas")
def test_the_stimuli_give_full_marks_in_every_variant_of_the_paired_example(site, browser, runs):
    open_example(site, "paired", runs)
    page = log_in(browser, site)
    visit(page, "/studies/paired/items/")
    questions = download_table(page, "stimuli.csv").query("role == 'question'")
    key = dict(zip(questions["name"], questions["truth"] == "uncertain", strict=True))
    for _ in range(4):
        take_by_keyboard(browser, f"{site.url}/s/paired/", key.get)

    visit(page, "/studies/paired/results/")
    answers = download_table(page, "Answers (CSV)")
    right = answers.groupby("variant")["correct"].sum().to_dict()
    assert right == {"labels": 16, "clue": 16, "sensitivity": 16, "nearest": 16}


def press(page, name, role="button"):
    """Goes on to the next page, which must be accessible."""
    follow(page, page.get_by_role(role, name=name, exact=True).first)
    accessible(page)


def start_a_project(page):
    press(page, "Projects", "link")
    page.get_by_label("New project").fill("Clinic")
    press(page, "Start it")


def drop_live_updates(route):
    if "hx-request" in route.request.headers:
        route.abort()
    else:
        route.continue_()


def train_a_model(page, table):
    press(page, "Make a model", "link")
    page.get_by_label("Data file").set_input_files(table)
    press(page, "Upload and check the columns")
    page.get_by_label("Column to predict").select_option("target")
    page.get_by_label("Name shown for bmi").fill("Body mass index")
    page.route("**/jobs/*/", drop_live_updates)  # the page must hold still while it is checked
    press(page, "Start training")
    page.unroute_all(behavior="wait")
    press(page, "Open the model card", "link")


def open_a_study_of_six(page):
    """Returns its link."""
    press(page, "Start a study", "link")
    page.get_by_label("Title").fill("Patients")
    page.get_by_label("with a placebo").check()
    press(page, "Create the draft")
    press(page, "Edit cohort main", "link")
    page.get_by_label("Places").fill("6")
    press(page, "Save")
    press(page, "Check the design", "link")
    press(page, "Open the study")
    return page.locator("code").first.inner_text()


def test_a_researcher_gets_from_a_csv_to_a_report(site, browser, patients):
    page = log_in(browser, site)
    start_a_project(page)
    train_a_model(page, patients)
    link = open_a_study_of_six(page)
    guesses = Random(0)
    for _ in range(6):
        seen = take_by_keyboard(browser, link, lambda name: guesses.random() < 0.5)
        assert "Body mass index" in seen

    press(page, "Results", "link")
    report = download(page, "Report").decode()
    assert "clue against labels" in report
    assert "placebo against labels" in report
    assert "placebo against clue" in report
    assert "Still recruiting" not in report
    package = zipfile.ZipFile(io.BytesIO(download(page, "Replication package")))
    assert "reproduce.R" in package.namelist()


def test_the_api_script_goes_from_upload_to_export(site, patients, tmp_path):
    example = ROOT / "examples/api_study.py"
    command = [sys.executable, example, site.url, site.token, patients, "target"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as script:
        try:
            link = next(line.split()[-1] for line in script.stdout if line.startswith("Take part"))
            crowd = Crowd(site.server.port).run([link.removeprefix(site.url)] * 6)
            printed, _ = script.communicate(timeout=TIMEOUT)
        finally:
            script.kill()
    assert script.returncode == 0
    assert "placebo against clue" in printed
    assert len(crowd.acknowledged) == 48
    answers = pd.read_csv(next(tmp_path.glob("*-long.csv")))
    assert len(answers) == 48
    assert answers["variant"].nunique() == 3


def correct_first_concept(page, answer):
    concept = page.locator("details").first
    if concept.get_attribute("open") is None:
        concept.locator("summary").click()
    accessible(page)
    follow(page, concept.get_by_role("button", name=answer))


def take_concept_study(browser, url):
    page = new_page(browser, viewport=PHONE)
    visit(page, url)
    for name in ["I agree to take part", "Continue", "Continue"]:
        follow(page, page.get_by_role("button", name=name))
    for _ in range(2):
        correct_first_concept(page, "9")
        correct_first_concept(page, "Can't tell")
        expect(page.get_by_text("You said: 9")).to_be_visible()
        follow(page, page.get_by_role("button", name="Finish this one"))
    expect(page.locator(".code-box")).to_be_visible()


def test_concepts_corrected_on_a_phone_are_counted_in_the_results(site, browser, strips):
    text = (ROOT / "examples/concepts.yaml").read_text().replace("digit-strips", str(strips))
    site.open_study(text.replace("questions: 10", "questions: 2"), "concepts")
    for _ in range(2):
        take_concept_study(browser, f"{site.url}/s/concepts/")

    page = log_in(browser, site)
    visit(page, "/studies/concepts/results/")
    table = page.get_by_role("group", name="Helpful and harmful corrections")
    rows = [row.split("\t") for row in table.locator("tbody tr").all_inner_texts()]
    counts = [[row[3], row[6], row[7]] for row in rows]
    assert counts == [["4", "2", "2"], ["4", "2", "2"]]
    expect(page.get_by_alt_text("Before and after corrections")).to_be_visible()


@pytest.fixture
def marked_up(site, tmp_path, mnist, strips):
    """A study of every task type and display form, with markup wherever a user can put text."""
    table = houses(600).replace("NA", MARKUP).rename(columns={"area": MARKUP})
    bundle = str(tmp_path / "b")
    explainers.explain(table, bundle, target="price", about=MARKUP, noun=MARKUP, **TINY)
    common = {"questions": 2, "context": 4, "confidence": True, "title": MARKUP}
    blocks = [
        {"task": "questionnaire", "questions": QUESTIONNAIRE, "intro": MARKUP},
        common | {"bundle": bundle, "name": MARKUP, "practice": 1, "attention": 1},
        common | {"bundle": bundle, "task": "prediction"},
        common | {"bundle": str(mnist), "task": "prediction"},
        common | {"bundle": bundle, "context_by": "paired", "uncertainty": "epistemic"},
        {"task": "concepts", "bundle": str(strips), "questions": 1},
    ]
    spec = {
        "slug": "markup",
        "variants": {
            "all": ["clue", "nearest", "global-sensitivity", "suggest-dropout", "uncertainty"]
        },
        "cohorts": {
            "main": {},
            "crowd": {"recruit": "prolific"},
            "guests": {"recruit": "invitation"},
        },
        "blocks": blocks,
        "plan": {"most_failed_checks": None},
    }
    for field in ["title", "consent", "instructions", "debrief"]:
        spec[field] = f"{MARKUP} [x](javascript:alert(1))"
    site.open_study(json.dumps(spec), "markup")


def inspect(page):
    accessible(page)
    assert not page.locator(".injected, a[href^=javascript]").count(), page.url


def inspect_participant_pages(page, url):
    visit(page, url)
    assert MARKUP in page.locator("h1").inner_text()
    while page.locator("form").count():
        inspect(page)
        choose_last_options(page)
        for field in page.locator("textarea, input[size]").all():
            field.fill("12" if field.get_attribute("size") else MARKUP)
        follow(page, page.locator("button:not(.quiet)"))
    inspect(page)
    follow(page, page.get_by_role("link", name="Withdraw"))
    inspect(page)


def shape_of(address):
    """Addresses of one shape lead to the same kind of page. Each bundle's card is its own kind."""
    if "/bundles/" in address:
        return address
    return re.sub(r"\d+|=\w+", "", address)


def inspect_researcher_pages(page):
    """Follows links to one page of each shape, and returns the shapes."""
    addresses = ["/studies/markup/", "/models/", "/api/", "/power/?questions=4", "/login/"]
    shapes = set()
    while addresses:
        address = addresses.pop()
        if shape_of(address) in shapes:
            continue
        shapes.add(shape_of(address))
        visit(page, address)
        inspect(page)
        anchors = page.locator("a[href^='/']")
        links = anchors.evaluate_all("links => links.map(link => link.getAttribute('href'))")
        addresses += [link for link in links if not NOT_CRAWLED.search(link)]
    return shapes


def inspect_report(page):
    visit(page, "/studies/markup/results/")
    page.set_content(download(page, "Report").decode())
    assert MARKUP in page.locator("h1").inner_text()
    assert not page.locator(".injected").count()


def test_every_page_is_accessible_and_keeps_markup_as_text(site, browser, marked_up):
    participant = new_page(browser, viewport=PHONE)
    researcher = log_in(browser, site)
    console = []
    for page in (participant, researcher):
        page.on("console", lambda message: console.append(message.text))

    inspect_participant_pages(participant, f"{site.url}/s/markup/")
    shapes = inspect_researcher_pages(researcher)
    assert len(shapes) > 30
    assert console == []
    inspect_report(researcher)


def test_every_type_of_question_is_accessible_and_an_untouched_slider_is_no_answer(site, browser):
    blocks = [{"task": "questionnaire", "questions": EVERY_TYPE}]
    spec = {"slug": "types", "title": "Types", "instructions": "", "variants": {"all": []}}
    site.open_study(json.dumps(spec | {"blocks": blocks}), "types")
    page = new_page(browser, viewport=PHONE)
    visit(page, f"{site.url}/s/types/")
    press(page, "I agree to take part")
    rating = page.get_by_label("Your answer, from 0 to 100")
    page.get_by_role("slider").focus()
    expect(rating).to_be_empty()
    page.keyboard.press("ArrowRight")
    expect(rating).to_have_value("51")

    for group in page.locator("fieldset:has(> .option input)").all():
        group.locator("input").last.check()
    for rank, field in enumerate(page.get_by_role("combobox").all(), 1):
        field.select_option(str(rank))
    page.get_by_label("Years of study?").fill("3")
    follow(page, page.get_by_role("button", name="Continue"))
    expect(page.get_by_label("Why?")).to_be_visible()


def check_back_and_forward_keep_the_study_going(page):
    expect(page.locator("h1")).to_have_text("How it works")
    page.go_back(wait_until="commit")  # a page from the browser's cache has no load event
    expect(page.locator("h1")).to_have_text("Load")
    page.go_forward(wait_until="commit")
    expect(page.locator("h1")).to_have_text("How it works")


def finish_and_hand_over(page):
    while not page.get_by_text("completion code").count():
        choose_last_options(page)
        follow(page, page.locator("button:not(.quiet)"))
    follow(page, page.get_by_role("button", name="Let another person"))
    expect(page.get_by_role("button", name="I agree")).to_be_visible()


@pytest.mark.parametrize("cache", ["on", "off"])
def test_back_shows_nothing_of_the_person_before(site, playwright, lsat, cache):
    """Browsers keep whole pages for the Back button, unless that cache is off."""
    slug = f"lab-{cache}"
    lab = STUDY.format(bundle=lsat).replace("load", slug).replace("questions: 24", "questions: 2")
    site.open_study(lab + "cohorts: {main: {shared_devices: true}}", slug)
    dropped_switches = ["--disable-back-forward-cache"] if cache == "on" else []
    with launch(playwright, ignore_default_args=dropped_switches) as browser:
        page = new_page(browser, viewport=PHONE)
        visit(page, f"{site.url}/s/{slug}/")
        follow(page, page.get_by_role("button", name="I agree"))
        check_back_and_forward_keep_the_study_going(page)
        finish_and_hand_over(page)
        for _ in range(3):
            page.go_back(wait_until="commit")
            expect(page.locator("h1")).to_have_text("This device is ready for the next person.")
        accessible(page)


def test_a_double_click_makes_one_copy(site, browser, lsat):
    site.open_study(STUDY.format(bundle=lsat).replace("load", "twice"), "twice")
    page = log_in(browser, site)
    visit(page, "/studies/twice/")
    with arriving(page):
        page.get_by_role("button", name="Fill a copy").evaluate(
            "button => [100, 200].forEach(delay => setTimeout(() => button.click(), delay))"
        )
    expect(page).to_have_url(re.compile("/studies/twice-simulated/results/"))
    assert site.run("study", "list").count("twice-simulated") == 1
    # A second copy might not have been made yet, but its job would be there.
    jobs = "print(models.Job.objects.filter(kind='simulate', study__slug='twice').count())"
    assert site.python(jobs) == "1"
