"""Datasets, models, uncertainty and explanations. The result of it all is a bundle."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from explainers.common.errors import InputError
    from explainers.external.explanations import Explanations
    from explainers.external.writing import write_bundle
    from explainers.items.importing import write_table
    from explainers.models.own import mc_dropout
    from explainers.training.explaining import explain, read_data, training_tensors
    from explainers.training.run import load

# Loaded on first use: the web process imports this package's light modules, and must not get torch.
MODULE_OF = {
    "Explanations": "external.explanations",
    "InputError": "common.errors",
    "explain": "training.explaining",
    "load": "training.run",
    "mc_dropout": "models.own",
    "read_data": "training.explaining",
    "training_tensors": "training.explaining",
    "write_bundle": "external.writing",
    "write_table": "items.importing",
}
__all__ = [
    "Explanations",
    "InputError",
    "explain",
    "load",
    "mc_dropout",
    "read_data",
    "training_tensors",
    "write_bundle",
    "write_table",
]


def __getattr__(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{MODULE_OF[name]}")
    return getattr(module, name)
