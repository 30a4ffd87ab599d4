import numpy as np
import pandas as pd
import pytest

from grader import close_to


def labels(rng, n):
    """An index that is neither 0, 1, 2 and so on, nor sorted."""
    return np.roll(10 + np.sort(rng.choice(5 * n, n, replace=False)), 1)


def survey(rng):
    """pay and debt have gaps, in the same row and in different ones. One observed pay is 0."""
    n = rng.size(7, 30)
    df = pd.DataFrame(
        rng.normal(40, 9, (n, 4)), index=labels(rng, n), columns=["pay", "age", "debt", "hours"]
    )
    rows = rng.permutation(df.index)
    df.loc[rows[:2], "pay"] = df.loc[rows[1:3], "debt"] = np.nan
    df.loc[rows[3], "pay"] = 0
    return df


def with_gaps(rng, n, gaps):
    """Columns of numbers and of text, with these numbers of gaps."""
    df = pd.DataFrame(
        {"pay": rng.normal(40, 9, n), "town": rng.choice(["Ayr", "Ely"], n), "age": rng.normal(40, 9, n)}
    )
    return df.mask(np.column_stack([rng.permutation(n) < count for count in gaps]))


def series_with_gaps(rng, values):
    """The values keep their order. Gaps outnumber any one of them."""
    s = pd.Series(values, index=2 * np.arange(len(values))).reindex(range(2 * len(values)))
    return s.set_axis(labels(rng, len(s)))


def few_observed(rng):
    """Four rows leave two predictors one degree of freedom, so a wrong divisor shows. Also gives the SD."""
    gaps, half_sd = rng.size(3, 24), rng.uniform(2, 5)
    X = np.vstack([[[1, 1], [1, 5], [5, 1], [5, 5]], rng.uniform(0, 6, (gaps, 2))])
    y = rng.integers(20, 60) + X @ [2, -3] + np.array([1, -1, -1, 1, *[np.nan] * gaps]) * half_sd
    return pd.DataFrame({"age": X[:, 0], "hours": X[:, 1], "pay": y}, index=labels(rng, len(y))), 2 * half_sd


def assert_noise(student, reference, rng, df, predictors, sd):
    arguments, gaps = (df, "pay", predictors), df["pay"].isna().to_numpy()
    filled = np.array(student.impute_regression.repeat(-(-600 // int(gaps.sum())), *arguments, rng), float)
    noise = (filled - reference.impute_regression(*arguments).to_numpy()) / sd
    assert np.abs(noise[:, ~gaps]).max() < 1e-8, "The observed values must stay as they are."
    noise = noise[:, gaps]
    assert np.ptp(noise, axis=1).min() > 1e-8, "Each gap needs a random draw of its own."
    assert np.ptp(noise, axis=0).min() > 1e-8, (
        "Different seeds should give different noise. Draw it from rng."
    )
    # 600 standard normal draws break one of these bounds less than once in a hundred million times.
    assert abs(noise.mean()) < 0.26, "The noise should have mean 0."
    assert 0.67 < np.mean(noise**2) < 1.43, (
        f"The noise has SD {sd * noise.std():.3g}, but should have {sd:.3g}."
    )


def test_missing_report_with_the_default_limit(student, reference, rng):
    """Gives each column's share, and flags those above 5%"""
    n = 20 * rng.size(1, 4) + 10
    df = with_gaps(rng, n, [n // 20, n // 20 + 1, 0])
    assert student.missing_report(df) == close_to(reference.missing_report(df))


def test_missing_report_at_the_limit(student, reference, rng):
    """Does not flag a share that equals the limit"""
    quarter = rng.size(1, 8)
    df = with_gaps(rng, 4 * quarter, [2 * quarter + 1, 2 * quarter, 4 * quarter])
    df["children"] = np.resize([1, np.nan, 0, 2], len(df))  # Above the default limit, but below this one.
    assert student.missing_report(df, 0.5) == close_to(reference.missing_report(df, 0.5))


@pytest.mark.parametrize("cols", [["pay", "age"], ["debt", "pay"]])
def test_complete_cases_on_some_columns(student, reference, rng, cols):
    """Drops the rows with a gap in cols, and keeps the others' labels"""
    df = survey(rng)
    assert student.complete_cases(df, cols) == close_to(reference.complete_cases(df, cols))


@pytest.mark.parametrize("how", ["mean", "median"])
def test_impute_simple_with_numbers(student, reference, rng, how):
    """Fills with the mean or the median of the observed values"""
    s = series_with_gaps(rng, [rng.uniform(80, 99), *rng.uniform(1, 20, 2 * rng.size(1, 9) + 1)])
    assert student.impute_simple(s, how) == close_to(reference.impute_simple(s, how))


@pytest.mark.parametrize("kind", ["tied numbers", "text"])
def test_impute_simple_with_the_mode(student, reference, rng, kind):
    """Fills with the commonest value, and with the smallest on a tie"""
    numbers = rng.integers(1, 50) + np.array([9.0, 4, 9, 1, 4])
    s = series_with_gaps(rng, rng.permutation(["bus", "car", "car", "walk"]) if kind == "text" else numbers)
    assert student.impute_simple(s, "mode") == close_to(reference.impute_simple(s, "mode"))


@pytest.mark.weight(3)
@pytest.mark.parametrize("interact", [(), (True,)])
def test_add_indicators_for_columns_with_gaps(student, reference, rng, interact):
    """Marks the gaps and fills them with 0, and adds products only when asked"""
    df = survey(rng)
    assert student.add_indicators(df, *interact) == close_to(reference.add_indicators(df, *interact))


def test_add_indicators_leaves_df_alone(student, rng):
    """Leaves its argument unchanged"""
    assert not student.add_indicators.changes_arguments(survey(rng), True)


@pytest.mark.weight(4)
@pytest.mark.parametrize("predictors", [["age"], ["hours", "age"]])
def test_impute_regression_without_noise(student, reference, rng, predictors):
    """Fills the gaps from a fit to all the observed rows"""
    arguments = survey(rng), "pay", predictors
    assert student.impute_regression(*arguments) == close_to(reference.impute_regression(*arguments))


@pytest.mark.weight(3)
def test_impute_regression_with_noise(student, reference, rng):
    """Adds independent noise, with the residual SD, to the filled values alone"""
    df, sd = few_observed(rng)
    assert_noise(student, reference, rng, df, ["age", "hours"], sd)
    # Without hours, each residual gains 6 or -6, and there are two degrees of freedom.
    assert_noise(student, reference, rng, df, ["age"], np.sqrt((sd**2 + 4 * 6**2) / 2))


def test_impute_regression_follows_its_seed(student, rng):
    """Takes its randomness from rng"""
    df, seed = few_observed(rng)[0], rng.integers(10**6)
    first, again, other = (
        student.impute_regression(df, "pay", ["age"], np.random.default_rng(seed + step))
        for step in (0, 0, 1)
    )
    assert first == close_to(again), "The same seed must give the same result. Draw only from rng."
    assert first != close_to(other), "Different seeds should give different noise."


@pytest.mark.weight(0.25)
def test_complete_cases_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.complete_cases.changes_arguments(survey(rng), ["pay"])


@pytest.mark.weight(0.25)
def test_impute_simple_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.impute_simple.changes_arguments(survey(rng)["pay"], "mean")


@pytest.mark.weight(0.5)
def test_impute_regression_leaves_its_arguments_alone(student, rng):
    """Leaves its arguments unchanged"""
    assert not student.impute_regression.changes_arguments(survey(rng), "pay", ["age"])
