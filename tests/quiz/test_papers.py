from fractions import Fraction

import pytest
from msgspec.structs import replace

from grader.course.folder import open_course
from grader.course.secret import Secret
from grader.errors import GraderError
from grader.quiz.bank import question_parts
from grader.quiz.marking import mark_submission
from grader.quiz.paper import Paper
from grader.records import Submission
from grader.report.quiz_paper import student_files
from tests.quiz.helpers import COURSE, copied_course, small_course

SECRET = Secret(bytes(32))
SMALL = small_course()
WEEK = SMALL.assignment("week1")
NAME = "week1-answers.txt"


def right_answers(student="ana", **changed):
    paper = Paper(SMALL, WEEK, SECRET, student)
    answers = {n: variant.question.typed_key for n, variant in enumerate(paper.questions, 1)}
    return paper.filled(answers | {int(n[1:]): typed for n, typed in changed.items()})


def marked(files, student="ana", course=SMALL, assignment=WEEK, secret=SECRET):
    files = {NAME: files} if not isinstance(files, dict) else files
    files = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
    results, notes = mark_submission(course, assignment, secret, Submission(student=student, files=files))
    flags = " ".join(note.text for note in notes if note.kind == "attention")
    return sum(result.score for result in results), flags, results


def test_the_key_earns_every_point_and_a_blank_file_none():
    assert sum(question.max_score for question in question_parts(SMALL, WEEK)) == 8
    assert marked(right_answers())[:2] == (8, "")
    score, flags, results = marked(Paper(SMALL, WEEK, SECRET, "ana").text)
    assert (score, flags, {result.status for result in results}) == (0, "", {"not_attempted"})


SAVED = {
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "upper case": str.upper,
    "no space": lambda text: text.replace(": ", ":"),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode("cp1252"),
    "comments gone": lambda text: "\n".join(line for line in text.splitlines() if line[:1] != "#"),
    "next line": lambda text: "\n".join(
        line.replace(": ", ":\n  ", 1) if line.startswith("Answer") else line for line in text.splitlines()
    ),
    "working below": lambda text: text.replace("\n\n# Question", "\nbecause - 1 is so\n\n# Question"),
    "remarks": lambda text: text.replace("\n\n# Question", "  # I think\n\n# Question"),
    "pairs on their own lines": lambda text: (
        text.replace(" 2", "\n2").replace("\n2:", " 2:").replace("\n2.", " 2.")
    ),
    "own name typed in": lambda text: text.replace("Student: ana", "Student: Ana Núñez"),
    "fingerprint mistyped": lambda text: text.replace(SECRET.fingerprint, "0" * 16),
}


@pytest.mark.parametrize("how", SAVED)
def test_the_file_is_read_however_it_was_saved(how):
    assert marked(SAVED[how](right_answers()))[:2] == (8, "")


def test_the_file_is_found_under_any_name_and_beside_blank_or_stale_copies():
    files = {
        "work/Quiz (1).TXT": right_answers(),
        NAME: Paper(SMALL, WEEK, SECRET, "ana").text,
        f".ipynb_checkpoints/{NAME}": right_answers(q4="true"),
        "notes.txt": "Answer 1: see the book",
        "spread.py": "",
    }
    assert marked(files)[:2] == (8, "")


def test_two_different_answers_earn_nothing_and_are_flagged():
    for files in (
        {NAME: right_answers(), "b.txt": right_answers(q4="true")},
        right_answers() + "Answer 4: true",
    ):
        score, flags, results = marked(files)
        assert (score, results[3].status) == (7, "unclear") and "Question 4" in flags


def test_answers_saved_on_the_site_win_question_by_question():
    online = Paper(SMALL, WEEK, SECRET, "ana").filled({4: "false"})
    assert marked({NAME: right_answers(q4="true"), "week1-online-answers.txt": online})[:2] == (8, "")


def test_an_ambiguous_number_is_flagged():
    score, flags, _ = marked(right_answers(q1="1,000"))
    assert score == 6 and "1,000" in flags


def test_a_form_cannot_write_other_lines():
    assert marked(right_answers(q1="9\nStudent: bo\nAnswer 4: true"))[2][3].status == "passed"


@pytest.mark.parametrize("disguise", ["Student: bo", "Student: ana", ""])
def test_another_students_file_earns_nothing(disguise):
    score, flags, _ = marked(right_answers("bo").replace("Student: bo", disguise))
    assert score == 0 and "issued to" in flags


def test_without_its_code_a_file_is_marked_on_the_students_own_variant_and_flagged_if_it_lost_points():
    assert marked(right_answers().partition("# Leave")[0])[:2] == (8, "")
    score, flags, _ = marked(right_answers(q4="true").partition("# Leave")[0])
    assert score == 7 and "damaged or gone" in flags
    assert marked(right_answers("bo").partition("# Leave")[0].replace(": bo", ": ana"))[0] < 8


def test_an_id_in_another_case_is_the_same_student():
    assert marked(right_answers(), student="ANA")[:2] == (8, "")


def test_another_secret_stops_grading():
    with pytest.raises(GraderError, match="another secret"):
        marked(right_answers(), secret=Secret(b"x" * 32))


def test_another_assignments_file_is_flagged():
    score, flags, _ = marked(right_answers(), assignment=replace(WEEK, name="week2"))
    assert score == 0 and "is for week1" in flags


@pytest.mark.parametrize(
    ("name", "content"), [(NAME, b"{\\rtf1 Answer 1: 2\\\n"), ("week1-answers.docx", b"PK\0\0")]
)
def test_a_word_processors_file_is_flagged(name, content):
    assert "plain text" in marked({name: content})[1]


def test_dropping_a_question_after_the_release_keeps_the_others_marks():
    fewer = replace(WEEK, quizzes=["spread/symbols", "spread/mean_from_chart"])
    assert marked(right_answers(), assignment=fewer)[:2] == (2, "")
    on_paper = {part.id: part.title for part in question_parts(SMALL, WEEK)}
    results = marked(right_answers(), assignment=fewer)[2]
    assert [each.title for each in results] == [on_paper[each.id] for each in results]


def edited(folder, old, new):
    root = copied_course(folder).root
    (root / "reference/spread/quiz.py").write_text(
        (COURSE / "reference/spread/quiz.py").read_text().replace(old, new)
    )
    return open_course(root)


def test_a_question_changed_after_the_release_stops_grading(tmp_path):
    with pytest.raises(GraderError, match="spread/measures_of_spread is not as it was"):
        marked(right_answers(), course=edited(tmp_path, '"SD", "IQR"', '"IQR", "SD"'))


def test_a_key_can_be_corrected_after_the_release(tmp_path):
    assert marked(right_answers(), course=edited(tmp_path, "answer=False", "answer=True"))[0] == Fraction(7)


def test_students_get_their_own_papers_with_no_key():
    files = student_files(SMALL, WEEK, SECRET, "<ana>")
    page = files["week1-quiz.html"]
    assert "<math" in page and "<svg" in page and "&lt;ana&gt;" in page
    for _, question, _ in Paper(SMALL, WEEK, SECRET, "<ana>").questions:
        assert question.explanation not in page + files[NAME]
    keys = {Paper(SMALL, WEEK, SECRET, f"s{n}").questions[0].question.key for n in range(20)}
    assert len(keys) > 3
    assert student_files(SMALL, SMALL.assignment("spread"), SECRET, "ana") == {}
