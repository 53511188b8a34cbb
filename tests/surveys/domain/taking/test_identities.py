import hashlib

import pytest
from django.core.files.storage import default_storage
from django.test import Client

from surveys.domain.taking import identities
from surveys.models import IdentityKey, Participant
from tests.support import Visitor, cli


def test_an_erased_id_is_recognised_but_cannot_be_confirmed_from_the_database(writer):
    writer.withdraw()
    stored = str(Participant.objects.values().get())
    for text in [writer.panel_id, f"panel {writer.panel_id}"]:
        assert hashlib.sha256(text.encode()).hexdigest() not in stored
    assert Visitor(writer.link).status == 403


@pytest.mark.django_db(transaction=True)
def test_a_lost_key_admits_nobody_until_it_is_given_up(writer):
    assert "in order" in cli("forget-ids", fails=True).stderr
    default_storage.delete(IdentityKey.objects.get().file)
    identities.kept_key.cache_clear()  # as after a restart
    assert Visitor(writer.link).status == 503
    assert Client().get("/health/").json()["identity_key"] == "missing"
    cli("forget-ids")
    assert Visitor("/s/pilot/?id=new").agree().status == 200
    assert Client().get("/health/").status_code == 200
