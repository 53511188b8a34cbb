"""`studyplatform serve`, after some sound requests and some bad ones."""

import re
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

from benchmarks.crowd import STUDY
from benchmarks.servers import Installation, Service
from tests.system.clients import Participant


@dataclass(frozen=True)
class Visited:
    installation: Installation
    server: Service
    log: Path
    question: httpx.Response
    front_page: httpx.Response
    unknown_page: httpx.Response
    unknown_host: httpx.Response


@pytest.fixture(scope="module")
def visited(tmp_path_factory, lsat):
    folder = tmp_path_factory.mktemp("serve")
    installation = Installation(folder / "home")
    installation.open_study(STUDY.format(bundle=lsat), "load")
    server = installation.serve()
    with (folder / "log").open("w") as log:
        server.options["stderr"] = log
        with server:
            participant = Participant(server)
            yield Visited(
                installation,
                server,
                folder / "log",
                question=participant.page,
                unknown_page=participant.client.get("/nothing/"),
                unknown_host=participant.client.get("/", headers={"Host": "evil.example"}),
                front_page=participant.client.get("/"),
            )


def test_the_front_page_asks_to_log_in(visited):
    assert "Log in" in visited.front_page.text


def test_an_unknown_page_is_not_found(visited):
    assert visited.unknown_page.status_code == 404


def test_an_unknown_host_is_refused(visited):
    assert visited.unknown_host.status_code == 400


def test_a_question_may_load_nothing_by_default(visited):
    assert visited.question.headers["Content-Security-Policy"].startswith("default-src 'none'")


def test_no_heavy_library_is_loaded(visited):
    mapped = " ".join(
        region.path for process in visited.server.family() for region in process.memory_maps()
    )
    assert "granian" in mapped
    assert not re.search("/(torch|pandas|scipy)/", mapped)


def test_no_visitors_address_is_logged(visited):
    logged = re.sub("Serving at .*", "", visited.log.read_text())
    assert "127.0.0.1" not in logged


def test_a_port_in_use_is_refused_with_advice(visited):
    with pytest.raises(RuntimeError, match="Choose another --port"):
        visited.installation.run("serve", "--port", visited.server.port)
