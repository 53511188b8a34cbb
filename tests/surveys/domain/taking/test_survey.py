from collections import Counter
from itertools import pairwise

import pytest

from surveys.domain.taking.survey import Survey
from tests.support import BLOCK, spec_of
from tests.surveys.samples import AGE

pytestmark = pytest.mark.parametrize("count", range(1, 7))


def orders_of(count):
    """Of a questionnaire and then this many blocks, counterbalanced."""
    return Survey(spec_of(counterbalance=True, blocks=[AGE] + [BLOCK] * count), []).orders


def test_every_order_has_every_block_and_the_questionnaire_in_its_place(count):
    for order in orders_of(count):
        assert order[0] == 0
        assert sorted(order) == list(range(count + 1))


def test_each_block_is_equally_often_in_each_place(count):
    places = Counter(pair for order in orders_of(count) for pair in enumerate(order[1:]))
    assert len(places) == count**2
    assert len(set(places.values())) == 1


def test_each_block_follows_each_other_equally_often(count):
    follows = Counter(pair for order in orders_of(count) for pair in pairwise(order[1:]))
    assert len(follows) == count * (count - 1)
    assert len(set(follows.values())) <= 1
