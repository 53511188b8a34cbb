from django.core.handlers.wsgi import WSGIHandler

from studyplatform.home import load_django

load_django()
application = WSGIHandler()
