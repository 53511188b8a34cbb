"""Designs that can't be run, and changes that would pool different things."""

import pytest

from explainers import InputError
from surveys.domain.taking.survey import spec_of as stored_spec
from surveys.studyfile.text import dump, parse
from tests.support import BLOCK, make_study, revise, spec_of
from tests.surveys.designs.samples import AFTER, BEFORE, EASE, MIXED, RATING


def levels(count):
    return {f"l{number}": [] for number in range(count)}


def block_with(fields):
    return {"blocks": [BLOCK | fields]}


REFUSED = {
    "not both": {"factors": MIXED["factors"]},
    "they make 64 variants": {"variants": {}, "factors": {"a": levels(8), "b": levels(8)}},
    "more than 50 characters": {
        "variants": {},
        "factors": {name: {name * 30: []} for name in "ab"},
    },
    "no factor 'speed'": MIXED | {"within": ["speed"]},
    "rename that level": {"variants": {"all": [], "b": []}, "within": True},
    "would get 13 variants": {"variants": levels(13), "within": True},
    "needs at least 5": {"variants": levels(5), "within": True},
    "no block is shown in each level": {"within": True, "blocks": [RATING]},
    "stands between": {"within": True, "blocks": [BLOCK, RATING, BLOCK]},
    "shown only once": {"within": True, "blocks": [BLOCK, RATING | {"only": ["clue"]}]},
    "combined with `within`": {"within": True, "blocks": [BEFORE, AFTER]},
    "no variant or level 'glue'": block_with({"only": ["glue"]}),
    "leaves no block for 'labels'": block_with({"only": ["clue"]}),
    "'questions' can't differ": block_with({"for": {"clue": {"questions": 2}}}),
    "wording: nxt: no such field": block_with({"for": {"clue": {"wording": {"nxt": "On"}}}}),
    "two values": MIXED | block_with({"for": {"clue": {"title": "A"}, "slow": {"title": "B"}}}),
    "less than the study's": {"abandon_minutes": 1} | block_with({"least_seconds": 60}),
    "a column 'seconds' already": block_with({"ask": [EASE | {"name": "seconds"}]}),
    "checks or screens": block_with({"ask": [EASE | {"options": ["a", "b"], "correct": ["a"]}]}),
    "for only some variants": block_with(
        {"ask": [EASE], "for": {"clue": {"ask": [EASE | {"type": "text"}]}}}
    ),
    "no earlier block": {"blocks": [AFTER, BEFORE]},
    "decides its 'questions'": {"blocks": [BEFORE, AFTER | {"questions": 9}]},
    "no items of its own": {"blocks": [BEFORE, AFTER | {"avoid": [1]}]},
    "`matched` needs `repeats`": block_with({"matched": True}),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_design_that_cannot_be_run_is_refused_by_name(message):
    with pytest.raises(InputError, match=message):
        spec_of(**REFUSED[message])


def test_what_people_have_seen_keeps_its_meaning(project):
    block = BLOCK | {"for": {"slow": {"least_seconds": 2}}}
    study = make_study(project, blocks=[block], **MIXED)
    opened = stored_spec(study.current_id)
    assert list(opened.shown) == ["labels/slow", "labels/free", "clue/slow", "clue/free"]
    assert parse(dump(opened, defaults=True)).shown == opened.shown

    shown = MIXED["factors"]["shown"]
    pace = MIXED["factors"]["pace"]
    changes = {
        "within: it was frozen": {"within": True},
        "their names were frozen": {"factors": {"shown": shown, "tempo": pace}},
        "gets all of these": {"factors": {"shown": shown | {"more": []}, "pace": pace}},
        "pace.slow: people have": {"factors": {"shown": shown, "pace": pace | {"slow": ["clue"]}}},
        "other `only` or `for`": {"blocks": [BLOCK]},
        "`each_level`": {"blocks": [block | {"explained": False, "each_level": True}]},
        "would change what sets apart": {"blocks": [block, RATING | {"only": ["slow"]}]},
        "so it stays": {"blocks": [RATING | {"each_level": True}]},
    }
    for message, fields in changes.items():
        with pytest.raises(InputError, match=message):
            revise(study, **fields)


def test_a_new_variant_may_have_blocks_of_its_own(study):
    variants = {"labels": [], "clue": ["clue"], "rushed": []}
    revise(study, variants=variants, blocks=[BLOCK, RATING | {"only": ["rushed"]}])
    assert study.current.number == 2
