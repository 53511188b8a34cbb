"""What may be edited once a study has opened."""

import pytest

from explainers import InputError
from tests.support import revise
from tests.surveys.pages import edit


def test_the_plan_is_frozen_when_the_study_opens(study, owner):
    assert "frozen when the study opened" in edit(owner, "part/plan/", fewest_seconds=3).text


def test_a_variant_that_people_have_seen_cannot_change(study, owner):
    assert "people have seen it" in edit(owner, "part/variants.clue/", methods=["placebo"]).text


def test_a_removed_variant_comes_back_only_as_it_was(study):
    revise(study, variants={"labels": [], "near": ["nearest"]})
    with pytest.raises(InputError, match="people have seen it"):
        revise(study, variants={"labels": [], "clue": ["nearest"]})
    revise(study, variants={"labels": [], "clue": ["clue"]})
    assert study.current.number == 3


def test_an_edit_after_opening_is_logged(study, owner):
    edit(owner, "general/", consent="New terms", seed=5)
    assert "Edited the next version: consent, seed" in owner.get("/studies/pilot/log/").text
