"""A survey page needs no session, login or CSRF cookie: its secret address is its proof."""

from django.http import HttpRequest, HttpResponse

from surveys.middleware import SURVEY_PAGE, Handler
from surveys.views.participant.taking import page


def participant_shortcut(next_handler: Handler) -> Handler:
    """Middleware that skips all the rest."""

    def handle(request: HttpRequest) -> HttpResponse:
        match = SURVEY_PAGE.fullmatch(request.path_info)
        return page(request, match[1]) if match else next_handler(request)

    return handle
