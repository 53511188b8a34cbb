import pytest

from explainers import InputError
from surveys.domain.jobs import training


@pytest.mark.parametrize(
    ("command", "data", "recipe"),
    [("explain", "/etc/passwd", {}), ("concepts", "digit-strips", {"backbone": "../model"})],
)
def test_a_training_never_reads_a_path_on_the_server(project, command, data, recipe):
    with pytest.raises(InputError):
        training.start(project, command, data, recipe)
