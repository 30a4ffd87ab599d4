import numpy as np
import pandas as pd
import pytest

from grader import close_to


def shops(rng):
    """A table whose ids are not in order, and not in the first column."""
    n = rng.size(3, 20)
    return pd.DataFrame(
        {
            "town": rng.choice(["Ayr", "Bath", "Ely"], n),
            "shop": np.roll(np.sort(rng.choice(np.arange(100, 999), n, replace=False)), 1),
            "sales": rng.normal(50, 10, n).round(1),
        }
    )


def mixed(rng, values, n):
    """n values in random order, among which each of these appears."""
    return [values[place % len(values)] for place in rng.permutation(n)]


def start_date(rng):
    return pd.Timestamp("2020-01-01") + pd.Timedelta(days=int(rng.integers(1500)))


def timestamps(rng, gaps, unit):
    return pd.Series(start_date(rng) + pd.to_timedelta(np.cumsum([0, *gaps]), unit))


def assert_regularity(student, regular, irregular):
    assert student.is_regular(regular) == close_to(True), "Once sorted, these times are equally spaced."
    assert student.is_regular(irregular) == close_to(False), "One of the gaps differs from the others."


def test_read_table_with_ids_in_the_middle(student, rng):
    """Indexes the rows by the named column"""
    df = shops(rng)
    assert student.read_table(df.to_csv(index=False), "shop") == close_to(df.set_index("shop"))


def test_read_table_with_quotes_and_gaps(student, rng):
    """Reads quoted commas and empty cells"""
    df = shops(rng)
    df["code"] = "S" + df["shop"].astype(str)
    df.loc[0, "town"], df.loc[1, "sales"] = "Newport, Gwent", np.nan
    assert student.read_table(df.to_csv(index=False), "code") == close_to(df.set_index("code"))


def test_column_kinds_of_plain_columns(student, reference, rng):
    """Tells the four kinds apart"""
    n = rng.size(4, 20)
    df = pd.DataFrame(
        {
            "opened": pd.date_range(start_date(rng), periods=n),
            "rent": rng.normal(900, 100, n),
            "staff": mixed(rng, [2, 5, 9], n),
            "town": mixed(rng, ["Ayr", "Bath", "Ely"], n),
            "parking": mixed(rng, ["yes", "no"], n),
            "owned": mixed(rng, [True, False], n),
        }
    )
    assert student.column_kinds(df) == close_to(reference.column_kinds(df))


def test_column_kinds_in_order_of_the_rules(student, reference, rng):
    """Applies the rules in order, and ignores missing values"""
    n, low = rng.size(4, 20), int(rng.integers(2, 50))
    df = pd.DataFrame(
        {
            "audited": mixed(rng, pd.date_range(start_date(rng), periods=2), n),
            "floors": mixed(rng, [low, low + 3], n),
            "lift": mixed(rng, ["yes", "no", None], n),
            "fee": mixed(rng, [low + 0.5, np.nan], n),
            "postcode": mixed(rng, [f"{low}01", f"{low}02", f"{low}07"], n),
        }
    )
    assert student.column_kinds(df) == close_to(reference.column_kinds(df))


@pytest.mark.weight(0.5)
def test_column_kinds_of_narrow_numbers(student, rng):
    """Counts every numeric dtype, not only int64 and float64"""
    staff = rng.choice(np.arange(2, 99), rng.size(3, 20), replace=False)
    df = pd.DataFrame({"staff": staff.astype("int32"), "hours": (7.5 * staff).astype("float32")})
    assert student.column_kinds(df) == close_to(dict.fromkeys(df, "quantitative")), (
        "These columns were passed with the dtypes int32 and float32, which are numeric too."
    )


@pytest.mark.parametrize("fit", ["exact", "whole rounds", "part of a round"])
def test_r_matrix_fills_by_column(student, reference, rng, fit):
    """Fills down the columns, and recycles short input"""
    nrow = rng.size(2, 5)
    ncol = nrow + int(rng.integers(1, 3))
    length = {"exact": nrow * ncol, "whole rounds": ncol, "part of a round": nrow * ncol - 1}[fit]
    values = rng.choice(np.arange(1, 99), length, replace=False) / 2
    assert student.r_matrix(values, nrow, ncol) == close_to(reference.r_matrix(values, nrow, ncol))


@pytest.mark.weight(2)
@pytest.mark.parametrize("sign", [1, -1])
def test_r_index_takes_or_leaves_out(student, reference, rng, sign):
    """Takes positive positions in the order given, and leaves out negative ones"""
    v = rng.choice(np.arange(10, 99), rng.size(6, 20), replace=False)
    inner = rng.integers(3, len(v) - 1)
    for positions in (sign * np.array([inner, 1, inner]), sign * np.array([len(v), 2])):
        assert student.r_index(v, positions) == close_to(reference.r_index(v, positions))


@pytest.mark.weight(0.5)
def test_r_index_with_equal_elements(student, rng):
    """Leaves out a position, not every element with its value"""
    distinct = rng.choice(np.arange(10, 99), rng.size(3, 20), replace=False)
    assert student.r_index(np.append(distinct[1], distinct), np.array([-1])) == close_to(distinct)


@pytest.mark.weight(0.5)
def test_r_index_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    v = rng.integers(10, 99, rng.size(4, 20))
    for sign in (1, -1):
        positions = sign * np.array([rng.integers(2, len(v)), 1])
        assert not student.r_index.changes_arguments(v, positions), "On an array, -= and *= work in place."


def test_r_index_with_mixed_signs(student, rng):
    """Raises ValueError for a mixture of signs"""
    v = rng.integers(10, 99, rng.size(4, 20))
    for positions in ([1, -rng.integers(2, len(v))], [-1, rng.integers(2, len(v))]):
        with pytest.raises(ValueError):
            student.r_index(v, np.array(positions))


@pytest.mark.parametrize("gaps", [False, True])
def test_group_summary_of_each_group(student, reference, rng, gaps):
    """Gives each group's count, mean and SD, with and without missing values"""
    groups = ["west", "west", "east", *mixed(rng, ["east", "west"], rng.size(4, 30))]
    by, col = ("region", "sales") if gaps else ("depot", "weight")
    df = pd.DataFrame(
        {by: groups, "cost": rng.normal(9, 2, len(groups)), col: rng.normal(50, 10, len(groups))}
    )
    if gaps:
        df.loc[0, col] = df.loc[1, "cost"] = np.nan
        df.loc[len(df)] = ["north", 8.0, rng.normal(50, 10)]
    assert student.group_summary(df, by, col) == close_to(reference.group_summary(df, by, col))


def test_is_regular_looks_at_every_gap(student, rng):
    """Notices one odd gap, wherever it is"""
    gaps = np.full(rng.size(4, 20), rng.integers(2, 15))
    for place in (0, len(gaps) // 2, len(gaps) - 1):
        uneven = gaps + (np.arange(len(gaps)) == place)
        assert_regularity(student, timestamps(rng, gaps, "D"), timestamps(rng, uneven, "D"))


def test_is_regular_sorts_first(student, rng):
    """Accepts times in any order"""
    gaps = [int(rng.integers(2, 15))] * rng.size(3, 20)
    pair = timestamps(rng, gaps, "D"), timestamps(rng, [*gaps, 1], "D")
    assert_regularity(student, *(pd.Series(np.roll(times, 2)) for times in pair))


def test_is_regular_within_a_day(student, rng):
    """Measures gaps of minutes, and calls any two times regular"""
    gap = int(rng.integers(5, 50))
    assert_regularity(student, timestamps(rng, [gap], "min"), timestamps(rng, [gap, gap + 1, gap], "min"))


@pytest.mark.weight(0.5)
def test_is_regular_by_elapsed_time(student, rng):
    """Goes by the time elapsed, not by the calendar"""
    start, count = start_date(rng), rng.size(4, 12)
    regular, months = (pd.Series(pd.date_range(start, periods=count, freq=step)) for step in ("30D", "MS"))
    assert_regularity(student, regular, months)
