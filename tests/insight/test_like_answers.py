"""Like answers come together, and a mark is suggested only where that can be relied on."""

from fractions import Fraction

import pytest

from grader.insight.like_answers import LikeAnswers, _claims, _likeness
from grader.records import PartResult, Written

TEXTS = {
    "outliers": "The median is robust to outliers",
    "easy": "It is easier to compute by hand",
    "misspelt": "the median is robust to outlyers.",
    "blank": "",
    "easier": "Because it is easier to compute",
    "again": "The median is robust to outliers!",
}


def test_like_answers_are_neighbours_and_each_comes_once():
    order = LikeAnswers(TEXTS).order
    assert sorted(order) == sorted(TEXTS)
    assert abs(order.index("easy") - order.index("easier")) == 1
    places = sorted(map(order.index, ("outliers", "misspelt", "again")))
    assert places[2] - places[0] == 2


def test_a_full_stop_is_no_part_of_a_number():
    assert _claims("The mean is 12.") == _claims("The mean is 12") != _claims("The mean is 12.5")


@pytest.mark.parametrize("texts", [{}, {"a": ""}, {"a": "?"}, {"a": "x"}, {"a": "x", "b": "X"}])
def test_few_or_empty_answers(texts):
    assert sorted(LikeAnswers(texts).order) == sorted(texts)


def test_a_like_answers_mark_is_suggested_unless_its_neighbours_differ():
    likes = LikeAnswers(TEXTS)
    assert likes.suggest("misspelt", {"outliers": 2, "easy": 0}) == "outliers"
    assert likes.suggest("easier", {"outliers": 2}) is None
    assert likes.suggest("misspelt", {"outliers": 2, "again": 1}) is None
    assert likes.unlike_marks({"outliers": 2, "again": 1, "easy": 0}) == [("again", "outliers")]


def test_suggestions_stop_where_the_marks_so_far_belie_them():
    likes = LikeAnswers(TEXTS)
    assert likes.suggest("easier", {"easy": 0, "outliers": 2, "again": 2}) == "easy"
    assert likes.suggest("easier", {"easy": 0, "outliers": 2, "again": 1}) is None


@pytest.mark.parametrize(
    "change", [("0.8", "0.3"), ("0.8", "-0.8"), ("is s", "is not s"), ("is s", "isn't s")]
)
def test_another_number_or_a_denial_is_another_answer(change):
    text = "The correlation of 0.8 is strong enough to predict from"
    assert LikeAnswers({"a": text, "b": text.replace(*change)}).suggest("b", {"a": 1}) is None


@pytest.mark.parametrize(
    ("written", "like"), [({}, "a"), ({"has_figure": True}, None), ({"doubt": "?"}, None)]
)
def test_text_says_nothing_of_a_figure_or_of_what_may_be_elsewhere(written, like):
    part = {"topic": "t", "name": "q", "kind": "written", "title": "", "max_score": Fraction(1)}
    parts = {
        key: PartResult(**part, status="unmarked", answer="plt.hist(km)", written=Written(key=key, **written))
        for key in "ab"
    }
    assert LikeAnswers.of(parts).suggest("b", {"a": 1}) == like


def test_likeness_is_that_of_scikit_learn():
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = ["a", "the mean of the mean", "the median", "mean mean mean mean", "größer als 2 * x"]
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(3, 5), sublinear_tf=True)
    vectors = vectorizer.fit_transform(f" {text} " for text in texts)
    assert abs(_likeness(texts) - (vectors @ vectors.T).toarray()).max() < 1e-6
