"""Stand-ins for a person at the keyboard."""

import io
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner
from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from explainers.common.errors import validated
from studyplatform.cli import main
from surveys.domain.accounts import members
from surveys.domain.design import drafts, drawing, opening, studies
from surveys.domain.taking.answering import place_of
from surveys.domain.taking.survey import survey_of
from surveys.models import Participant
from surveys.studyfile.schema import StudyFile

ROOT = Path(__file__).parent.parent
PASSWORD = "a long test password"
TINY = {"bnn": {"burn_in": 150, "thin": 10, "samples": 20}, "vae": {"steps": 250}}
BLOCK = {"bundle": "lsat", "uncertainty": "aleatoric", "context": 4, "questions": 4}
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]


def reference(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not at hand")
    return path


def cli(*arguments, fails=False):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert bool(result.exit_code) == fails, result.output
    return result


def launch(playwright, programs=BROWSERS, **options):
    """The first of these that is installed, or else Playwright's own."""
    found = map(shutil.which, programs)
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    program = next(filter(None, found), None)
    return playwright.chromium.launch(executable_path=program, args=quiet, **options)


def spec_of(**fields):
    basics = {"slug": "pilot", "title": "A pilot", "variants": {"labels": [], "clue": ["clue"]}}
    return validated(StudyFile, basics | {"blocks": [BLOCK]} | fields)


def make_study(project, opened=True, **fields):
    study = studies.create(project, spec_of(**fields), "test")
    if opened:
        opening.open_study(study, "test")
    return study


def revise(study, **fields):
    """Opens a new version with these fields changed."""
    study.refresh_from_db()
    draft = drafts.draft_of(study).model_dump(mode="json", exclude_unset=True)
    drafts.save_draft(study, validated(StudyFile, draft | fields), "test")
    opening.open_study(study, "test")


def drawn_block(project, block=BLOCK, **fields):
    """The frozen block that a study with only this block gets."""
    return drawing.draw(project, spec_of(blocks=[block], **fields)).survey().blocks[0]


def opened_block(study):
    """The first frozen block of the version that new participants get."""
    return survey_of(study.current_id).blocks[0]


def client_for(name):
    user = User.objects.get(username=name)
    client = Client(headers={"Authorization": f"Bearer {members.issue_token(user)}"})
    client.force_login(user)
    return client


def download(client, name, slug="pilot"):
    return io.BytesIO(client.get(f"/studies/{slug}/downloads/{name}").getvalue())


def together(*actions):
    def run(action):
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def files_holding(*texts, folder=None):
    """In another process: closing the database's file in this one would drop its locks."""
    patterns = [argument for text in texts for argument in ("-e", text)]
    command = ["grep", "-rlaF", *patterns, folder or settings.HOME]
    return subprocess.run(command, capture_output=True, text=True).stdout.split()


def item_ids(items):
    return [shown.item for shown in items]


def hidden_fields(html):
    return dict(re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', html))


class Visitor:
    """A browser without JavaScript, driven through Django's test client."""

    def __init__(self, link="/s/pilot/", client=None):
        self.client = client or Client()
        self.link = link
        self.open(link)

    def open(self, address):
        self.address = address
        return self.arrive(self.client.get(address, follow=True))

    def arrive(self, response):
        self.status = response.status_code
        self.html = response.text
        if response.redirect_chain:
            self.address = response.redirect_chain[-1][0]
        return self

    def send(self, **fields):
        form = hidden_fields(self.html) | fields
        return self.arrive(self.client.post(self.address, form, follow=True))

    def agree(self):
        return self.send(agree=1)

    @property
    def token(self):
        return re.search("/p/([0-9a-f]+)/", self.address)[1]

    @property
    def record(self):
        return Participant.objects.get(token=self.token)

    @property
    def is_answering(self):
        return 'name="move"' in self.html

    def advance(self, right=True, steps=1):
        for _ in range(steps):
            place = place_of(self.token)
            self.send(**place.step.imitate(place.memo, right, Random(place.moves)))
        return self

    def withdraw(self):
        return self.open(f"/p/{self.token}/withdraw/").send()

    def finish_carelessly(self):
        """Always the first option, which fails an attention check."""
        while self.is_answering:
            self.send(answer=0, q0="text")
        return self

    def finish(self, right=True):
        while self.is_answering:
            self.advance(right)
        return self
