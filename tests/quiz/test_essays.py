"""A quiz's free-text question: in the answer file, in the banks, and in the checks of `grader verify`."""

from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import pytest

from grader.course.secret import Secret
from grader.errors import CourseError
from grader.export import moodle_xml, qti
from grader.quiz.bank import topic_questions
from grader.quiz.marking import mark_submission
from grader.quiz.paper import Paper
from grader.quiz.verify import problems
from grader.records import Submission
from grader.report.markup import to_html
from grader.report.quiz_paper import student_files
from tests.quiz.helpers import ESSAYS, copied_course

SECRET = Secret(bytes(32))
AWKWARD = (
    "The # of outliers matters.\n\n# My heading\nStudent: t, with $n - 1$\nPaper: Tukey (1977)\n"
    "Answer 1: no\nAnswer 3: nor this\n| a | b |\n    indented"
)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = copied_course(tmp_path_factory.mktemp("essays"), ESSAYS)
    (course.root / "course.toml").write_text('[assignments.week]\nquizzes = ["spread"]\n')
    return course


def paper(course, student="ana"):
    return Paper(course, course.assignment("week"), SECRET, student)


def marked(course, text, student="ana", **others):
    files = {"week-answers.txt": text if isinstance(text, bytes) else text.encode(), **others}
    work = Submission(student=student, files={name: content for name, content in files.items() if content})
    return mark_submission(course, course.assignment("week"), SECRET, work)[0]


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_an_essay_typed_in_the_file_is_kept_whole_and_disturbs_no_other_answer(course, saved):
    text = paper(course).filled({1: "4", 3: "yes"}).replace("Answer 2: ", f"Answer 2: {AWKWARD}")
    number, essay, last = marked(course, saved(text))
    assert (number.status, last.answer) == ("passed", "yes")
    assert (essay.status, essay.id, essay.answer) == ("unmarked", "spread/quiz/why", AWKWARD)
    assert essay.needs_a_person and not (essay.written.blank or essay.written.doubt)


def test_nothing_typed_on_the_site_passes_for_a_line_of_the_file(course):
    typed = f"{AWKWARD}\n# Question 3. Mine\n# Leave these\nFingerprint: {'0' * 16}\n│ bar"
    assert [each.answer for each in marked(course, paper(course).filled({1: "4", 2: typed}))] == [
        "4",
        typed,
        "",
    ]


def test_the_key_follows_the_words_and_the_variant(course):
    def keys(student, typed):
        results = marked(course, paper(course, student).filled({2: typed, 3: typed}), student)
        return [each.written.key for each in results[1:]]

    ana, bo = keys("ana", "It is  robust."), keys("bo", "It is\nrobust.")
    assert ana[0] == bo[0] and ana[1] != bo[1]
    assert keys("ana", "It is not robust.")[0] != ana[0]
    assert keys("ana", " ") == ["blank", "blank"]


def test_an_essay_is_found_above_its_answer_line_or_without_the_comments(course):
    blank = paper(course).text
    assert (
        marked(course, blank.replace("Answer 2: ", "# It is robust\nAnswer 2:"))[1].answer == "# It is robust"
    )
    bare = "\n".join(line for line in blank.split("\n") if line[:1] != "#")
    assert (
        marked(course, bare.replace("Answer 2: ", "Answer 2:\nOne # two\n# three"))[1].answer
        == "One # two\n# three"
    )


def test_an_essay_that_may_be_elsewhere_is_not_blank(course):
    blank = paper(course).text
    below_another = blank.replace("Answer 1: ", "Answer 1: 4\nThe median is not moved by outliers")
    for results in (
        marked(course, below_another),
        marked(course, blank, **{"essay.pdf": b"%PDF"}),
        marked(course, b"", **{"essay.pdf": b"%PDF"}),
    ):
        assert results[1].status == "unmarked" and results[1].written.doubt and not results[1].written.blank
    assert marked(course, b"", **{"spread.py": b"x = 1"})[1].status == "not_attempted"


def test_the_paper_lacks_the_model_answer_and_the_quiz_verifies(course):
    given = "".join(student_files(course, course.assignment("week"), SECRET, "ana").values())
    assert "Why prefer the median?" in given and "Outliers" not in given
    assert list(problems(course, "spread", 25, to_html)) == []


def test_an_essay_made_out_of_sight_is_refused(tmp_path):
    quiz = 'made = Essay("Why?", answer="So.")\n@question\ndef why():\n    return made\n'
    with pytest.raises(CourseError, match=r"call Essay\(...\) in this function"):
        topic_questions(copied_course(tmp_path, quiz), "spread")[0].draw(0)


def test_both_banks_have_an_essay_with_its_model_answer(course, tmp_path):
    moodle_xml.write_bank(course, course.assignment("week"), 1, tmp_path / "bank.xml")
    essay = fromstring((tmp_path / "bank.xml").read_bytes()).find("question[@type='essay']")
    assert "Outliers" in essay.findtext("graderinfo/text") and essay.findtext("defaultgrade") == "2"
    qti.write_bank(course, course.assignment("week"), 1, tmp_path / "bank.zip")
    with ZipFile(tmp_path / "bank.zip") as package:
        item = fromstring(package.read(package.namelist()[1])).findall(".//{*}item")[1]
    assert item.findtext(".//{*}fieldentry") == "essay_question" and item.find(".//{*}setvar") is None
    assert "Outliers" in item.findtext("{*}itemfeedback//{*}mattext")
