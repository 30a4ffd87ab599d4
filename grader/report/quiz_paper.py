"""Quiz questions as a page to read."""

from collections.abc import Sequence

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.quiz.bank import Variant
from grader.quiz.paper import Paper
from grader.report.templates import render

STYLES = ("shared/base.css", "quiz/paper.css")


def student_files(course: Course, assignment: Assignment, secret: Secret, student: str) -> dict[str, str]:
    """What one student is given, by file name: a paper and an answer file. Nothing if there is no quiz."""
    paper = Paper(course, assignment, secret, student)
    if not paper.questions:
        return {}
    page = render_questions(
        course, assignment.title, paper.questions, student=student, answer_file=paper.name
    )
    return {paper.page_name: page, paper.name: paper.text}


def render_questions(
    course: Course,
    title: str,
    variants: Sequence[Variant],
    *,
    student: str = "",
    answer_file: str = "",
    reveal: bool = False,
) -> str:
    """A self-contained page, with no script. Keys and explanations are in it only with `reveal`."""
    # Picked out here, so that a course's own template cannot show a key either.
    questions = [
        {
            "points": source.points,
            "prompt": question.prompt,
            "chart": question.chart,
            "stems": question.items,
            "options": question.options,
            "instruction": question.instruction,
            "key": question.key if reveal else "",
            "explanation": question.explanation if reveal else "",
        }
        for source, question, _ in variants
    ]
    return render(
        course.root,
        "quiz/paper.html",
        course_title=course.config.title,
        title=title,
        student=student,
        answer_file=answer_file,
        questions=questions,
        for_staff=reveal,
        styles=STYLES,
    )
