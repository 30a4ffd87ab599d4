"""One student's report, as a whole page or as a part of someone else's."""

from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.standing import Standing, shown_to_student, with_marks
from grader.records import PartResult, Result
from grader.report.templates import render

# For `grader.report.templates.asset`. Every rule in them applies only inside `class="grader"`.
STYLES = ("shared/base.css", "report/report.css")


def render_report(
    course: Course,
    assignment: Assignment,
    result: Result,
    *,
    standing: Standing | None = None,
    reveal: bool = False,
    for_staff: bool = False,
    answers: Mapping[str, Markup] | None = None,
    template: str = "report/page.html",
) -> str:
    """By default a self-contained page, with no script.

    `reveal` adds scored inputs and quiz keys. `for_staff` adds those, the notes to staff and a fault's cause,
    and marks the page as the staff's. Marks come from `standing`, so give a student's own view of it.
    `answers` are written answers with their figures, by the part's id. The others are shown as plain text.
    """
    # Stripped here, so that a course's own template cannot show too much either.
    if not for_staff:
        result = shown_to_student(result, reveal=reveal)
    if standing:
        result = with_marks(result, standing.part_scores)
    # Each section has a heading, the file that was graded, and its parts.
    sections: dict[tuple[str, str | None], list[PartResult]] = {}
    for part in result.parts:
        title = course.topic(part.topic).title if part.topic in course.topic_ids else part.topic
        heading = ("Quiz", None) if part.in_quiz else (title, result.files.get(part.topic))
        sections.setdefault(heading, []).append(part)
    if standing is None:
        standing = Standing.of(result)
    return render(
        course.root,
        template,
        course_title=course.config.title,
        title=assignment.title or assignment.name,
        result=result,
        standing=standing.without_doubts(),
        sections=sections,
        reveal=reveal or for_staff,
        for_staff=for_staff,
        answers=answers or {},
        styles=(*STYLES, "shared/answer.css") if answers else STYLES,
    )


def render_fragment(
    course: Course, assignment: Assignment, result: Result, *, styled: bool = False, **options: Any
) -> Markup:
    """The report as one `<div>`, with the `options` of `render_report`.

    With `styled` it carries its own CSS, for a notebook. Otherwise the page around it must serve `STYLES`.
    """
    template = "report/styled.html" if styled else "report/body.html"
    return Markup(render_report(course, assignment, result, template=template, **options))
