import csv
import statistics

import numpy as np
import pandas as pd
import pytest

from reference.data_basics import solution


def test_read_table_agrees_with_the_csv_module():
    text = 'town,id,sales\n"Newport, Gwent",z,4.5\nAyr,b,\n'
    df = solution.read_table(text, "id")
    rows = list(csv.DictReader(text.splitlines()))
    assert list(df.columns) == ["town", "sales"]
    assert df["town"].to_dict() == {row["id"]: row["town"] for row in rows}
    np.testing.assert_equal(df["sales"].to_numpy(), [float(row["sales"] or "nan") for row in rows])


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (pd.to_datetime(["2024-01-01", "2024-01-02"]), "time"),
        (["2024-01-01", "2024-01-02", "2024-01-03"], "categorical"),
        ([4, 9, None], "binary"),
        (["y", "n", "y"], "binary"),
        ([4, 4, None], "quantitative"),
        ([1, 2, 3], "quantitative"),
    ],
)
def test_column_kinds_agree_with_a_table(values, kind):
    assert solution.column_kinds(pd.DataFrame({"c": values})) == {"c": kind}


@pytest.mark.parametrize("length", [1, 3, 5, 12])
def test_r_matrix_agrees_with_the_formula_for_column_major_order(length):
    expected = [[(row + 3 * column) % length for column in range(4)] for row in range(3)]
    assert solution.r_matrix(np.arange(length), 3, 4).tolist() == expected


@pytest.mark.parametrize(
    ("positions", "expected"), [([4, 1, 1], [8, 5, 5]), ([-1], [6, 7, 8]), ([-4, -2, -2], [5, 7])]
)
def test_r_index_agrees_with_a_table(positions, expected):
    assert solution.r_index(np.array([5, 6, 7, 8]), np.array(positions)).tolist() == expected


def test_r_index_refuses_mixed_signs():
    with pytest.raises(ValueError, match="mixed"):
        solution.r_index(np.arange(4), np.array([1, -2]))


def test_group_summary_agrees_with_the_statistics_module():
    df = pd.DataFrame({"g": list("babbab"), "v": [3, 1, None, 8, 6, 4]})
    expected = [[len(v), statistics.mean(v), statistics.stdev(v)] for v in ([1, 6], [3, 8, 4])]
    summary = solution.group_summary(df, "g", "v")
    assert list(summary.index) == ["a", "b"]
    np.testing.assert_allclose(summary[["count", "mean", "sd"]], expected)


@pytest.mark.parametrize(("step", "regular"), [("7D", True), ("90min", True), ("MS", False), ("B", False)])
def test_weeks_are_regular_but_months_and_working_days_are_not(step, regular):
    times = pd.Series(pd.date_range("2024-01-01", periods=9, freq=step)).sample(frac=1, random_state=0)
    assert solution.is_regular(times) == regular
