"""Makes every researcher's form safe to send twice.

Django masks the CSRF token anew for each page, so the token and the entries together name one
sending of one form. The first to arrive takes out a receipt. A repeat gets the first one's reply,
or a page that waits for it, and never reaches the view.

A reply may show a secret or set a cookie. It is encrypted with the form and the session's cookie,
which are not stored with it.
"""

import json
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.template.loader import render_to_string
from django.utils import timezone

from surveys.middleware import Handler, is_api
from surveys.models import Receipt
from surveys.tokens import cipher, digest

WAITING = "sent-form"  # the parameter and the cookie of the page that waits
LONGEST_WORK = timedelta(minutes=10)
DOUBLE_CLICK = timedelta(seconds=5)


@dataclass(frozen=True)
class Sending:
    form: str  # a digest of all that was sent
    session: str

    @property
    def key(self) -> str:
        return digest(f"receipt {self.form} {self.session}")

    def seal(self, response: HttpResponse) -> str:
        reply = {
            "content": response.text,
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in response.cookies.values()],
        }
        return cipher(self.form + self.session).encrypt(json.dumps(reply).encode()).decode()

    def unseal(self, sealed: str) -> HttpResponse:
        reply = json.loads(cipher(self.form + self.session).decrypt(sealed))
        location = reply["headers"].get("Location")
        response = HttpResponseRedirect(location) if location else HttpResponse(reply["content"])
        response.status_code = reply["status"]
        for name, value in reply["headers"].items():
            response.headers[name] = value
        for cookie in reply["cookies"]:
            response.cookies.load(cookie)
        return response


def repeatable(request: HttpRequest) -> None:
    """For a form that people send again on purpose: only a double click is held back."""
    request.META["repeatable"] = True


def once_only(next_handler: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponse:
        session = request.COOKIES.get(settings.SESSION_COOKIE_NAME, "")
        if is_waiting(request):
            return earlier_reply(request, Sending(request.GET[WAITING], session))
        if not is_form(request):
            return next_handler(request)
        sending = Sending(form_digest(request), session)
        if not take_receipt(sending):
            return earlier_reply(request, sending)
        response = next_handler(request)
        keep_reply(request, sending, response)
        return response

    return handle


def is_waiting(request: HttpRequest) -> bool:
    """The cookie goes with the reply, so that the address is an ordinary one from then on."""
    return request.method == "GET" and WAITING in request.GET and WAITING in request.COOKIES


def is_form(request: HttpRequest) -> bool:
    if request.method != "POST" or is_api(request):
        return False
    return len(request.POST.get("csrfmiddlewaretoken", "")) == CSRF_TOKEN_LENGTH


def form_digest(request: HttpRequest) -> str:
    files = [(field, file.name, file.size) for field, file in request.FILES.items()]  # type: ignore[union-attr]
    return digest(json.dumps([request.get_full_path(), sorted(request.POST.lists()), files]))


def take_receipt(sending: Sending) -> bool:
    """Whether this is the first. A receipt lasts as long as a session can."""
    now = timezone.now()
    Receipt.objects.filter(expires_at__lt=now).delete()
    expiry = now + timedelta(seconds=settings.SESSION_COOKIE_AGE)
    _, is_first = Receipt.objects.get_or_create(key=sending.key, defaults={"expires_at": expiry})
    return is_first


def keep_reply(request: HttpRequest, sending: Sending, response: HttpResponse) -> None:
    """A form that failed may be sent again, once a double click has had its answer."""
    receipt = Receipt.objects.filter(key=sending.key)
    if response.streaming:
        receipt.delete()
    elif response.status_code >= 400 or "repeatable" in request.META:
        receipt.update(reply=sending.seal(response), expires_at=timezone.now() + DOUBLE_CLICK)
    else:
        receipt.update(reply=sending.seal(response))


def earlier_reply(request: HttpRequest, sending: Sending) -> HttpResponse:
    """The browser does the waiting, so that no thread that participants need is held up."""
    receipt = Receipt.objects.filter(key=sending.key).first()
    if receipt and receipt.reply:
        response = sending.unseal(receipt.reply)
    elif receipt and timezone.now() - receipt.received_at < LONGEST_WORK:
        return waiting_page(request, sending)
    else:
        response = HttpResponse(render_to_string("sent.html"), status=409)
    response.delete_cookie(WAITING, request.path)
    return response


def waiting_page(request: HttpRequest, sending: Sending) -> HttpResponse:
    query = request.GET.copy()
    query[WAITING] = sending.form
    page = render_to_string("sent.html", {"waiting": True})
    response = HttpResponse(page, status=202, headers={"Refresh": f"1; url=?{query.urlencode()}"})
    response.set_cookie(WAITING, "1", LONGEST_WORK, path=request.path, httponly=True)
    return response
