from django.core.handlers.wsgi import WSGIHandler

from studyplatform.chores import repeat
from studyplatform.home import load_django
from surveys import disk, domain

load_django()
application = WSGIHandler()
repeat([domain.scrubbing.scrub, disk.sweep], seconds=5)
