"""A participant and a researcher who talk to a real server over HTTP."""

import httpx

from benchmarks.crowd import HIDDEN
from tests.support import PASSWORD

TIMEOUT = 120  # seconds


class Participant:
    """Takes the study `load`, and has got as far as its first question."""

    def __init__(self, server):
        self.client = httpx.Client(base_url=server.url, follow_redirects=True, timeout=TIMEOUT)
        self.page = self.client.get("/s/load/")
        while 'name="answer"' not in self.page.text:
            self.send(agree=1).raise_for_status()

    def send(self, **fields):
        """Sends the form on their page, and returns the next page."""
        form = dict(HIDDEN.findall(self.page.text)) | fields
        self.page = self.client.post(self.page.url, data=form)
        return self.page


def api_client(server, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=f"{server.url}/api/", headers=headers, timeout=TIMEOUT)


def new_api_client(installation, server):
    """For an installation that has no account yet."""
    return api_client(server, installation.account(PASSWORD))


def stored_answers(installation):
    code = "print(*models.Answer.objects.values_list('value', flat=True))"
    return installation.python(code).split()
