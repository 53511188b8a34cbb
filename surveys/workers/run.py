"""What a handler works with."""

import io
import json
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from django.template.loader import render_to_string

from explainers.common.progress import Progress
from surveys.models import Job, Study


@dataclass(frozen=True)
class Run:
    job: Job
    file: IO[bytes]  # for a reading's result
    progress: Progress

    @cached_property
    def study(self) -> Study:
        return Study.objects.get(jobs=self.job)

    def write_json(self, data: object) -> None:
        text = io.TextIOWrapper(self.file, "utf-8")
        json.dump(data, text, allow_nan=False)
        text.detach()

    def write_html(self, template: str, context: dict[str, object]) -> None:
        """The part of a page that is heavy to make. The web process puts the rest around it."""
        self.file.write(render_to_string(template, context).encode())
