"""A study file as YAML."""

from typing import Any

import yaml

from explainers.common.errors import InputError, validated
from explainers.common.yamlfile import parse_yaml
from surveys.studyfile.schema import StudyFile


def parse(text: str) -> StudyFile:
    fields = parse_yaml(text)
    if not isinstance(fields, dict):
        raise InputError("A study file holds fields: slug, title, variants and blocks.")
    return validated(StudyFile, fields)


class Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        unusual = any(mark in text for mark in "\x85\u2028\u2029")  # YAML folds these like newlines
        return self.represent_scalar(
            "tag:yaml.org,2002:str", text, '"' if unusual else "|" if "\n" in text else None
        )


Dumper.add_representer(str, Dumper.represent_text)


def dump(spec: StudyFile, defaults: bool = False) -> str:
    fields = spec.model_dump(mode="json", exclude_unset=not defaults)
    return yaml.dump(fields, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=100)
