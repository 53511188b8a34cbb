"""YAML as recipes and study files use it: small, without aliases, and without surprises."""

from pathlib import Path
from typing import Any

import yaml

from explainers.common.errors import InputError

MOST_BYTES = 2**20


def read_text(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    with path.open("rb") as file:
        return decoded(file.read(MOST_BYTES + 1))


def decoded(data: bytes) -> str:
    if len(data) > MOST_BYTES:
        raise InputError("The file is larger than the limit of 1 MiB.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("The file is not UTF-8 text. Save it as UTF-8.") from error


class Loader(yaml.BaseLoader):
    """Leaves scalars as text for the schema to convert, so that `no` and `1.10` stay as typed."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise InputError("YAML aliases (*name) aren't allowed. Write the value out.")
        return super().compose_node(parent, index)

    def construct_scalar(self, node: Any) -> Any:
        is_quoted = bool(node.style)
        if not is_quoted and node.value in ("", "~", "null"):
            return None
        return node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise InputError(f"Line {key.start_mark.line + 1}: {key.value!r} is given twice.")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(text: str) -> Any:
    try:
        return yaml.load(text, Loader)  # noqa: S506 (BaseLoader builds only text, lists and maps)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(f"Line {line} is not valid YAML: {error.problem}.") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"The file is not valid YAML: {error}") from error
