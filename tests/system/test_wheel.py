"""The built package works away from the repository."""

import subprocess
import sys
import zipfile

from benchmarks.servers import Installation
from tests.support import ROOT

USE_THE_PACKAGE = """
import django.test
import explainers
from studyplatform import home

assert "site" in home.SHIPPED.parts
assert (home.SHIPPED / "examples/mnist.yaml").exists()
home.prepare()
from studyplatform import examples
from surveys.domain.accounts.members import named_project

opened = examples.open_example(named_project("Examples"), "reviews.yaml", "")
assert "is open" in opened, opened
client = django.test.Client(headers={"host": "localhost"})
assert client.get("/login/").status_code == 200
assert client.get("/static/base.css").status_code == 200
print(len(explainers.read_data("mnist479").test))
"""


def test_the_wheel_holds_templates_examples_and_data(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    done = subprocess.run(
        [sys.executable, "-c", USE_THE_PACKAGE],
        cwd=tmp_path / "site",
        env=Installation(tmp_path / "home").env,
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == "3019", done.stderr
