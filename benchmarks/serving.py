"""The server beside oTree, under a launch-day crowd, under kills and withdrawals, and when large.

    python -m benchmarks.serving BUNDLE otree|crowd|kills|million|withdrawals
    python -m benchmarks.serving TABLE decisions

BUNDLE comes from `explain lsat`. TABLE has the columns review, sentiment, prediction, confidence
and highlights. For `otree` and `decisions`, OTREE names its command in its own environment.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.crowd import DECISIONS, HIDDEN, STUDY, Crowd
from benchmarks.servers import Installation, Service, free_port, postgresql

OTREE_SETTINGS = """
SESSION_CONFIGS = [dict(name="survey", app_sequence=["survey"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0)
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS = "en", "USD", False
ADMIN_USERNAME, SECRET_KEY = "admin", "benchmark"
"""
OTREE_APP = """
import json
from otree.api import *
PAGES = json.load(open("pages.json"))
class C(BaseConstants):
    NAME_IN_URL = "survey"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 24
class Subsession(BaseSubsession):
    pass
class Group(BaseGroup):
    pass
class Player(BasePlayer):
    answer = models.IntegerField(choices=[[0, "Sure"], [1, "Unsure"]], widget=widgets.RadioSelect)
class Question(Page):
    form_model = "player"
    form_fields = ["answer"]
    @staticmethod
    def vars_for_template(player):
        return dict(html=PAGES[player.round_number - 1])
page_sequence = [Question]
"""
OTREE_PAGE = "{{ block content }}{{ html|safe }}{{ formfields }}{{ next_button }}{{ endblock }}"
MULTIPLY = """
from django.core.management.color import no_style
from django.db import connection, transaction
people = list(models.Participant.objects.all())
answers = list(models.Answer.objects.values())
for copy in range(wanted // len(answers)):
    with transaction.atomic():
        for person in people:
            person.pk += len(people)
            person.token = person.identity = f"copy-{person.pk}"
        models.Participant.objects.bulk_create(people)
        for answer in answers:
            answer |= {"id": None, "participant_id": answer["participant_id"] + len(people)}
        models.Answer.objects.bulk_create(models.Answer(**answer) for answer in answers)
for statement in connection.ops.sequence_reset_sql(no_style(), [models.Participant]):
    connection.cursor().execute(statement)
print(models.Answer.objects.count())
"""
REWRITE = """
import time
from surveys.domain.taking import scrubbing
waiting = models.Scrub.objects.update(asked_at="2020-01-01T00:00Z")
began = time.perf_counter()
scrubbing.scrub()
print(f"{waiting} wait for a rewrite, which takes {time.perf_counter() - began:.1f} s")
"""


def multiply(answers):
    """Code that copies the stored participants until there are this many answers."""
    return f"wanted = {answers}\n{MULTIPLY}"


@contextmanager
def installed(bundle, study=STUDY, **settings):
    with tempfile.TemporaryDirectory() as home:
        installation = Installation(home, **settings)
        installation.open_study(study.format(bundle=Path(bundle).resolve()), "load")
        yield installation


def per_cpu_second(server, links):
    """Fifty at a time with no pauses, after a warm-up. Consent and every page count as work."""
    Crowd(server.port).run(links[:10])
    crowd = Crowd(server.port)
    before = server.cpu_seconds()
    for start in range(10, len(links), 50):
        crowd.run(links[start : start + 50])
    return len(crowd.acknowledged) / (server.cpu_seconds() - before), crowd


def question_pages(url):
    """One participant's 24 question pages, and the first one's weight with all its assets."""
    with httpx.Client(base_url=url, follow_redirects=True) as client:
        page = client.get("/s/load/")
        pages = []
        while "<form" in page.text:
            if 'name="answer"' in page.text:
                pages.append(page.text)
            page = client.post(
                page.url, data=dict(HIDDEN.findall(page.text)) | {"agree": 1, "answer": 0}
            )
        assets = re.findall(r'href="(/static/[^"]+)', pages[0])
        return pages, len(pages[0].encode()) + sum(len(client.get(a).content) for a in assets)


def write_otree_project(folder, pages):
    """With our own pages' content, less our answer buttons."""
    contents = [page[page.index('<div class="wide') : page.index("</form>")] for page in pages]
    stimuli = [re.sub(r"(?s)<fieldset>.*</fieldset>", "", content) for content in contents]
    files = {
        "settings.py": OTREE_SETTINGS,
        "survey/__init__.py": OTREE_APP,
        "survey/Question.html": OTREE_PAGE,
        "pages.json": json.dumps(stimuli),
        "_static/.keep": "",
    }
    for name, text in files.items():
        path = Path(folder) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def otree_server(folder):
    command = Path(os.environ["OTREE"])
    port = free_port()
    env = os.environ | {"OTREE_PRODUCTION": "1", "PATH": f"{command.parent}:{os.environ['PATH']}"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return Service([command, "prodserver", f"127.0.0.1:{port}"], port, cwd=folder, env=env, **quiet)


def otree_links(url, count):
    wanted = {"session_config_name": "survey", "num_participants": count}
    code = httpx.post(f"{url}/api/sessions", json=wanted, timeout=120).json()["code"]
    session = httpx.post(f"{url}/api/get_session/{code}", json={}, timeout=60).json()
    return [f"/InitializeParticipant/{person['code']}" for person in session["participants"]]


def decisions(table):
    """Twelve items, each answered alone and then advised: 24 answers, as in `otree`."""
    otree(table, DECISIONS)


def otree(bundle, study=STUDY):
    with (
        installed(bundle, study) as ours,
        ours.serve() as server,
        tempfile.TemporaryDirectory() as folder,
    ):
        both_variants = [question_pages(server.url) for _ in range(2)]
        pages, weight = max(both_variants, key=lambda found: found[1])
        print(
            f"First question page of the heavier variant, with its assets: {weight / 1000:.1f} KB"
        )
        write_otree_project(folder, pages)
        with otree_server(folder) as rival:
            for _ in range(3):
                theirs, their_crowd = per_cpu_second(rival, otree_links(rival.url, 110))
                rate, crowd = per_cpu_second(server, ["/s/load/"] * 110)
                print(
                    f"Answers per CPU-second: {rate:.0f} (p99 {crowd.p99:.0f} ms) against "
                    f"oTree's {theirs:.0f} "
                    f"(p99 {their_crowd.p99:.0f} ms): {rate / theirs:.1f}x; "
                    f"{len(crowd.acknowledged)} and {len(their_crowd.acknowledged)} answers"
                )


def crowd(bundle):
    with postgresql() as database:
        for name, url in {"SQLite": "", "PostgreSQL": database.url}.items():
            with installed(bundle, DATABASE_URL=url) as ours, ours.serve() as server:
                httpx.get(f"{server.url}/health/", timeout=30)
                people = Crowd(server.port, pause=5).run(["/s/load/"] * 1000, over=60)
                sizes = ours.python(
                    "print([models.Participant.objects.filter(variant=v).count() for v in "
                    "['labels', 'clue']])"
                )
                print(
                    f"{name}: {people.errors} errors, p99 {people.p99:.0f} ms, variants {sizes}, "
                    f"{people.mismatches(ours)} answers amiss"
                )


def under_kills(installation, count):
    """Kills the server's processes outright, each time soon after it has begun to take answers."""
    with installation.serve() as server, ThreadPoolExecutor() as pool:
        people = Crowd(server.port)
        killing = True

        def keep_coming():
            while killing:
                people.run(["/s/load/"] * 30)

        walking = pool.submit(keep_coming)
        try:
            for _ in range(count):
                seen = len(people.acknowledged)
                while len(people.acknowledged) < seen + 20 and not walking.done():
                    time.sleep(0.01)
                time.sleep(random.uniform(0, 0.1))
                server.kill()
                server.start()
        finally:
            killing = False
        walking.result()
    return people


def kills(bundle):
    with installed(bundle) as ours:
        people = under_kills(ours, 50)
        print(
            f"50 kills: {len(people.acknowledged)} acknowledged answers, "
            f"{people.mismatches(ours)} lost, changed or repeated"
        )


def million(bundle):
    with (
        installed(bundle) as small,
        installed(bundle) as large,
        small.serve() as empty,
        large.serve() as full,
    ):
        Crowd(full.port).run(["/s/load/"] * 50)
        print(large.python(multiply(10**6)), "answers stored")
        for _ in range(3):
            rates = [per_cpu_second(server, ["/s/load/"] * 210)[0] for server in (empty, full)]
            print(
                f"Answers per CPU-second: {rates[0]:.0f} when empty, {rates[1]:.0f} when full; "
                f"cost {rates[0] / rates[1]:.2f}x"
            )


def withdrawals(bundle):
    """Someone withdraws every two seconds while a crowd answers. Then the file is rewritten."""
    for name, filling in {"A new study": "", "A million answers": multiply(10**6)}.items():
        with installed(bundle) as ours, ours.serve() as server, ThreadPoolExecutor() as pool:
            tokens = {token for token, _ in Crowd(server.port).run(["/s/load/"] * 50).acknowledged}
            ours.python(filling)
            people = Crowd(server.port, pause=2)
            waits = []
            walking = pool.submit(people.run, ["/s/load/"] * 300, over=20)
            while not people.acknowledged:
                time.sleep(0.1)
            while not walking.done():
                reply = httpx.post(f"{server.url}/p/{tokens.pop()}/withdraw/", timeout=60)
                waits.append(1000 * reply.elapsed.total_seconds())
                time.sleep(2)
            server.kill()
            print(
                f"{name}: {len(waits)} withdrawals, the slowest {max(waits):.0f} ms; "
                f"{people.errors} errors, p99 {people.p99:.0f} ms; {ours.python(REWRITE)}"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in [otree, decisions, crowd, kills, million, withdrawals]}
    for name in sys.argv[2:]:
        parts[name](sys.argv[1])
