import pytest

from tests.surveys.prolific_stand_in import StandIn


@pytest.fixture
def prolific(settings):
    with StandIn() as server:
        settings.PROLIFIC_URL = server.url
        yield server
        server.shutdown()
