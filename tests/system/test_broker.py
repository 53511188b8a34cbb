import sqlite3
import subprocess
import sys
from contextlib import closing

from benchmarks.servers import Installation

SEND = """
from studyplatform.home import load_django
load_django()
from studyplatform.celery import app
import sqlite3, sys
def send():
    app.send_task("surveys.tasks.run_job", [1], queue="gpu", retry=False)
send()
with sqlite3.connect(sys.argv[1]) as half_made:
    half_made.execute("DROP TABLE kombu_message")
send()
"""


def test_a_half_made_file_is_completed(tmp_path):
    """Two processes that make the file at once can leave it so."""
    file = tmp_path / "broker.sqlite3"
    subprocess.run([sys.executable, "-c", SEND, file], env=Installation(tmp_path).env, check=True)
    with closing(sqlite3.connect(file)) as broker:
        assert broker.execute("SELECT count(*) FROM kombu_message").fetchone() == (1,)
