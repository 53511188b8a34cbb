import math

import pandas as pd
import pytest

from analysis.formats import NOTHING, amount


@pytest.mark.parametrize("missing", [None, math.nan, pd.NA])
def test_a_missing_amount_is_a_dash(missing):
    assert amount(missing) == NOTHING
