from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support import Visitor, client_for, make_study

PAGES = [
    "/",
    "/models/",
    "/studies/pilot/",
    "/studies/pilot/participants/",
    "/studies/pilot/log/",
    "/studies/pilot/recruit/",
    "/studies/pilot/design/",
    "/studies/pilot/recruit/main/prolific/?rate=1",
    "/api/studies/",
    "/api/studies/pilot/participants/",
]


def query_counts(client):
    """By page, once every cache is warm."""
    for page in PAGES:
        assert client.get(page).status_code == 200
    counts = {}
    for page in PAGES:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(page).status_code == 200
        counts[page] = len(queries)
    return counts


def test_pages_make_a_fixed_number_of_queries(project, finisher, queued_training):
    client = client_for("owner")
    before = query_counts(client)
    for number in range(4):
        make_study(project, slug=f"more{number}")
        Visitor(f"/s/pilot/?PROLIFIC_PID=p{number}").agree().finish()
    assert query_counts(client) == before
