from collections import Counter
from fractions import Fraction
from random import Random

from benchmarks.similar_class import disguised, honest_bodies, script
from grader.files import safe_name, write_file
from grader.records import Note
from grader.report.class_page import CommentForm, render_class_fragment, render_class_page
from grader.report.distribution import distribution
from tests.report.helpers import EXAMPLE, HOSTILE, Parsed, make_course, overview, question, result, task


def alike(student):
    return result(task(status="failed", behaviour="3fa9c1", example=EXAMPLE), student=student)


def test_what_needs_a_person_comes_first(course):
    lacks = [Note("missing_library", "seaborn is not installed.")]
    results = [
        result(task(), student="a", notes=lacks),
        result(task(), student="b", notes=lacks),
        result(student="c", status="missing", problem="Nothing was handed in."),
        result(student="d", status="grader_error", problem="A check is at fault."),
        result(student="e", status="unreadable", problem="Settled by an override."),
    ]
    policy = {
        "a": {"attention": ["Marked late."]},
        "e": {"status": "graded", "score": Fraction(1), "overridden": True},
    }
    text = Parsed(
        render_class_page(
            overview(course, results, standings=policy), unmatched=["x.py is nobody's."], notices=["Odd."]
        )
    ).text
    order = [
        "Unmatched x.py is nobody's.",
        "To check Odd.",
        "A check is at fault. d",
        "Marked late. a",
        "seaborn is not installed. a, b",
        "handed in. c",
        "Median",
    ]
    assert sorted(order, key=text.index) == order
    assert "Settled" not in text


def test_an_empty_class_and_a_quiet_one(course):
    assert "Nobody has a score yet" in render_class_page(overview(course, []))
    assert "Nothing needs a decision" in render_class_page(overview(course, [result(task())]))


def test_the_distribution():
    scores = distribution(Counter(map(Fraction, (0, 3, 3, 9, 10))), Fraction(10))
    assert (scores.mean, scores.median, scores.middle_half, scores.full_points) == (5, 3, (3, 9), 1)
    assert scores.chart.layers[0].y == (1, 0, 0, 2, 0, 0, 0, 0, 0, 2)


def test_a_group_shows_a_sample_and_how_to_comment(course, tmp_path):
    code = 'def other():\n    return 7\n\ndef correlation(x, y):\n    """Words."""\n    # my idea\n    return x @ y\n'
    gathered = overview(course, [alike("a"), alike("b")], {"a": code, "b": code})
    text = Parsed(render_class_page(gathered, out=tmp_path / "my out")).text
    assert "def correlation(x, y): # my idea return x @ y" in text and "return 7" not in text
    assert "grader adjust comment lines --task lines/correlation --group 3fa9c1 --course " in text
    assert f"--out '{tmp_path}/my out'" in text


def test_students_link_to_the_staff_page_where_there_is_one(course, tmp_path):
    write_file(tmp_path / "lines/staff/a.html", "")
    page = render_class_page(overview(course, [alike("a"), alike("Zoë #1")]), out=tmp_path)
    assert 'href="staff/a.html"' in page
    assert f'href="reports/{safe_name("Zoë #1").replace("ë", "%C3%AB")}.html"' in page


def test_the_server_embeds_it_with_its_own_links_and_form(course):
    form = CommentForm("/comment", {"csrf_token": "t0ken"})
    html = render_class_fragment(
        overview(course, [alike("a"), alike("b")]), link="/students/{}".format, form=form
    )
    page = Parsed(html)
    assert not {"script", "style", "html"} & set(page.tags) and "style" not in page.attributes
    for expected in (
        'href="/students/a"',
        'action="/comment"',
        'value="t0ken"',
        'name="behaviour" value="3fa9c1"',
    ):
        assert expected in html
    assert "grader adjust" not in html


def test_copies_are_shown_side_by_side(tmp_path):
    random = Random(1)
    reference = honest_bodies(random)
    bodies = {f"s{number}": honest_bodies(random) for number in range(25)}
    code = {student: script(own) for student, own in bodies.items()}
    code |= {
        "copier": disguised(bodies["s3"], "all three", random),
        "leak": disguised(reference, "renamed", random),
    }
    gathered = overview(
        make_course(tmp_path, reference), [result(task(), student=each) for each in code], code
    )
    page = Parsed(render_class_page(gathered))
    assert "2 pairs to read" in page.text
    assert "copier and s3" in page.text and "leak and the reference solution" in page.text
    assert page.tags.count("mark") > 20
    assert "loadtxt" not in page.text  # The stub's own function.


def test_students_text_stays_text(course):
    results = [
        result(
            task(status="failed", behaviour="b", feedback=HOSTILE),
            question(status="failed", mistake="m", feedback=HOSTILE),
            student=HOSTILE + end,
            notes=[Note("refused", HOSTILE)],
        )
        for end in "12"
    ]
    code = {each.student: f"def correlation(x):\n    return {HOSTILE!r}" for each in results}
    gathered = overview(course, results, code, {HOSTILE + "1": {"name": HOSTILE}})
    page = Parsed(render_class_page(gathered, unmatched=[HOSTILE]))
    assert "img" not in page.tags and page.tags.count("script") == 1
    assert "return '<img" in page.text


def test_an_unclear_answer_needs_a_person_only_until_it_is_given_points(course):
    unclear = result(
        question(status="unclear"),
        notes=[Note("attention", "Question 1 is unclear.", part="lines/quiz/slope")],
    )
    assert "is unclear" in render_class_page(overview(course, [unclear]))
    decided = {"ada": {"part_scores": {"lines/quiz/slope": Fraction(0)}}}
    assert "is unclear" not in render_class_page(overview(course, [unclear], standings=decided))


def test_only_the_file_names_commands(course):
    note = "Marked late, but with no time, so no penalty. Give it with: grader adjust time"
    gathered = overview(course, [result(task(), student="a")], standings={"a": {"attention": [note]}})
    assert note in render_class_page(gathered)
    served = render_class_fragment(gathered, link=str, form=CommentForm("/", {}))
    assert "so no penalty.<" in served and "grader adjust" not in served
