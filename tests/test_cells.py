import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dihedra.writers import cells


@given(
    st.lists(st.floats(-9, 9, width=32) | st.just(np.nan), min_size=1)
    | st.lists(st.floats(width=32), min_size=1),
    st.sampled_from([1, 3]),
)
def test_rows_are_what_python_would_format(values, decimals):
    columns = [*cells.keys("M" * len(values)), cells.numbers(np.float32(values), decimals)]
    rounded = np.round(values, decimals)
    expected = "".join(f"{i},M,{value:z.{decimals}f}\n" for i, value in enumerate(rounded, 1))
    assert cells.rows(columns, ",").decode() == expected.replace("nan", "NaN")
