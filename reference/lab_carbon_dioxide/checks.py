import numpy as np
import pandas as pd
import pytest
from statsmodels.datasets import co2

from grader import at_most, close_to


@pytest.mark.public
@pytest.mark.weight(0)
def test_q1_has_every_month(student):
    "There are 502 months, and none is missing"
    assert student.monthly.count() == len(student.monthly) == 502


def test_q1_monthly(student, reference):
    "Each month has its mean, and the gaps lie on a straight line"
    # A line by days, and one by months, differ in the second decimal.
    assert student.monthly == close_to(reference.monthly, atol=0.05)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q2_labels(plots):
    "Both axes have a label"
    assert any(plot.xlabel and plot.ylabel for plot in plots.student), "Label both axes."


def test_q2_growth(student, reference):
    "Each value is the rise over 12 months"
    assert np.ravel(student.growth) == close_to(np.ravel(reference.growth), atol=0.05)


def test_q2_line(reference, plots):
    "A line shows the growth"
    lines = [mark.y for plot in plots.student for mark in plot.marks if mark.kind == "line"]
    growth = close_to(np.ravel(reference.growth.dropna()), atol=0.05)
    assert any(line[np.isfinite(line)] == growth for line in lines), "Draw growth as a line."


@pytest.mark.public
@pytest.mark.weight(0)
def test_q3_has_two_years(student):
    "The forecast has 24 values"
    assert np.size(student.naive) == 24


def test_q3_naive(student, reference):
    "It repeats 1997, and its error is the mean absolute one"
    assert np.ravel(student.naive) == close_to(reference.naive, atol=1e-3)
    assert student.naive_error == close_to(reference.naive_error, atol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q4_has_two_years(student):
    "The forecast has 24 values"
    assert np.size(student.smoothed) == 24


def test_q4_smoothed(student, reference):
    "It has the trend and the season, and the error is that of your forecast"
    # The starting values and the optimiser move the forecast a little.
    smoothed = np.ravel(student.smoothed)
    assert smoothed == close_to(np.ravel(reference.smoothed), atol=0.6)
    assert student.smoothed_error == close_to(abs(reference.valid - smoothed).mean(), atol=1e-3)


@pytest.mark.public
@pytest.mark.weight(0)
def test_q5_is_never_negative(student):
    "There are 36 sums, and none is below 0"
    assert np.size(student.cusum) == 36
    assert np.min(student.cusum) >= 0


def test_q5_sums(student, reference):
    "The sums follow the rule"
    assert np.ravel(student.cusum) == close_to(np.ravel(reference.cusum), atol=0.01)


def test_q5_alarm(student, reference):
    "The alarm is in the first month that reaches 3"
    month = pd.to_datetime(str(student.alarm), errors="coerce")
    assert str(month)[:7] == str(reference.alarm)[:7]


@pytest.mark.public
@pytest.mark.weight(0)
def test_q6_is_written(predictions):
    "forecast.csv has 24 values in ppm"
    months = pd.Series(0.0, pd.date_range("2000-01", periods=24, freq="MS"))
    assert predictions("forecast.csv", months).min() > 300


def test_q6_error(predictions, credit):
    "The forecast is close to what was measured"
    measured = co2.load_pandas().data["co2"].loc["2000":].resample("MS").mean()
    credit(at_most(abs(predictions("forecast.csv", measured) - measured).mean(), {2: 0.5, 0.75: 1}))
