import math
import statistics

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import normalize

from reference.arrays_and_frames import solution

TABLE = np.random.default_rng(0).uniform(1, 9, (5, 3))
STAFF = pd.DataFrame({"team": list("babca"), "age": [30, 20, 41, 55, 29]}, index=[7, 3, 9, 1, 4])


def test_column_ranges_agree_with_plain_python():
    expected = [max(column) - min(column) for column in zip(*TABLE.tolist(), strict=True)]
    np.testing.assert_allclose(solution.column_ranges(TABLE), expected)


@pytest.mark.parametrize("rows", [1, 3, 5])
def test_row_shares_agree_with_scikit_learn(rows):
    np.testing.assert_allclose(solution.row_shares(TABLE[:rows]), normalize(TABLE[:rows], norm="l1"))


def test_mark_missing_agrees_with_pandas():
    readings = np.array([[-9.0, 2.0, -10.0], [0.0, -9.0, 9.0]])
    expected = pd.DataFrame(readings).replace(-9.0, np.nan).to_numpy()
    np.testing.assert_equal(solution.mark_missing(readings, -9.0), expected)


@pytest.mark.parametrize(("low", "high", "labels"), [(29, 41, [7, 9, 4]), (55, 55, [1]), (31, 40, [])])
def test_rows_between_agrees_with_a_hand_table(low, high, labels):
    pd.testing.assert_frame_equal(solution.rows_between(STAFF, "age", low, high), STAFF.loc[labels])


def test_gaps_from_group_mean_agree_with_the_statistics_module():
    rows = list(STAFF.itertuples())
    expected = [
        (row.Index, row.age - statistics.mean(other.age for other in rows if other.team == row.team))
        for row in rows
    ]
    assert list(solution.gaps_from_group_mean(STAFF, "team", "age").items()) == expected


def test_basket_costs_agree_with_adding_up_each_bill():
    baskets = np.array([[1, 0, 2], [3, 4, 5]])
    expected = [[math.fsum(basket * shop) for shop in TABLE] for basket in baskets]
    np.testing.assert_allclose(solution.basket_costs(baskets, TABLE), expected)
