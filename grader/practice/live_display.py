"""Shows the verdicts of `check()`. The front end picks HTML or text."""

from pathlib import Path
from textwrap import indent

from IPython.display import publish_display_data

from grader.practice.live import Verdict
from grader.report.templates import render

_SIGNS = {"passed": "✓", "failed": "✗", "undecided": "○"}


def show(course_root: Path, verdicts: list[Verdict]) -> None:
    html = render(course_root, "report/live.html", verdicts=verdicts, signs=_SIGNS)
    publish_display_data({"text/html": html, "text/plain": "\n".join(map(_text, verdicts))})  # type: ignore[no-untyped-call]


def _text(verdict: Verdict) -> str:
    lines = [f"{_SIGNS[verdict.status]} {verdict.title}: {verdict.summary}"]
    for title, example in verdict.failures:
        details = (example.call, example.got and f"Yours: {example.got}", example.explanation)
        lines += [f"  {_SIGNS['failed']} {title}", *(indent(each, "    ") for each in details if each)]
    lines += (f"  {note}" for note in verdict.notes)
    if verdict.guide:  # Plain text cannot fold the model answer away.
        lines.append("  Write your answer and save. Then run this in a terminal: grader check --mark")
    return "\n".join(lines)
