"""A running API keeps to its OpenAPI schema, whatever it is sent."""

import subprocess
import sys

from benchmarks.crowd import STUDY
from benchmarks.servers import Installation
from tests.support import PASSWORD

CONFIGURATION = """
[[operations]]
include-method = "GET"
parameters = {slug = "load-simulated", id = 1, number = 1, project = 1, name = "long.csv"}

[[operations]]
include-method = ["POST", "PUT"]
parameters = {slug = "load", id = 1, number = 1, project = 1, name = "long.csv", studies = 10}
"""
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def test_schemathesis_finds_no_fault(tmp_path, lsat):
    site = Installation(tmp_path / "home")
    site.open_study(STUDY.format(bundle=lsat).replace("questions: 24", "questions: 2"), "load")
    site.run("study", "simulate", "load", "--participants", 6)
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    options = [
        f"--checks={','.join(CHECKS)}",
        "--seed=1",
        "--max-examples=8",
        "--phases=coverage,fuzzing",
        "--request-timeout=180",
        f"--header=Authorization: Bearer {site.account(PASSWORD)}",
    ]
    with site.serve() as server:
        schema = f"{server.url}/api/openapi.json"
        command = [sys.executable, "-m", "schemathesis.cli", "run", schema, *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
    assert "generated" in done.stdout
