from django.core import signals
from django.core.cache import close_caches
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections, reset_queries

from studyplatform.chores import repeat
from studyplatform.home import load_django
from surveys import disk, domain

load_django()
application = WSGIHandler()
repeat([domain.scrubbing.scrub, disk.sweep], seconds=5)

# These take a tenth of a participant's request, and have nothing to do: we use no cache and log no
# queries, and connections are still checked when a request starts.
signals.request_started.disconnect(reset_queries)
signals.request_finished.disconnect(close_caches)
signals.request_finished.disconnect(close_old_connections)
