import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from explainers.common.cells import read_numbers


@given(
    numbers=st.lists(st.decimals(-(10**9), 10**9, places=2), min_size=1, max_size=20),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_numbers_survive_any_grouping(numbers, marks):
    respelling = str.maketrans(",.", marks)
    cells = pd.Series([f"{number:,.2f}".translate(respelling) for number in numbers], dtype="str")
    read = read_numbers(cells, None).require().astype(float)
    assert read.tolist() == [float(number) for number in numbers]
