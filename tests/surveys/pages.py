"""Reads researchers' pages and downloads, and fills in the editor's forms."""

import json
import zipfile
from html.parser import HTMLParser

from surveys.domain.design import drafts, studies
from tests.support import cli, download

DESIGN = "/studies/pilot/design/"


class FormValues(HTMLParser):
    """What a browser would send for a page's fields, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values = {}
        self.select = None
        self.textarea = None
        self.feed(html)

    def handle_starttag(self, tag, pairs):
        attributes = dict(pairs)
        self.textarea = attributes["name"] if tag == "textarea" else None
        if tag == "select":
            self.select = attributes["name"]
        elif tag == "option" and ("selected" in attributes or self.select not in self.values):
            self.values[self.select] = attributes["value"]
        elif tag == "input" and attributes["type"] == "checkbox":
            if "checked" in attributes:
                self.values.setdefault(attributes["name"], []).append(attributes.get("value", "on"))
        elif tag == "input" and attributes["type"] == "radio":
            if "checked" in attributes:
                self.values[attributes["name"]] = attributes["value"]
        elif tag == "input" and attributes["type"] != "file":
            self.values[attributes["name"]] = attributes.get("value", "")

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = data.removeprefix("\n").replace("\n", "\r\n")
            self.textarea = None


def editor_form(client, address):
    return FormValues(client.get(DESIGN + address).text).values


def edit(client, address, **changes):
    return client.post(DESIGN + address, editor_form(client, address) | changes)


def draft():
    return drafts.draft_of(studies.find("pilot"))


def served_report(client):
    return json.load(download(client, "report.json"))


def report_from_export(client, folder):
    """What `analyze` makes of the downloaded answers."""
    path = folder / "long.csv"
    path.write_bytes(download(client, "long.csv").read())
    return json.loads(cli("analyze", path, "--json").stdout)


def all_that_is_shown(client, number):
    """The text of the study's pages, API routes and downloads, with this participant's own."""
    pages = ["", "design/study.yaml", "log/", "participants/", f"participants/{number}/"]
    routes = ["", "audit/", "participants/", f"participants/{number}/"]
    addresses = [f"/studies/pilot/{page}" for page in pages]
    addresses += ["/api/studies/", *(f"/api/studies/pilot/{route}" for route in routes)]
    texts = [client.get(address).getvalue() for address in addresses]
    texts += [download(client, f"{name}.csv").read() for name in ["long", "wide", "events"]]
    package = zipfile.ZipFile(download(client, "package.zip"))
    texts += map(package.read, package.namelist())
    return b"".join(texts).decode(errors="ignore")
