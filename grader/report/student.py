"""One student's report, as a whole page or as a part of someone else's."""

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
) -> str:
    """A self-contained page, with no script.

    `reveal` adds scored inputs and quiz keys. `for_staff` adds those, the notes to staff and a fault's cause,
    and marks the page as the staff's.
    """
    return _render("report/page.html", course, assignment, result, standing, reveal, for_staff)


def render_fragment(
    course: Course,
    assignment: Assignment,
    result: Result,
    *,
    standing: Standing | None = None,
    reveal: bool = False,
    for_staff: bool = False,
    styled: bool = False,
) -> Markup:
    """The report as one `<div>`. With `styled` it carries its CSS, for a notebook; else serve `STYLES`."""
    name = "report/styled.html" if styled else "report/body.html"
    return Markup(_render(name, course, assignment, result, standing, reveal, for_staff))


def _render(
    name: str,
    course: Course,
    assignment: Assignment,
    result: Result,
    standing: Standing | None,
    reveal: bool,
    for_staff: bool,
) -> str:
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
        standing = Standing(
            student=result.student,
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            unmarked=result.unmarked,
        ).until_marked()
    return render(
        course.root,
        name,
        course_title=course.config.title,
        title=assignment.title or assignment.name,
        result=result,
        standing=standing.without_doubts(),
        sections=sections,
        reveal=reveal or for_staff,
        for_staff=for_staff,
        styles=STYLES,
    )
