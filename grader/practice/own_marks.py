"""`grader check --mark`: a learner marks their own written answers in a terminal."""

from contextlib import suppress

from grader.course.folder import Course
from grader.practice.progress import Progress
from grader.practice.self_marking import guide, self_mark, written_answers
from grader.practice.terminal import Stop, Terminal
from grader.records import Result, format_points


def mark_own_answers(course: Course, result: Result) -> None:
    """Each mark is saved as it is given. A blank answer is passed over, so its model answer stays unseen."""
    terminal, answers = Terminal(), written_answers(course, result)
    if not answers:
        terminal.say("There is no written answer for you to mark. If you have typed one, save the notebook.")
    with suppress(Stop):
        for part in answers:
            marked = self_mark(course, part, terminal.ticked_items(guide(course, part), part.answer))
            Progress(course).record_answer(marked)
            points = f"{format_points(marked.score)} of {format_points(marked.max_score)}"
            terminal.say(f"{part.title}: {points}, by your own mark.", "bold")
