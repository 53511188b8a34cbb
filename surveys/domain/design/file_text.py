"""A study file's YAML, for the web process. A large file takes seconds, so a worker does that."""

import json

from surveys.domain.jobs import fetching, kinds
from surveys.studyfile import text
from surveys.studyfile.schema import StudyFile

SMALL = 32_000  # characters


def parse(content: str) -> StudyFile:
    if len(content) <= SMALL:
        return text.parse(content)
    return StudyFile.stored(fetching.result(kinds.ParseFile(text=content), None).json())


def dump(spec: StudyFile) -> str:
    written = json.dumps(spec.written())
    if len(written) <= SMALL:
        return text.dump(spec)
    return str(fetching.result(kinds.DumpFile(written=written), None).json())
