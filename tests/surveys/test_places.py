"""Who fills a place, and what the study's size allows its report to claim."""

import io
import json
import shutil
import subprocess
import zipfile
from collections import Counter
from datetime import timedelta

import pandas as pd
import pytest
from django.db import connection
from django.db.models import F

import analysis
from explainers import InputError
from surveys.domain.design import drafts, simulation, studies
from surveys.domain.results import monitor
from surveys.domain.taking import participants
from surveys.models import Participant
from tests.support import BLOCK, Visitor, cli, download, make_study, revise, spec_of, together

TWO = {"labels": [], "clue": ["clue"]}


def fill(count):
    """People who differ, so that there is noise to test against."""
    return [
        Visitor().agree().advance(steps=2).advance(False, i % 4).finish().record
        for i in range(count)
    ]


def reported(owner):
    return json.load(download(owner, "report.json"))


def exported(owner, tmp_path):
    (tmp_path / "long.csv").write_bytes(download(owner, "long.csv").read())
    return json.loads(cli("analyze", tmp_path / "long.csv", "--json").stdout)


def test_a_new_variant_gets_its_share_and_no_more(study):
    for _ in range(8):
        Visitor().agree()
    revise(study, variants=TWO | {"near": ["nearest"]})
    later = Counter(Visitor().agree().record.variant for _ in range(6))
    assert later == {"labels": 2, "clue": 2, "near": 2}


def test_a_removed_variant_comes_back_only_as_it_was(study):
    revise(study, variants={"labels": [], "near": ["nearest"]})
    with pytest.raises(InputError, match="people have seen it"):
        revise(study, variants={"labels": [], "clue": ["nearest"]})
    revise(study, variants=TWO)
    assert study.current.number == 3


def test_whoever_the_plan_excludes_frees_a_place_and_is_marked(project, owner):
    blocks = [BLOCK | {"attention": 1}]
    make_study(project, cohorts={"main": {"places": 1}}, blocks=blocks, plan={"fewest_seconds": 5})
    Visitor().agree().finish_carelessly()
    Visitor().agree().finish()
    careful = Visitor().agree()
    while 'name="move"' in careful.html:
        Participant.objects.update(seen_at=F("seen_at") - timedelta(seconds=6))
        careful.advance()
    assert "All places" in Visitor().html
    page = owner.get("/studies/pilot/participants/").text
    assert page.count("excluded: failed attention checks") == 1
    assert page.count("excluded: too fast") == 1
    assert page.count("excluded:") == 2


def test_the_groups_places_add_up_to_the_cohorts(project):
    study = make_study(project, cohorts={"main": {"places": 7}})

    def places():
        return sorted(group["places"] for group in monitor.overview(study)["groups"])

    assert places() == [3, 4]
    fill(4)
    revise(study, variants=TWO | {"near": ["nearest"]})
    assert places() == [1, 3, 3]


def test_declining_counts_people(study):
    twice, changes_mind = Visitor(), Visitor()
    for visitor in [twice, twice, changes_mind]:
        visitor.open("/s/pilot/").send(decline=1)
    changes_mind.open("/s/pilot/").agree()
    assert monitor.overview(studies.find("pilot"))["declined"] == 1


def test_more_places_after_the_final_test_give_no_second_one(project, owner, tmp_path):
    study = make_study(project, cohorts={"main": {"places": 6}})
    people = fill(6)
    assert reported(owner)["comparisons"][0]["fixed_p"] is not None
    participants.set_exclusion(people[0], True, "to seem short of the plan", "test")
    larger = {"main": {"places": 8}}
    drafts.save_draft(study, spec_of(cohorts=larger), "test")
    warned = "loses its p-values for good" in owner.get("/studies/pilot/check/").text
    revise(study, cohorts=larger)
    fill(3)
    studies.move(study, "close", "test")
    for report in [reported(owner), exported(owner, tmp_path)]:
        assert report["comparisons"][0]["fixed_p"] is None
        assert "A second test would overclaim" in str(report["notes"])
    assert warned


def test_more_places_before_the_final_test_keep_it(project, owner):
    study = make_study(project, cohorts={"main": {"places": 2}})
    revise(study, cohorts={"main": {"places": 6}})
    fill(6)
    assert reported(owner)["comparisons"][0]["fixed_p"] is not None


@pytest.mark.parametrize("action", ["exclude", "erase"])
def test_a_full_study_that_loses_someone_did_not_close_early(project, owner, action):
    study = make_study(project, cohorts={"main": {"places": 2}})
    person, _ = fill(2)
    studies.move(study, "close", "test")
    owner.post(f"/studies/pilot/participants/{person.pk}/", {"action": action, "reason": "asked"})
    report = reported(owner)
    assert sum(row["analysed"] for row in report["flow"]) == 1
    assert "before its planned size" not in str(report["notes"])


def test_an_export_says_that_the_study_closed_early(project, owner, tmp_path):
    study = make_study(project, cohorts={"main": {"places": 3}})
    fill(2)
    studies.move(study, "close", "test")
    assert "before its planned size" in str(exported(owner, tmp_path)["notes"])


def test_every_export_of_a_recruiting_study_says_so(study, owner, tmp_path):
    fill(6)
    wide = pd.read_csv(download(owner, "wide.csv"))
    wide.to_csv(tmp_path / "wide.csv", index=False)
    questions = study.current.design[0]["sets"][0]
    key = [{"item": f"lsat aleatoric: {q['item']}", "answer": q["truth"]} for q in questions]
    pd.DataFrame(key).to_csv(tmp_path / "key.csv", index=False)
    answers = analysis.read_answers(tmp_path / "wide.csv", tmp_path / "key.csv")
    assert analysis.analyze(answers).answers.recruiting
    assert b"Interim" in download(owner, "groups.svg").read()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_the_r_script_allows_for_repeated_looks(study, owner, tmp_path):
    study = simulation.simulate(study, 80, "test")
    study.extended = True
    study.save()
    zipfile.ZipFile(download(owner, "package.zip", study.slug)).extractall(tmp_path)
    done = subprocess.run(["Rscript", "reproduce.R"], cwd=tmp_path, capture_output=True, text=True)
    (found,) = pd.read_csv(io.StringIO(done.stdout.split("\n\n")[1])).itertuples()
    (expected,) = json.loads((tmp_path / "report.json").read_text())["comparisons"]
    assert pd.isna(found.p)
    assert -1 < found.ci_low == pytest.approx(expected["ci_low"])


@pytest.mark.django_db(transaction=True)
def test_a_package_from_a_live_study_agrees_with_itself(study, owner):
    fill(2)
    arrivals = []

    def someone_finishes(execute, sql, *rest):
        if 'FROM "surveys_answer"' in sql:
            arrivals.extend(together(lambda: Visitor().agree().finish()))
        return execute(sql, *rest)

    with connection.execute_wrapper(someone_finishes):
        package = zipfile.ZipFile(download(owner, "package.zip"))
    assert len(arrivals) > 2
    flow = json.loads(package.read("report.json"))["flow"]
    assert sum(row["consented"] for row in flow) == 2
    for name in ["answers.csv", "participants.csv", "events.csv"]:
        assert pd.read_csv(package.open(name))["participant"].nunique() == 2


def test_replacing_people_after_the_final_test_is_said_and_adds_nobody(project, owner):
    make_study(project, cohorts={"main": {"places": 6}})
    pages = [f"/studies/pilot/participants/{person.pk}/" for person in fill(6)[:2]]
    for page in pages:
        owner.post(page, {"action": "exclude", "reason": "unwelcome answers"})
    assert reported(owner)["stopping"] == "planned"
    fill(1)
    assert reported(owner)["recruiting"]
    fill(1)
    restored = owner.post(pages[0], {"action": "restore", "reason": "one more"}, follow=True)
    assert "second final test" in restored.text
    assert "Participants were replaced" in str(reported(owner)["notes"])
