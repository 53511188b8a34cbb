"""The web process. It never loads pandas, matplotlib or torch: that work is done by jobs."""

import gc
import sys
from importlib import import_module

from django.conf import settings
from django.core import signals
from django.core.cache import close_caches
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, reset_queries

from studyplatform.home import load_django
from studyplatform.lanes import Lanes

# Libraries load these extras if they can. Nothing here uses them, and they take 20 MB.
for extra in ["django.contrib.postgres", "httpx._main", "jinja2", "pygments", "requests"]:
    sys.modules[extra] = None  # type: ignore[assignment]

load_django()

from studyplatform import chores, own_workers  # noqa: E402 (models can't be loaded any sooner)
from surveys import disk  # noqa: E402
from surveys.domain.jobs import recovery, results  # noqa: E402
from surveys.domain.taking import scrubbing  # noqa: E402

sys.setswitchinterval(0.0005)  # a participant waits this long for the interpreter, at each query
application = Lanes(WSGIHandler())
chores.repeat([own_workers.start_if_needed], seconds=0.2)
chores.repeat([scrubbing.scrub, recovery.fail_lost_work, disk.sweep], seconds=5)
chores.repeat([results.clear_up], seconds=30)

# These take a tenth of a participant's request, and have nothing to do: we use no cache and log no
# queries, and the lanes look after the connections.
signals.request_started.disconnect(reset_queries)
signals.request_started.disconnect(close_old_connections)
signals.request_finished.disconnect(close_caches)
signals.request_finished.disconnect(close_old_connections)

import_module(settings.ROOT_URLCONF)  # now, and not in the first participant's request
gc.freeze()  # all that is loaded stays, so no collection needs to look at it again
