"""What people do on Prolific, and what an owner does on a cohort's Prolific page."""

import re

from tests.support import Visitor, client_for, hidden_fields, together

PAGE = "/studies/pilot/recruit/main/prolific/"
DRAFT = {"action": "draft", "reward": "1.15", "description": "Ten minutes"}


def arrive(prolific, name):
    submission = prolific.begin(name)
    visitor = Visitor(f"/s/pilot/?PROLIFIC_PID={name}&SESSION_ID={submission['id']}")
    visitor.submission = submission
    return visitor


def go_back(prolific, visitor):
    prolific.complete(visitor.submission, re.search(r"complete\?cc=(\w+)", visitor.html)[1])
    return visitor


def take_part(prolific, name, wrong=0):
    visitor = arrive(prolific, name).agree().advance(steps=2)
    visitor.advance(right=False, steps=wrong).finish()
    return go_back(prolific, visitor)


def form_with(html, action):
    """The fields of the form that has this button, without its CSRF token."""
    forms = [form for form in html.split("<form") if f'value="{action}"' in form]
    fields = hidden_fields(forms[0]) if forms else {}
    return {name: fields[name] for name in ["seal", "batch"] if name in fields} | {"action": action}


def order(owner, action):
    """Presses a button on the page that offers 0.25 for each right answer."""
    address = f"{PAGE}?rate=0.25"
    return owner.post(address, form_with(owner.get(address).text, action), follow=True).text


def send_twice_at_once(form):
    first = client_for("owner")
    second = client_for("owner")
    together(lambda: first.post(PAGE, form), lambda: second.post(PAGE, form))
