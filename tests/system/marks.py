import shutil

import pytest

from benchmarks.servers import postgres_programs

needs_servers = pytest.mark.skipif(
    not (postgres_programs() and shutil.which("redis-server")),
    reason="PostgreSQL or Redis is not installed",
)
