"""A survey page or a picture needs no session, login or CSRF cookie: its address is its proof."""

from django.http import HttpRequest, HttpResponse

from surveys import pictures
from surveys.middleware import SURVEY_PAGE, Handler
from surveys.views.participant.pictures import picture
from surveys.views.participant.taking import page


def participant_shortcut(next_handler: Handler) -> Handler:
    """Middleware that skips all the rest."""

    def handle(request: HttpRequest) -> HttpResponse:
        match = SURVEY_PAGE.fullmatch(request.path_info)
        if match:
            return page(request, match[1])
        if request.path_info.startswith(pictures.PREFIX):
            return picture(request, request.path_info.removeprefix(pictures.PREFIX))
        return next_handler(request)

    return handle
