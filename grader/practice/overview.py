"""Mastery by unit and topic, in a terminal, and the words that pages share with it."""

from rich.text import Text

from grader.course.folder import Course
from grader.practice.progress import History
from grader.practice.schedule import Ask, Mastery, Solve, next_due, share_of
from grader.practice.terminal import Terminal
from grader.report.wording import count

_BAR = 10


def show_mastery(terminal: Terminal, units: dict[str, list[Mastery]], step: Solve | Ask | None) -> None:
    rows = [row for unit in units.values() for row in unit]
    width = max([len(row.topic) + 2 for row in rows] + [len(title) for title in units], default=0)
    full, empty = "#." if terminal.console.options.ascii_only else "█·"
    lines = [Text(f"{'':{width}}  {'Mastery':{_BAR + 5}}  Tasks  Questions  Due", "dim")]
    for title, unit in units.items():
        share = share_of(unit)
        lines.append(Text(f"{terminal.spelled(title):{width}}  {'':{_BAR}} {percent(share):>4}", "bold"))
        for row in unit:
            filled = int(_BAR * row.share)
            tasks, questions = f"{row.tasks_passed}/{row.tasks}", f"{row.questions_right}/{row.questions}"
            line = Text.assemble(
                f"{'  ' + row.topic:{width}}  ",
                (full * filled, "green"),
                (empty * (_BAR - filled), "dim"),
                f" {percent(row.share):>4}  {tasks:>5}  {questions:>9}",
                (f"  {row.due:>3}" if row.due else "", "yellow"),
                (
                    f"  {count(row.tasks_not_checked, 'task')} not checked" if row.tasks_not_checked else "",
                    "blue",
                ),
            )
            lines.append(line)
    terminal.console.print(*lines, sep="\n", soft_wrap=True)
    terminal.say()
    if isinstance(step, Solve):
        what = f"the task {step.task.name} in {step.topic}"
    elif step:
        due = count(sum(row.due for row in rows), "question")
        what = f"{due} to review" if step.is_review else f"the questions of {step.source.topic}"
    terminal.say(f"Next is {what}: grader practice" if step else "Nothing is due now.", "bold")


def nothing_due(course: Course, history: History, now: float, only: str | None = None) -> str:
    back = next_due(course, history, now, only)
    return "Nothing is due now." + (f" There is more {_in(back - now)}." if back else "")


def percent(share: float) -> str:
    return f"{int(100 * share + 1e-9)}%"  # Rounded down, so that 100% means all of it.


def _in(seconds: float) -> str:
    length, unit = next(
        pair for pair in ((86400, "day"), (3600, "hour"), (60, "minute"), (0, "")) if seconds >= pair[0]
    )
    return f"in {count(round(seconds / length), unit)}" if length else "in a moment"
