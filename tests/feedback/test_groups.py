"""Which wrong answers the class page puts together, and the mistake that it offers for them."""

import html
import re

import pytest
from msgspec.structs import replace

from grader.gradebook.standing import Standing
from grader.insight.drafts import NAME, mistake_draft
from grader.insight.overview import Overview
from grader.records import Cause, Finding
from grader.report.class_page import render_class_page
from tests.engine.helpers import grading, task
from tests.feedback.club import slip, work, write_club


def overview_of(course, club, codes, change=lambda result: result):
    overview = Overview(
        course, course.assignment("basics"), lambda own: {"basics.py": codes[int(own.student)].encode()}
    )
    for number, code in enumerate(codes):
        result = change(replace(club(code), student=str(number)))
        overview.add(Standing.of(result), result)
    return overview


def members(overview):
    return [group.students for group in overview.wrong_answers.groups()]


def test_unrelated_errors_of_one_kind_are_apart(club_course, club):
    codes = [work(**slip("tally", "words.count(word)", f"{{}}[{key}]")) for key in ("word", "0", "word", "0")]
    assert sorted(members(overview_of(club_course, club, codes))) == [["0", "2"], ["1", "3"]]


def test_the_same_numbers_in_other_containers_are_together(club_course, club):
    forms = ["levels * 2", "list(levels * 2)", "pandas.Series(levels * 2 + 1e-13)", "tuple(levels * 2)"]
    codes = [work(**slip("smooth", "return levels", f"return {form}")) for form in forms]
    assert members(overview_of(club_course, club, codes)) == [["0", "1", "2", "3"]]


def test_one_syntax_error_is_counted(club_course, club):
    codes = [
        work(**slip("position", "seq):", "seq)"), mean_price="\n" * n + "mean_price = sales.price.mean()")
        for n in range(3)
    ]
    overview = overview_of(club_course, club, codes)
    assert members(overview) == [["0", "1", "2"]]
    assert "position could not be defined" in render_class_page(overview)


def test_answers_that_one_change_mends_are_together(club_course, club):
    cause = Cause(text="The comparison is at fault.", places=[], finding=Finding(kind="comparison", key="k"))

    def searched(result):
        return replace(result, parts=[replace(part, cause=cause) for part in result.parts])

    codes = [work(**slip("position", "<", sign)) for sign in (">", "<=", "<=")]
    overview = overview_of(club_course, club, codes, searched)
    assert members(overview) == [["0", "1", "2"]]
    assert "would name 2 of these answers" in render_class_page(overview)


def test_the_offered_mistake_names_the_group_next_time(club_course, club, tmp_path):
    helper = "def below(item, x):\n    return numpy.less_equal(item, x)\n"
    codes = [work(position=helper + slip("position", "item < x", "below(item, x)")["position"])] * 2
    page = render_class_page(overview_of(club_course, club, codes))
    (draft,) = re.findall(r'<pre class="call">([^<]*@mistake[^<]*)</pre>', page)
    own = "def below(item, x):\n    return 1 / 0\n"  # The author has a helper of the same name.
    mistakes = f"{own}kept = below\n{html.unescape(draft)}\nassert below is kept\n"
    with grading(write_club(tmp_path, mistakes)) as grade:
        assert task(grade(work(**slip("position", "<", "<="))), "position").mistake == NAME


@pytest.mark.parametrize(
    "code",
    ["import os\ndef f(x): return os.getcwd()", "def f(x): return open(x)", "def f(x): return y", "f = 3"],
)
def test_only_a_function_that_just_calculates_is_offered(code):
    assert mistake_draft(code, "f") == ""
