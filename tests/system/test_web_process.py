"""The web process with no worker beside it: it stays small, and participants get through."""

import re
import socket
from contextlib import ExitStack

import httpx
import psutil
import pytest

from benchmarks.crowd import STUDY, Crowd
from benchmarks.servers import Installation, wait_for
from explainers.bundle.reader import open_bundle
from studyplatform import lanes
from tests.support import PASSWORD, hidden_fields

MOST_MEGABYTES = 120
QUESTION = "      - {{name: q{}, text: How far do you agree, options: [{}]}}\n"
PAGES = ["", "design/", "design/file/", "items/", "preview/", "check/", "participants/", "results/"]
ROUTES = ["design/", "results/", "pilot/", "downloads/long.xlsx/", "downloads/package.zip/"]


@pytest.fixture(scope="module")
def site(tmp_path_factory, lsat):
    site = Installation(tmp_path_factory.mktemp("home"), JOB_SILENCE="3")
    site.open_study(STUDY.format(bundle=lsat), "load")
    site.token = site.account(PASSWORD)
    return site


def researcher(site, server):
    headers = {"Authorization": f"Bearer {site.token}"}
    client = httpx.Client(base_url=server.url, headers=headers, timeout=180)
    form = hidden_fields(client.get("/login/").text)
    client.post("/login/", data=form | {"username": "ada", "password": PASSWORD})
    return client


def own_workers(server):
    return [process for process in server.family() if "--queue=cpu" in process.cmdline()]


def large_study_file():
    options = ", ".join(f"option {number}" for number in range(12))
    questions = "".join(QUESTION.format(number, options) for number in range(100))
    block = f"  - task: questionnaire\n    questions:\n{questions}"
    return f"slug: large\ntitle: Large\nvariants: {{a: []}}\nblocks:\n{block * 5}"


def do_everything(client, bundle, patients):
    addresses = ["/", "/api/", "/models/", "/bundles/1/", "/api/bundles/1/items/?kind=total"]
    addresses += ["/power/?questions=4", *(f"/studies/load/{page}" for page in PAGES)]
    for address in [*addresses, *(f"/api/studies/load/{route}" for route in ROUTES)]:
        client.get(address).raise_for_status()
    files = {"uploads": ("patients.csv", patients.read_bytes()), "bundles": ("b.zip", bundle)}
    for route, file in files.items():
        client.post(f"/api/{route}/", data={"project": 1}, files={"file": file}).raise_for_status()
    posts = {
        "jobs/": {"project": 1, "dataset": "lsat"},
        "studies/load/simulate/": {"participants": 4},
        "studies/": {"project": 1, "yaml": large_study_file()},
    }
    for route, sent in posts.items():
        client.post(f"/api/{route}", json=sent).raise_for_status()
    assert client.get("/studies/large/design/study.yaml").text.count("How far") == 500


def test_serve_alone_does_everything_but_train_and_stays_light(site, lsat, patients):
    with site.serve() as server:
        Crowd(server.port).run(["/s/load/"] * 12)
        do_everything(researcher(site, server), open_bundle(lsat).zipped(), patients)
        (web,) = server.web_processes()
        libraries = " ".join(region.path for region in web.memory_maps())
        assert "granian" in libraries
        assert not re.search("/(torch|pandas|matplotlib|scipy)/", libraries)
        assert server.web_megabytes() < MOST_MEGABYTES


def test_its_workers_are_replaced_and_end_with_it(site):
    with site.serve() as server:
        client = researcher(site, server)
        client.get("/api/studies/load/design/").raise_for_status()
        for worker in own_workers(server):
            worker.kill()
        client.get("/api/studies/load/downloads/codebook.csv/").raise_for_status()
        workers = own_workers(server)
        assert workers
        for web in server.web_processes():
            web.kill()
        wait_for(lambda: all(map(has_ended, workers)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def at_the_first_page(server):
    person = httpx.Client(base_url=server.url, follow_redirects=True, timeout=30)
    consent = hidden_fields(person.get("/s/load/").text) | {"agree": 1}
    return person, person.post("/s/load/", data=consent).url


def test_a_form_that_arrives_slowly_keeps_nobody_waiting(site):
    with site.serve() as server, socket.create_connection(("127.0.0.1", server.port)) as slow:
        person, address = at_the_first_page(server)
        slow.sendall(
            f"POST {address.path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n"
            "Content-Type: application/x-www-form-urlencoded\r\n\r\nmove=".encode()
        )
        person.post(address, data={"move": 0})
        assert "Page 3 of" in person.post(address, data={"move": 1}).text


def test_a_form_that_comes_in_many_pieces_arrives_whole(site):
    with site.serve() as server:
        person, address = at_the_first_page(server)
        assert "Page 2 of" in person.post(address, data={"text": "x" * 2**21, "move": 0}).text


def test_participants_get_through_while_researchers_hold_every_place(site):
    """Each of these uploads never arrives, so it keeps its thread."""
    stalled = (
        f"POST /api/uploads/ HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {site.token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 9000000\r\n\r\n--b"
    )
    with site.serve() as server:
        with ExitStack() as uploads:

            def stall_another():
                address = ("127.0.0.1", server.port)
                uploads.enter_context(socket.create_connection(address)).sendall(stalled.encode())

            def is_busy():
                stall_another()
                return httpx.get(f"{server.url}/login/", timeout=30).status_code == 503

            for _ in range(lanes.THREADS):
                stall_another()
            wait_for(is_busy)
            assert len(Crowd(server.port).run(["/s/load/"] * 3).acknowledged) == 72
            assert httpx.get(f"{server.url}/health/").status_code == 200
        wait_for(lambda: httpx.get(f"{server.url}/login/", timeout=30).status_code == 200)
