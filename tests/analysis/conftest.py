import pytest

import analysis
from tests.analysis.samples import answers


@pytest.fixture(scope="session")
def sample_p():
    """The p-value of the default sample, which each way of saving it must give too."""
    return analysis.compare(answers())["p"].item()
