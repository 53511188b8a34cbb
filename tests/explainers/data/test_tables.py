import pandas as pd
import pytest

from explainers import InputError
from tests.explainers.samples import houses, read_csv_text

HOUSES = houses()
REFUSED = {
    "'area' holds numbers, but line 9 has 'big'": HOUSES.assign(
        area=HOUSES["area"].astype(str).mask(HOUSES.index == 7, "big")
    ),
    "'price' can't be the target": HOUSES.assign(price=1),
    "it holds dates": HOUSES.assign(price=pd.date_range("2024-01-01", periods=150)),
    "no column 'price'": HOUSES.rename(columns={"price": "cost"}),
    "needs 50 or more": HOUSES.head(20),
    "No column is left": HOUSES[["price"]].assign(same=1),
    "'town' has both": HOUSES.assign(town=["AA", "Aa", "aa"] * 50),
    "More than one column is called 'a'": HOUSES.set_axis(["a", "a", "b", "price"], axis=1),
    "'town' has 600 categories": pd.concat([HOUSES] * 8).assign(
        town=[f"t{row % 600}" for row in range(1200)]
    ),
    "decimals or thousands": HOUSES[["town"]].assign(
        price=[f"{1 + row % 9},{100 + row}" for row in range(150)]
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, message):
    with pytest.raises(InputError, match=message):
        read_csv_text(tmp_path, REFUSED[message].to_csv(index=False))


def test_an_id_and_a_constant_are_left_out(tmp_path):
    data = read_csv_text(tmp_path, HOUSES.assign(id=range(150), same="x").to_csv(index=False))
    assert data.space.columns == ["area", "town", "rooms"]
