"""One student's report, as a whole page or as a part of someone else's."""

from markupsafe import Markup
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.gradebook.standing import Standing, part_key
from grader.records import Result, TaskResult, for_student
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
) -> str:
    """A self-contained page, with no script. Scored inputs and quiz keys are in it only with `reveal`."""
    return _render("report/page.html", course, assignment, result, standing, reveal)


def render_fragment(
    course: Course,
    assignment: Assignment,
    result: Result,
    *,
    standing: Standing | None = None,
    reveal: bool = False,
    styled: bool = False,
) -> Markup:
    """The report as one `<div>`. With `styled` it carries its CSS, for a notebook; else serve `STYLES`."""
    name = "report/styled.html" if styled else "report/body.html"
    return Markup(_render(name, course, assignment, result, standing, reveal))


def _render(
    name: str, course: Course, assignment: Assignment, result: Result, standing: Standing | None, reveal: bool
) -> str:
    # Stripped here, so that a course's own template cannot show too much either.
    if not reveal:
        result = for_student(result)
    by_topic: dict[str, list[TaskResult]] = {}
    for task in result.tasks:
        by_topic.setdefault(task.topic, []).append(task)
    if standing is None:
        standing = Standing(
            student=result.student, status=result.status, score=result.score, max_score=result.max_score
        )
    return render(
        course.root,
        name,
        course_title=course.config.title,
        title=assignment.title or assignment.name,
        result=result,
        standing=replace(standing, attention=[]),
        topics=[
            (
                course.topic(topic).title if topic in course.topic_ids else topic,
                result.files.get(topic),
                tasks,
            )
            for topic, tasks in by_topic.items()
        ],
        reveal=reveal,
        part_key=part_key,
        styles=STYLES,
    )
