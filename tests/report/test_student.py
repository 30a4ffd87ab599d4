from datetime import UTC, datetime
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from grader.errors import CourseError
from grader.records import Example, Note, Place
from grader.report.student import render_fragment, render_report
from tests.report.helpers import (
    EXAMPLE,
    HOSTILE,
    PLACE,
    Parsed,
    check,
    make_course,
    question,
    result,
    standing,
    task,
)


def html(course, of, reveal=False, for_staff=False, **policy):
    return render_report(
        course,
        course.assignment("lines"),
        of,
        standing=standing(of, **policy) if policy else None,
        reveal=reveal,
        for_staff=for_staff,
    )


def words(course, of, **options):
    return Parsed(html(course, of, **options)).text


def test_a_failure_is_explained(course):
    wrong = task(
        status="failed", mistake="mixed_denominators", feedback="Divide by n.", place=PLACE, example=EXAMPLE
    )
    repair = Note("repair", "Left out this line.", Place("work.py", 9, code="plt.show()"))
    page = Parsed(html(course, result(task("standard_units"), wrong, notes=[repair])))
    for expected in (
        "2 of 4 points",
        "1 of 2 tasks passed",
        "Graded from work.py",
        "Recognised mistake: mixed denominators Divide by n.",
        "work.ipynb, cell 2, line 4 (counting text cells too) return total / len(x)",
        EXAMPLE.call,
        "Got 0.333333 Expected 0.5",
        "Repairs made to run your work Left out this line. work.py, line 9 plt.show()",
    ):
        assert page.text.count(expected) == 1
    assert "svg" in page.tags
    assert not page.attributes & {"style", "src"} and "script" not in page.tags


def test_follow_through_is_said_plainly(course):
    assert "a correct version of standard_units in place of yours" in (
        text := words(course, result(task(follow_through=["standard_units"])))
    )
    assert "one mistake costs points only once" in text
    text = words(course, result(task(status="failed", follow_through=["a", "b"])))
    assert "correct versions of a and b" in text and "still fails is in correlation itself" in text


def test_staff_evidence_appears_only_when_revealed(course):
    evidence = Example(call="SECRET-1", got="SECRET-2", expected="SECRET-3", explanation="SECRET-4")
    graded = result(
        task(status="failed", checks=[check("failed", evidence=evidence)]),
        question(status="failed", key="SECRET-5", explanation="SECRET-6"),
        notes=[Note("attention", "SECRET-7")],
    )
    assert "SECRET" not in html(course, graded, attention=["SECRET-8"])
    revealed = html(course, graded, reveal=True, attention=["SECRET-8"])
    assert [number for number in range(1, 9) if f"SECRET-{number}" in revealed] == [1, 2, 3, 4, 5, 6]
    staffs = html(course, graded, for_staff=True)
    assert [number for number in range(1, 9) if f"SECRET-{number}" in staffs] == [1, 2, 3, 4, 5, 6, 7]


def test_the_cause_of_a_grader_error_is_for_staff_alone(course):
    faulty = result(status="grader_error", problem="SECRET")
    assert "SECRET" not in html(course, faulty, reveal=True)
    assert "SECRET" in html(course, faulty, for_staff=True)


def test_a_late_penalty_is_shown_as_a_sum(course):
    text = words(
        course,
        result(task(), task("fit_line", "failed")),
        score=Fraction(12, 5),
        part_scores={"lines/fit_line": Fraction(1)},
        part_comments={"lines/fit_line": ["Nearly."]},
        comments=["See me."],
        penalty=Fraction(3, 5),
        days_late=2,
        late_percent=Fraction(20),
        attempts=3,
        attempt_number=2,
        submitted_at=datetime(2026, 7, 3, 8, 5, tzinfo=UTC),
        deadline=datetime(2026, 7, 1, 23, 59, tzinfo=ZoneInfo("Europe/London")),
        extended=True,
    )
    for expected in (
        "2.4 of 4 points",
        "From the checks 2 With the staff's changes 3 2 days late: 20% off −0.6 Your grade 2.4",
        "Attempt 2 of 3 Handed in 3 Jul 2026, 09:05 BST Due 1 Jul 2026, 23:59 BST (extended)",
        "1 / 2 set by the staff",
        "Nearly.",
        "See me.",
    ):
        assert expected in text


@pytest.mark.parametrize("graded", [result(task()), result(status="missing", max_score=Fraction(2))])
def test_an_override_of_zero_is_a_score(course, graded):
    text = words(course, graded, status="graded", score=Fraction(0), overridden=True)
    assert "0 of 2 points" in text and "Set by the staff 0" in text


@pytest.mark.parametrize(
    ("status", "policy", "heading", "shows_cause"),
    [
        ("missing", {}, "No work found", True),
        ("unreadable", {}, "Unreadable", True),
        ("grader_error", {}, "not your fault", False),
        ("grader_error", {"status": "waiting"}, "has not been graded yet", False),
        ("missing", {"status": "excused"}, "You are excused", False),
    ],
)
def test_no_score_is_never_shown_as_zero(course, status, policy, heading, shows_cause):
    text = words(course, result(status=status, problem="THE CAUSE", max_score=Fraction(9)), **policy)
    assert heading in text and "points" not in text
    assert ("THE CAUSE" in text) == shows_cause


def test_a_handout_promises_no_points(course):
    text = words(course, result(task(score=Fraction(0), max_score=Fraction(0)), unchecked=Fraction(9)))
    assert "1 of 1 task passed on the public examples" in text
    assert "9 points could not be checked here" in text
    assert "0 of 0" not in text and "0 / " not in text


def test_a_students_text_stays_text(course):
    place = Place(HOSTILE, 1, code=HOSTILE)
    example = Example(
        call=HOSTILE, got=HOSTILE, expected=HOSTILE, explanation=f"`{HOSTILE}`", printed=HOSTILE
    )
    graded = result(
        task(
            status="failed",
            feedback=HOSTILE,
            place=place,
            example=example,
            checks=[check("failed", problem=HOSTILE * 2)],
        ),
        question(status="unclear", answer=HOSTILE, feedback=HOSTILE),
        student=HOSTILE,
        files={"lines": HOSTILE},
        notes=[Note("advice", HOSTILE, place)],
    )
    page = Parsed(html(course, graded, name=HOSTILE * 2, comments=[HOSTILE]))
    assert "img" not in page.tags and "onerror" not in page.attributes
    assert page.text.count("<img src=x") >= 15


def test_a_fragment_can_be_embedded(course):
    fragment = Parsed(render_fragment(course, course.assignment("lines"), result(task())))
    assert fragment.tags[0] == "div" and not {"html", "style", "script"} & set(fragment.tags)
    assert (
        Parsed(render_fragment(course, course.assignment("lines"), result(task()), styled=True)).tags[0]
        == "style"
    )


def with_template(folder, name, content):
    course = make_course(folder)
    (folder / "templates" / name).parent.mkdir(parents=True)
    (folder / "templates" / name).write_bytes(content)
    return course


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_course_overrides_a_template(tmp_path, encoding):
    own = "<p>Résumé for {{ result.student }}: {{ result.questions[0].key }}.</p>\r\n".encode(encoding)
    page = html(with_template(tmp_path, "report/body.html", own), result(question(key="SECRET")))
    assert "<main>\n<p>Résumé for ada: .</p>" in page


def test_a_course_overrides_a_style_sheet(tmp_path):
    course = with_template(tmp_path, "report/report.css", b".grader > p { color: teal }")
    assert ".grader > p { color: teal }" in html(course, result(task()))


@pytest.mark.parametrize(
    "fault", ["{% if %}", "{{ result.grade }}", "{% include 'absent.html' %}", "{{ 1 + title }}"]
)
def test_a_faulty_template_is_located(tmp_path, fault):
    course = with_template(tmp_path, "report/body.html", f"<p>\n{fault}".encode())
    with pytest.raises(CourseError, match=r"body\.html, line 2: .* Correct the template"):
        html(course, result(task()))
