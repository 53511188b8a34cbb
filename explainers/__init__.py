"""Datasets, models, uncertainty and explanations. The result of it all is a bundle."""

import importlib
from typing import Any

# Loaded on first use: the web process imports this package for the bundle reader, without torch.
PUBLIC = {
    "InputError": "common.errors",
    "load": "training.run",
    "explain": "training.run",
    "read_data": "training.run",
    "training_tensors": "training.run",
    "mc_dropout": "models.own",
    "write_bundle": "bundle.external",
    "Explanations": "bundle.external",
}
__all__ = list(PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in PUBLIC:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{PUBLIC[name]}"), name)
