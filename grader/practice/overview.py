"""Mastery by unit and topic, in a terminal."""

from statistics import fmean

from rich.text import Text

from grader.practice.schedule import Ask, Exercise, Mastery
from grader.practice.terminal import Terminal
from grader.report.wording import count

_BAR = 10


def show_mastery(terminal: Terminal, units: dict[str, list[Mastery]], step: Exercise | Ask | None) -> None:
    rows = [row for unit in units.values() for row in unit]
    width = max([len(row.topic) + 2 for row in rows] + [len(title) for title in units], default=0)
    full, empty = "#." if terminal.console.options.ascii_only else "█·"
    lines = [Text(f"{'':{width}}  {'Mastery':{_BAR + 5}}  Tasks  Questions  Due", "dim")]
    for title, unit in units.items():
        share = fmean(row.share for row in unit)
        lines.append(Text(f"{terminal.spelled(title):{width}}  {'':{_BAR}} {_percent(share)}", "bold"))
        for row in unit:
            filled = int(_BAR * row.share)
            tasks, questions = f"{row.tasks_passed}/{row.tasks}", f"{row.questions_right}/{row.questions}"
            line = Text.assemble(
                f"{'  ' + row.topic:{width}}  ",
                (full * filled, "green"),
                (empty * (_BAR - filled), "dim"),
                f" {_percent(row.share)}  {tasks:>5}  {questions:>9}",
                (f"  {row.due:>3}" if row.due else "", "yellow"),
                (
                    f"  {count(row.tasks_not_checked, 'task')} not checked" if row.tasks_not_checked else "",
                    "blue",
                ),
            )
            lines.append(line)
    terminal.console.print(*lines, sep="\n", soft_wrap=True)
    terminal.say()
    if isinstance(step, Exercise):
        what = f"the task {step.task.name} in {step.topic}"
    elif step:
        due = count(sum(row.due for row in rows), "question")
        what = f"{due} to review" if step.is_review else f"the questions of {step.source.topic}"
    terminal.say(f"Next is {what}: grader practice" if step else "Nothing is due now.", "bold")


def _percent(share: float) -> str:
    return f"{int(100 * share + 1e-9):>3}%"  # Rounded down, so that 100% means all of it.
