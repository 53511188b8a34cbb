import pytest

from tests.explainers.items.tables import Reader


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)
