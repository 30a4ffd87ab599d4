"""What `grader verify` asks of a lesson."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from grader.course.folder import Course
from grader.errors import CourseError
from grader.lessons.running import run_lesson
from grader.lessons.stored import Lesson, source_path, stored_lesson, stored_path
from grader.report.markup import parser, to_html

_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_REMEDY = "Run: grader verify --write-stubs"


def lesson_problems(course: Course, topic_id: str) -> Iterator[str]:
    stored = stored_lesson(course, topic_id)
    try:
        # A stored copy shows that the figures can be drawn, and drawing is half of a lesson's time.
        lesson = run_lesson(course, topic_id, draws=stored is None)
    except CourseError as error:
        yield str(error)
        return
    yield from (f"{source_path(course, topic_id)}: {fault}" for fault in _faults(course, topic_id, lesson))
    if stored is None:
        yield f"{stored_path(course, topic_id)} was not made from the lesson as it is now. {_REMEDY}"
        return
    # Only numbers are compared, since each version of a library lays its output out in its own way.
    for old, new in zip_longest(_NUMBER.findall(_text(stored)), _NUMBER.findall(_text(lesson))):
        if old != new:
            yield (
                f"{stored_path(course, topic_id)} has {old or 'no number'} where the lesson's code now gives "
                f"{new or 'none'}. See that the words still fit. {_REMEDY}"
            )
            return


def _text(lesson: Lesson) -> str:
    return "\n\n".join(
        block if isinstance(block, str) else f"{block.alt}\n\n{block.caption}" for block in lesson.blocks
    )


def _faults(course: Course, topic_id: str, lesson: Lesson) -> Iterator[str]:
    text = _text(lesson)
    for name in re.findall(r"(?m)^ *(?:def|class) (\w+)", text):
        if course.topic(topic_id).task(name):
            yield f"it shows a definition of {name}, which is a task. Hide that cell, or use another name."
    if "{python}" in text:
        yield "it has code that is not run. A cell starts in the first column."
    for token in parser().parse(text):
        if token.type in ("inline", "math_block"):
            typed = token.content if token.type == "inline" else f"$${token.content}$$"
            html = to_html(typed)
            if "bad-formula" in html or re.sub(r"<code>.*?</code>", "", html).count("$") > typed.count(r"\$"):
                yield f"a formula in {typed[:60]!r} is malformed, or has a space inside or a digit outside its $."
            if "![" in typed and "!<a " in html:
                yield f"{typed[:60]!r} links an image, which no page loads. Draw it in a cell, with plt.imshow."
