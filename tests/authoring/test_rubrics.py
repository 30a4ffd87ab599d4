"""The author's rubric file: reading it, verifying it, writing it back and importing it."""

import tomllib
from fractions import Fraction

import pytest

from grader.authoring.rubric_review import review_rubrics
from grader.course.rubric import (
    Rubric,
    RubricItem,
    read_entry,
    read_rubric,
    rubric_path,
    with_rubric,
    write_rubric,
)
from grader.importing.draft import Question
from grader.importing.rubrics import _rubric
from tests.engine.bikes import write_bikes
from tests.importing.old_courses import grader

TYPED = """# Agreed at the staff meeting.
[q7]
answer = 'Since $\\sigma$ is large.'
items = [
    { points = 2, text = "Names the cause" },  # Any wording.
    { points = 1, text = "Gives units" },  # Kilometres.
    # { points = 0, text = "Off the point" },
    { points = 0, text = "Off the point" },  # Rare.
]
"""
AS_TABLES = """# Agreed at the staff meeting.
[q7]
answer = 'Since $\\sigma$ is large.'
[[q7.items]]
points = 2  # Any wording.
text = "Names the cause"
[[q7.items]]
points = 1
text = "Gives units"
[[q7.items]]
points = 0  # Rare.
text = "Off the point"
"""


@pytest.fixture
def course(tmp_path):
    return write_bikes(tmp_path / "course")


def items(*pairs):
    return [RubricItem(text, Fraction(points)) for text, points in pairs]


@pytest.mark.parametrize("text", [TYPED, AS_TABLES])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_an_edited_rubric_is_written_back_with_its_comments(course, text, encoding, newline):
    path, part = rubric_path(course, "bikes"), course.topic("bikes").parts[-1]
    path.write_text(text, encoding, newline=newline)
    assert list(review_rubrics(course, "bikes")) == []
    cause, other = ("Names the cause", "5/2"), ("Off the point", 0)
    for edited in (
        items(cause, other, ('Has a "wrong" $\\mu$', -1)),
        items(other, ("New", 1), cause),
        items(("Off the subject", 0), cause),
    ):
        write_rubric(course, part, Rubric(edited))
        assert read_rubric(course, part) == Rubric(edited)
        lines = path.read_text().splitlines()
        assert lines[0] == "# Agreed at the staff meeting."
        assert [line for line in lines if "Any wording" in line and "2.5" in line]
        assert [line for line in lines if "Rare" in line and "points = 0" in line]
    assert path.read_text().count("# {") == text.count("# {")
    assert read_entry(course, part).answer == "Since $\\sigma$ is large."


@pytest.mark.parametrize("ending", ["", "\n\n# Still to agree.\n[q8]\n"])
def test_moving_the_last_item_leaves_what_follows_it(ending):
    rubric = Rubric(items(("Off the point", 0), ("Names the cause", 2)))
    text = with_rubric(AS_TABLES.strip() + ending, ("q7",), rubric)
    assert text.endswith(f'text = "Names the cause"{ending or chr(10)}')
    assert len(tomllib.loads(text)["q7"]["items"]) == 2


@pytest.mark.parametrize("rubric", [Rubric(items(("No units", -1)), True), Rubric(items(("Fine", 3)), True)])
def test_a_rubric_is_written_where_there_was_none(course, rubric):
    part = course.topic("bikes").parts[-1]
    write_rubric(course, part, rubric)
    assert read_rubric(course, part) == rubric


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("[q7]", "[q77]"), "Did you mean q7"),
        (("[q7]", "[q1]"), "no person marks"),
        (("points = 2", "points = 1"), "at most 2 of 3"),
        (("Gives units", "Names the cause"), "twice"),
        (("Gives units", "Gives $\\beta$"), "single quotes"),
        (("Gives units", "Gives $\\sigma$"), "single quotes"),
        (("Gives units", "Gives $\\nu$"), "single quotes"),
        (('"Gives units"', "“Gives units”"), "left double quotation mark"),
        (("items", "item"), "has no setting item"),
        (("[q7]", '[q7]\nstart = "full"'), "no item deducts"),
    ],
)
def test_verify_names_a_rubrics_fault(course, change, message):
    rubric_path(course, "bikes").write_text(TYPED.replace(*change))
    (finding,) = review_rubrics(course, "bikes")
    assert message in str(finding)


def test_a_new_topics_rubric_is_sound_and_stays_out_of_the_handout(tmp_path):
    grader("new", tmp_path / "school", "--topic", "cafe", "--notebook")
    assert "Problems: 0" in grader("--course", tmp_path / "school", "verify")
    grader("--course", tmp_path / "school", "release", "cafe", "--out", tmp_path / "out")
    assert (tmp_path / "school" / "reference" / "cafe" / "rubric.toml").exists()
    assert not list((tmp_path / "out").rglob("rubric.toml"))


@pytest.mark.parametrize(
    ("scheme", "rubric"),
    [
        (
            "- 2 points for the cause\n- Units (1 pt)\nTotal: 3 points",
            Rubric(items(("the cause", 2), ("Units", 1))),
        ),
        (
            "Deduct 1 point for no units\n-0.5: vague",
            Rubric(items(("no units", -1), ("vague", "-1/2")), True),
        ),
        ("1 point for the cause, and use your judgement", Rubric()),
    ],
)
def test_a_mark_scheme_gives_items_only_if_they_cover_the_points(scheme, rubric):
    assert _rubric(Question("q", points=Fraction(3)), scheme) == rubric
