import pandas as pd
import pytest
from django.db import IntegrityError, transaction

from surveys.domain.design import simulation
from surveys.models import Study
from tests.support import Visitor, download


def test_simulated_participants_are_marked_everywhere(study, owner):
    page = owner.post("/studies/pilot/act/", {"action": "simulate"}, follow=True).text
    assert "SIMULATED participants" in page
    table = pd.read_csv(download(owner, "long.csv", "pilot-simulated"))
    assert len(table) == 160
    assert table["simulated"].all()
    assert table["participant"].str.startswith("SIM").all()
    assert b"Simulated participants" in download(owner, "groups.svg", "pilot-simulated").read()


def test_simulated_participants_never_share_a_study_with_people(study):
    simulation.simulate(study, 2, "test")
    assert not study.participants.exists()
    assert Visitor("/s/pilot-simulated/").status == 404
    with pytest.raises(IntegrityError), transaction.atomic():
        Study.objects.filter(simulated=True).update(status="open")
