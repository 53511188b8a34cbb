import io
import json
import re
import subprocess
import sys
import zipfile

import httpx
import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect

import explainers
from benchmarks.crowd import STUDY, Crowd
from benchmarks.servers import Installation
from tests.explainers.test_own_data import houses
from tests.support import PASSWORD, ROOT, TINY, launch
from tests.surveys.test_taking import QUESTIONS
from tests.system.conftest import PHONE, accessible, log_in

MARKUP = '<i class="injected">"\'&amp;</i>'


def fetched(page, link):
    with page.expect_download() as download:
        page.get_by_role("link", name=link, exact=True).click()
    return download.value.path().read_bytes()


def take_by_keyboard(browser, url, choose):
    """On a phone, with JavaScript off. `choose` says of a name whether the AI is unsure."""
    page = browser.new_page(viewport=PHONE, java_script_enabled=False)
    page.goto(url)
    seen = ""
    while page.locator("form").count():
        seen += page.content()
        page.keyboard.press("Tab")
        if page.get_by_role("radio").count():
            name = re.search(r"about (.*)\?", page.locator("h1").inner_text())[1]
            page.keyboard.press("ArrowDown" if choose(name) else "Space")
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert re.fullmatch("[A-Z2-9]{8}", page.locator(".code-box").inner_text())
    page.close()
    return seen


@pytest.mark.parametrize("example", ["tabular", "mnist"])
def test_both_variants_of_the_papers_studies(site, browser, example, runs, lsat, compas, mnist):
    text = (ROOT / f"examples/{example}.yaml").read_text().replace("bundle: ", f"bundle: {runs}/")
    site.open_study(text, example)
    api = {"headers": {"Authorization": f"Bearer {site.token}"}, "timeout": 60}
    blocks = httpx.get(f"{site.url}/api/studies/{example}/design/", **api).json()["blocks"]
    key = {q["name"]: q["truth"] == "uncertain" for block in blocks for q in block["sets"][0]}
    pages = [
        take_by_keyboard(browser, f"{site.url}/s/{example}/", choose)
        for choose in (key.get, lambda name: True)
    ]
    assert sorted("If this were changed" in html for html in pages) == [False, True]

    page = log_in(browser, site)
    page.goto(f"/studies/{example}/results/")
    totals = page.locator("table").first.locator("tbody tr td:last-child").all_inner_texts()
    assert sorted(totals) == ["100.0%", "50.0%", "50.0%"]  # the two participants, and chance
    table = pd.read_csv(io.BytesIO(fetched(page, "Answers (CSV)")))
    assert table.groupby("participant")["correct"].mean().tolist() == [1, 0.5] and len(
        table
    ) == 2 * len(key)
    for block in yaml.safe_load(text)["blocks"]:  # the key itself is the model's verdict
        rows, rejected = (
            table[table["block"] == block["name"]],
            explainers.load(block["bundle"]).rejected(block["uncertainty"]),
        )
        assert (rows["item"].isin(rejected.index) == (rows["truth"] == "uncertain")).all()


def test_every_variant_of_the_paired_example(site, browser, runs, lsat, compas):
    text = (ROOT / "examples/paired.yaml").read_text().replace("bundle: ", f"bundle: {runs}/")
    site.open_study(text, "paired")
    page = log_in(browser, site)
    page.goto("/studies/paired/items/")
    shown = pd.read_csv(io.BytesIO(fetched(page, "stimuli.csv"))).query("role == 'question'")
    key = dict(zip(shown["name"], shown["truth"] == "uncertain", strict=True))
    for _ in range(4):
        take_by_keyboard(browser, f"{site.url}/s/paired/", key.get)
    page.goto("/studies/paired/results/")
    answers = pd.read_csv(io.BytesIO(fetched(page, "Answers (CSV)")))
    right = answers.groupby("variant")["correct"].sum().to_dict()
    assert right == {"labels": 16, "clue": 16, "sensitivity": 16, "nearest": 16}


def test_from_a_csv_to_a_report(site, browser, patients):
    page = log_in(browser, site)

    def press(name, role="button"):
        page.get_by_role(role, name=name, exact=True).first.click(timeout=120_000)
        page.wait_for_load_state()
        accessible(page)

    press("Projects", "link")
    page.get_by_label("New project").fill("Clinic")
    press("Start it")
    press("Make a model", "link")
    page.get_by_label("Data file").set_input_files(patients)
    press("Upload and check the columns")
    page.get_by_label("Column to predict").select_option("target")
    page.get_by_label("Name shown for bmi").fill("Body mass index")
    press("Start training")
    press("Open the model card", "link")
    press("Start a study", "link")
    page.get_by_label("Title").fill("Patients")
    page.get_by_label("with a placebo").check()
    press("Create the draft")
    press("Edit cohort main", "link")
    page.get_by_label("Places").fill("6")
    press("Save")
    press("Check the design", "link")
    press("Open the study")
    link = page.locator("code").first.inner_text()
    for i in range(6):
        assert "Body mass index" in take_by_keyboard(
            browser, link, lambda name, i=i: hash((name, i)) % 2
        )
    press("Results", "link")
    report = fetched(page, "Report").decode()
    assert all(
        f"{b} against {a}" in report
        for a, b in [("labels", "clue"), ("labels", "placebo"), ("clue", "placebo")]
    )
    assert "Still recruiting" not in report
    assert (
        "reproduce.R"
        in zipfile.ZipFile(io.BytesIO(fetched(page, "Replication package"))).namelist()
    )


def test_the_api_script_goes_from_upload_to_export(site, patients, tmp_path):
    command = [
        sys.executable,
        ROOT / "examples/api_study.py",
        site.url,
        site.token,
        patients,
        "target",
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as script:
        try:
            link = next(line.split()[-1] for line in script.stdout if line.startswith("Take part"))
            crowd = Crowd(site.server.port).run([link.removeprefix(site.url)] * 6)
            assert (
                "placebo against clue" in script.communicate(timeout=60)[0]
                and script.returncode == 0
            )
        finally:
            script.kill()
    table = pd.read_csv(next(tmp_path.glob("*-long.csv")))
    assert len(table) == len(crowd.acknowledged) == 48 and table["variant"].nunique() == 3


def test_correcting_concepts_on_a_phone(site, browser, strips):
    text = (ROOT / "examples/concepts.yaml").read_text().replace("digit-strips", str(strips))
    site.open_study(text.replace("questions: 10", "questions: 2"), "concepts")
    for _ in range(2):
        page = browser.new_page(viewport=PHONE)
        page.goto(f"{site.url}/s/concepts/")
        for name in ["I agree to take part", "Continue", "Continue"]:
            page.get_by_role("button", name=name).click()
        for _ in range(2):
            for answer in ["9", "Can't tell"]:
                if (detail := page.locator("details").first).get_attribute("open") is None:
                    detail.locator("summary").click()
                accessible(page)
                with page.expect_navigation():
                    detail.get_by_role("button", name=answer).click()
            assert page.get_by_text("You said: 9").is_visible()
            page.get_by_role("button", name="Finish this one").click()
        page.locator(".code-box").wait_for()
    page = log_in(browser, site)
    page.goto("/studies/concepts/results/")
    rows = (
        page.get_by_role("group", name="Helpful and harmful corrections")
        .locator("tbody tr")
        .all_inner_texts()
    )
    assert [[row.split("\t")[i] for i in (3, 6, 7)] for row in rows] == [["4", "2", "2"]] * 2
    assert page.get_by_alt_text("Before and after corrections").is_visible()


@pytest.fixture(scope="module")
def marked_up(site, tmp_path_factory, runs, mnist, strips):
    """A study of every task type and display form, with markup wherever a user can put text."""
    folder = tmp_path_factory.mktemp("markup")
    table = houses(600).replace("NA", MARKUP).rename(columns={"area": MARKUP})
    explainers.explain(table, folder / "b", target="price", about=MARKUP, noun=MARKUP, **TINY)
    queries = [QUESTIONS[1] | {"text": MARKUP, "options": [MARKUP, "b"]}, *QUESTIONS[2:]]
    sizes = {"questions": 2, "context": 4, "confidence": True, "title": MARKUP}
    blocks = [
        {"task": "questionnaire", "questions": queries, "intro": MARKUP},
        sizes | {"bundle": str(folder / "b"), "name": MARKUP, "practice": 1, "attention": 1},
        sizes | {"bundle": str(folder / "b"), "task": "prediction"},
        sizes | {"bundle": str(mnist), "task": "prediction"},
        sizes | {"bundle": str(folder / "b"), "context_by": "paired", "uncertainty": "epistemic"},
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
    texts = dict.fromkeys(
        ["title", "consent", "instructions", "debrief"], f"{MARKUP} [x](javascript:alert(1))"
    )
    site.open_study(json.dumps(spec | texts), "markup")


def test_every_page_is_accessible_and_keeps_markup_as_text(site, browser, marked_up):
    problems = []

    def inspect(page):
        accessible(page)
        assert not page.locator(".injected, a[href^=javascript]").count(), page.url

    page = browser.new_page(viewport=PHONE)
    page.on("console", lambda message: problems.append(message.text))
    page.goto(f"{site.url}/s/markup/")
    assert MARKUP in page.locator("h1").inner_text()
    while page.locator("form").count():
        inspect(page)
        for group in page.locator("fieldset").all():
            group.locator("input").last.check()
        for field in page.locator("textarea, input[size]").all():
            field.fill("12" if field.get_attribute("size") else MARKUP)
        with page.expect_navigation():
            page.locator("button:not(.quiet)").click()
    inspect(page)
    page.get_by_role("link", name="Withdraw").click()
    inspect(page)

    page = log_in(browser, site)
    page.on("console", lambda message: problems.append(message.text))
    waiting, seen = (
        ["/studies/markup/", "/models/", "/api/", "/power/?questions=4", "/login/"],
        set(),
    )
    while waiting:  # one page of each shape
        address = waiting.pop()
        if (
            shape := address if "/bundles/" in address else re.sub(r"\d+|=\w+", "", address)
        ) not in seen:
            seen.add(shape)
            assert page.goto(address).ok, address
            inspect(page)
            links = page.locator("a[href^='/']").evaluate_all(
                "links => links.map(a => a.getAttribute('href'))"
            )
            skipped = r"/downloads/|\.(zip|yaml|txt|json)|/results/plan/|/studies/(?!markup/)"
            waiting += [link for link in links if not re.search(skipped, link)]
    assert len(seen) > 30 and not problems
    page.goto("/studies/markup/results/")
    page.set_content(fetched(page, "Report").decode())
    assert MARKUP in page.locator("h1").inner_text() and not page.locator(".injected").count()


@pytest.mark.parametrize("cache", ["on", "off"])
def test_back_shows_nothing_of_the_person_before(site, playwright, lsat, cache):
    """Browsers keep whole pages for the Back button, unless that cache is off."""
    slug = f"lab-{cache}"
    lab = STUDY.format(bundle=lsat).replace("load", slug).replace("questions: 24", "questions: 2")
    site.open_study(lab + "cohorts: {main: {shared_devices: true}}", slug)
    switches = ["--disable-back-forward-cache"] if cache == "on" else []
    with launch(playwright, ignore_default_args=switches) as browser:
        page = browser.new_page(viewport=PHONE)
        page.goto(f"{site.url}/s/{slug}/")
        page.get_by_role("button", name="I agree").click()
        expect(page.locator("h1")).to_have_text("How it works")
        page.go_back(wait_until="commit")  # which must not end their own study
        expect(page.locator("h1")).to_have_text("Load")
        page.go_forward(wait_until="commit")
        expect(page.locator("h1")).to_have_text("How it works")
        while not page.get_by_text("completion code").count():
            for group in page.locator("fieldset").all():
                group.locator("input").last.check()
            with page.expect_navigation():
                page.locator("button:not(.quiet)").click()
        page.get_by_role("button", name="Let another person").click()
        expect(page.get_by_role("button", name="I agree")).to_be_visible()
        for _ in range(3):
            page.go_back(wait_until="commit")
            expect(page.locator("h1")).to_have_text("This device is ready for the next person.")
        accessible(page)


def test_a_double_click_makes_one_copy(site, browser, lsat):
    site.open_study(STUDY.format(bundle=lsat).replace("load", "twice"), "twice")
    page = log_in(browser, site)
    page.goto("/studies/twice/")
    page.get_by_role("button", name="Fill a copy").evaluate(
        "button => [100, 200].forEach(delay => setTimeout(() => button.click(), delay))"
    )
    expect(page).to_have_url("/studies/twice-simulated/results/", timeout=90_000)
    assert site.run("study", "list").count("twice-simulated") == 1


def test_schemathesis_finds_no_fault(tmp_path, lsat):
    site = Installation(tmp_path / "home")
    site.open_study(STUDY.format(bundle=lsat), "load")
    site.run("study", "simulate", "load", "--participants", 6)
    known = 'id = 1, number = 1, project = 1, name = "long.csv"'
    (tmp_path / "schemathesis.toml").write_text(
        '[[operations]]\ninclude-method = "GET"\nparameters = '
        f'{{slug = "load-simulated", {known}}}\n'
        '[[operations]]\ninclude-method = ["POST", "PUT"]\nparameters = '
        f'{{slug = "load", {known}}}\n'
    )
    checks = ["status_code_conformance", "content_type_conformance", "response_schema_conformance"]
    options = ["--checks", ",".join(["not_a_server_error", *checks]), "--seed", "1"]
    options += ["--max-examples", "8", "--phases", "coverage,fuzzing", "--request-timeout", "90"]
    options += ["--header", f"Authorization: Bearer {site.account(PASSWORD)}"]
    with site.serve() as server:
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{server.url}/api/openapi.json",
        ]
        done = subprocess.run(command + options, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "generated" in done.stdout, done.stdout[-6000:] + done.stderr
