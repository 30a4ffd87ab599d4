"""Files of predictions as people save them."""

import numpy as np
import pandas as pd
import pytest

from grader import at_least, at_most
from grader.judge.matchers import COMPARISONS, Comparisons
from grader.judge.predictions import predictions_of

IDS = pd.Index([12, 10, 11, 15], name="id")


@pytest.fixture
def read(solution_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    COMPARISONS.set(log := Comparisons())

    def read(labels, text=None):
        if text is not None:
            (tmp_path / "p.csv").write_text(text)
        try:
            return predictions_of(solution_of(), "p.csv", labels).tolist()
        except AssertionError:
            return str(log.last)

    return read


@pytest.mark.parametrize("index", [IDS, pd.RangeIndex(4), pd.RangeIndex(1, 5), pd.Index(list("wxyz"))])
@pytest.mark.parametrize("values", [[0, 1, 1, 0], [0.5, -2.25, 1e3, 7.0], ["cat", "dog", "dog", "None"]])
def test_every_usual_way_to_save_them(read, index, values):
    labels = pd.Series(values[::-1], index, name="label")
    table = pd.DataFrame({"Id": index, "guess": values})
    shuffled = table.iloc[[2, 0, 3, 1]]
    for saved in (table, shuffled, shuffled.reset_index(drop=True), shuffled[["guess", "Id"]]):
        for has_index in (True, False):
            assert read(labels, saved.to_csv(index=has_index)) == values, saved.to_csv(index=has_index)
    for saved in (pd.Series(values), pd.Series(values, name="y"), pd.Series(values, index).iloc[::-1]):
        for has_header in (True, False):
            assert read(labels, saved.to_csv(header=has_header)) == values, saved.to_csv(header=has_header)
    for has_header in (True, False):
        assert read(labels, pd.Series(values).to_csv(index=False, header=has_header)) == values
    assert read(labels, shuffled.to_csv(index=False, sep=";", decimal=",")) == values


def test_dates_are_ids_however_they_are_written(read):
    labels = pd.Series(0.0, pd.date_range("2000-01", periods=3, freq="MS"))
    forecast = pd.Series([1.5, 2.5, 3.5], labels.index).iloc[::-1]
    for text in (
        forecast.to_csv(),
        forecast.to_period("M").to_csv(),
        forecast.to_csv(date_format="%Y-%m-%dT%H:%M:%S"),
    ):
        assert read(labels, text) == [1.5, 2.5, 3.5]
    assert "are not those" in read(labels, forecast.shift(1, freq="D").to_csv())


def test_numpys_files_and_truth_values(read):
    labels = pd.Series([1, 1, 1, 1], IDS)
    np.savetxt("p.csv", [[15, 1], [12, 0], [10, 1], [11, 0]], delimiter=",", header="id,y")
    assert read(labels) == [0, 1, 0, 1]
    assert read(labels, "True\nFalse\nTRUE\nfalse\n") == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "too few"),
        ("y\n1\n0\n1\n", "too few"),
        ("1\n0\n1\n1\n0\n", "too many"),
        ("id,y\n12,1\n10,1\n11,1\n11,1\n", "ids"),
        ("12,1\n10,1\n11,1\n99,1\n", "are not those"),
        ("id,y\n1,1\n2,1\n3,1\n4,1\n", "ids"),
        ("id,a,b\n12,1,0\n10,1,0\n11,1,0\n15,1,0\n", "not clear"),
        ("id,y\n12,1\n10,\n11,1\n15,1\n", "Line 3"),
        ("id,y\n12,\n10,\n11,\n15,\n", "missing"),
        ("id\n12\n10\n11\n15\n", "missing"),
        ("y\n1\nyes\n0\n1\n", "not a number"),
        ("y\n1\ninf\n0\n1\n", "not a number"),
        ('y\n"1,234"\n1\n1\n1\n', "decimals or thousands"),
        ("\0\1\2", "cannot be read"),
    ],
)
def test_a_doubtful_file_gets_a_message(read, text, words):
    assert words in read(pd.Series([1, 0, 1, 0], IDS), text)


def test_a_models_predictions_are_never_broadcast():
    assert predictions_of(None, np.ones((3, 1)), [1, 2, 3]).shape == (3,)
    for wrong in (1.0, [1.0], np.ones((3, 2)), [1, np.nan, 2], ["a", "b", "c"], None):
        with pytest.raises(AssertionError):
            predictions_of(None, wrong, [1, 2, 3])


def test_thresholds():
    table = {0.9: 1, 0.8: 0.5}
    assert [at_least(score, table) for score in (0.8, 0.89, 0.3 * 3, 1)] == [0.5, 0.5, 1, 1]
    assert [at_most(error, {10: 1, 12: 0.5}) for error in (0, 10, 11)] == [1, 1, 0.5]
    for score in (0.79, np.nan):
        with pytest.raises(AssertionError):
            at_least(score, table)
