"""What a student is told about a wrong variable."""

import pandas as pd
import pytest

from grader.records import for_student, to_json
from grader.report.terminal import plain_result
from tests.engine import bikes
from tests.engine.helpers import grading, notebook, task
from tests.feedback.club import slip, work


@pytest.mark.parametrize(
    ("name", "right", "wrong", "said"),
    [
        ("mean_price", ".mean()", ".median()", "Leave out missing prices: …"),
        ("mean_price", ".mean()", ".sum() * 9", "over ten times too large"),
        ("mean_price", ".mean()", ".mean() * 100", "100 times the right one"),
        ("mean_price", ".mean()", ".mean().round(2)", "rounded to 2 decimals"),
        ("mean_price", ".mean()", ".mean(skipna=False)", "is NaN"),
        ("by_shop", ".sum()", '[["price"]].sum()', "columns are missing: ['quantity']"),
        ("by_shop", ".sum()", ".sum()[:2]", "too few rows"),
        ("by_shop", "sales.", "sales.dropna().", "Only these columns differ: ['quantity']"),
        ("by_shop", ".sum()", ".sum() * 1.37", "off in the same way"),
    ],
)
def test_it_is_told_what_differs_but_not_the_value(club, name, right, wrong, said):
    result = for_student(club(work(**slip(name, right, wrong))))
    assert said in task(result, name).feedback
    assert "1.37" not in task(result, name).feedback
    secret = task(club(work(mean_price="mean_price = 0")), "mean_price").checks[0].evidence.expected
    assert secret[:5].encode() not in to_json(result)


def test_the_first_error_is_the_one_that_is_told(club):
    result = club(work(mean_price="mean_price = 2\nmean_price = totl + 1\nmean_price = mean_price * 2"))
    assert "name 'totl' is not defined" in task(result, "mean_price").feedback


def test_a_name_that_is_used_again_is_pointed_out(club):
    part = task(club(work(later="mean_price = sales.head()")), "mean_price")
    assert f"set at basics.py, line 3 and again at {part.place}" in part.feedback
    assert part.place.code == "mean_price = sales.head()"


def test_a_loop_that_adds_up_is_no_second_use_of_the_name(club):
    code = "mean_price = 0\nfor price in sales.price:\n    mean_price += price"
    part = task(club(work(mean_price=code)), "mean_price")
    assert part.status == "failed" and "again" not in part.feedback


def test_a_loop_that_was_left_out_is_named_as_the_cause(club):
    code = "mean_price = at = 0\nwhile at < 3:\n    mean_price += 1"
    feedback = task(club(work(mean_price=code)), "mean_price").feedback
    assert "line 4, which was left out" in feedback and "endless loop" in feedback


@pytest.mark.skipif(pd.__version__ < "3", reason="Before pandas 3 such a line may work.")
@pytest.mark.parametrize("line", ['sales["price"][0] = 9', 'sales["price"].fillna(0, inplace=True)'])
def test_a_chained_assignment_is_pointed_out(club, line):
    notes = club(work(mean_price=f"{line}\nmean_price = sales.price.mean()")).notes
    assert [note.place.code for note in notes if "changes a copy" in note.text] == [line]


def test_follow_through_does_not_call_partly_right_code_right(club):
    result = club(work(**slip("chance_of_any", "1 - (1", "(1") | slip("risk", "cost *", "cost +")))
    text = " ".join(plain_result(for_student(result)).split())
    assert "What still fails is in" in text and "is right when" not in text


@pytest.fixture(scope="module")
def rides(tmp_path_factory):
    checks = bikes.CHECKS.replace(
        "close_to(reference.answer)", 'close_to(reference.answer), "Add up every ride"'
    )
    checks = checks.replace("close_to(1554)", 'close_to(1554), "The longest is about 1,554 km."')
    course = bikes.write_bikes(tmp_path_factory.mktemp("bikes"), checks=checks)
    (course.reference / "bikes" / "rides.csv").write_text("km\n5\n12\n30\n8\n21\n777\n9\n14\n")
    with grading(course, "bikes") as grade:
        yield lambda **cells: grade(
            {"bikes.ipynb": notebook(*bikes.changed(bikes.cells_of(course), **cells))}
        )


def test_a_notebooks_variable_gets_an_example_on_a_few_rows(rides):
    result = rides(q1="answer = rides['km'][1:].sum()")
    q1 = task(result, "q1")
    _, head, *rows, name = q1.example.call.splitlines()
    km = [int(row[1:]) for row in rows]
    assert (head, name, len(km)) == ("#   km", "answer", 4)
    assert (q1.example.got, q1.example.expected) == (str(sum(km[1:])), str(sum(km)))
    assert q1.feedback.startswith("Add up every ride.")
    assert "(counting text cells too)" in plain_result(result)


def test_neither_a_message_nor_a_sample_gives_the_answer_away(rides):
    q2 = task(for_student(rides(q2="answer = rides['km'].min()")), "q2")
    assert q2.status == "failed"
    assert b"554" not in to_json(q2)
