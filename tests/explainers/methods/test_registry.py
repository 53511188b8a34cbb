import pytest
import torch

from explainers import InputError
from explainers.methods.problem import Problem
from explainers.methods.registry import METHODS, chosen_methods
from explainers.training.presets import SEARCH


def test_a_method_runs_after_the_one_that_it_needs():
    assert chosen_methods(["placebo"]) == ["clue", "placebo"]


def test_an_unknown_method_is_named():
    with pytest.raises(InputError, match="no method 'shap'"):
        chosen_methods(["shap"])


@pytest.mark.parametrize("name", ["compas", "mnist"])
def test_no_method_makes_a_tensor_off_the_models_device(name, request):
    """With `meta` as the default device, any tensor that is made without naming one fails."""
    model = request.getfixturevalue(f"{name}_run").model
    data = request.getfixturevalue(f"{name}_data")
    with torch.device("meta"):
        problem = Problem.of(model, data, "total", SEARCH[data.space.material], count=2)
        for method in chosen_methods(None):
            problem.earlier[method] = METHODS[method].explain(problem)
            assert problem.earlier[method].values.device == model.device
