"""Lessons, questions and hints in a terminal."""

import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from textwrap import wrap
from typing import TYPE_CHECKING

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from grader.course.folder import Course
from grader.course.topic import Task
from grader.files import user_folder, write_file
from grader.practice.sketch import sketch
from grader.quiz.bank import Variant
from grader.quiz.base import LETTERS
from grader.quiz.marking import mark_answer, self_marked
from grader.records import PartResult
from grader.report.spelling import to_ascii
from grader.report.terminal_markdown import TerminalMarkdown

if TYPE_CHECKING:
    from grader.practice.self_marking import Guide

_READABLE_WIDTH = 100
_BLOCK_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)(?:>|[-+*#](?= |$)))")  # As in the option `> 5`.


class Stop(Exception):
    """The learner has had enough."""


def no_more_hints(task: Task) -> str:
    more = "no more hints" if task.hints else "no hints"
    case = "a small case" if task.kind == "cells" else "its example"
    advice = "" if task.kind == "written" else f" Work {case} by hand, then compare each step."
    return f"There are {more} for {task.name}.{advice}"


class Terminal:
    def __init__(self) -> None:
        self.console = Console(highlight=False)
        self.console.width = min(self.console.width, _READABLE_WIDTH)
        self.is_person = sys.stdin is not None and sys.stdin.isatty()

    def say(self, words: str = "", style: str = "") -> None:
        words = self.spelled(words)
        # An address or a path is never broken, so that it can be clicked or copied.
        for line in wrap(words, self.console.width, break_long_words=False, break_on_hyphens=False) or [""]:
            self.console.print(Text(line, style), soft_wrap=True)

    def markdown(self, text: str, indent: int = 0) -> None:
        self._print(Padding(TerminalMarkdown(text), (0, 0, 0, indent)))

    def listen(self, prompt: str) -> str:
        """A line of input. Raises Stop at `quit`, Ctrl-C or the end of the input."""
        if self.is_person:
            with suppress(ImportError):
                import readline  # noqa: F401  # Arrow keys then edit the line.
        with suppress(AttributeError, OSError):
            sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
        try:
            typed = input(prompt).strip()
        except (EOFError, KeyboardInterrupt):
            self.say()
            raise Stop from None
        if not self.is_person:
            self.say()
        if typed.casefold() in ("quit", "exit"):
            raise Stop
        return typed

    def lesson(self, course: Course, topic_id: str) -> None:
        # A quiz's first question need not wait for these.
        from grader.lessons.reading import lesson_of
        from grader.lessons.stored import figure_path

        self.say(course.topic(topic_id).title, "bold")
        self.say()
        for block in lesson_of(course, topic_id).blocks:
            if isinstance(block, str):
                self.markdown(block)
            else:
                self.markdown(f"**Figure {block.number}.** {block.caption}\n\n> {block.alt}")
                if (path := figure_path(course, topic_id, block.number)).is_file():
                    self.say(path.as_uri(), "dim")
            self.say()

    def hints(self, task: Task, requests: int) -> None:
        """The hints that have been asked for, the newest last."""
        for number, hint in enumerate(task.hints[:requests], 1):
            self.markdown(f"**Hint {number} of {len(task.hints)} for `{task.name}`:** {hint}")
        if requests > len(task.hints):
            self.say(no_more_hints(task))

    def question(self, course: Course, variant: Variant, heading: str, *, open_chart: bool = True) -> None:
        question = variant.question
        self.say()
        self.say(heading, "bold cyan")
        self.markdown(question.prompt)
        if question.chart:
            self.say()
            self._chart(course, variant, open_chart)
        self._listing([f"{number}." for number in range(1, len(question.items) + 1)], question.items)
        self._listing([f"{letter})" for letter in LETTERS], question.options)
        self.say()
        self.say(question.instruction, "dim")

    def answer(self, variant: Variant) -> PartResult:
        """Asks until the answer is clear, or the learner gives up on it."""
        while True:
            typed = self.listen("> ")
            if typed.casefold() in ("?", "skip"):
                return mark_answer(variant, "")
            if variant.source.is_essay and typed:
                return self._compared(variant, typed)
            result = mark_answer(variant, typed)
            if result.status not in ("unclear", "not_attempted", "unmarked"):
                return result
            self.say(f"{result.feedback} Type ? to see the answer, or quit to stop.".strip(), "yellow")

    def _compared(self, variant: Variant, first_line: str) -> PartResult:
        """Takes the rest of an essay, and has the learner judge it by the model answer."""
        lines = [first_line]
        while line := self.listen("Go on, or press Enter to finish > "):
            lines.append(line)
        result = mark_answer(variant, "\n".join(lines))
        self.verdict(result)
        credits = {"a": Fraction(1), "s": Fraction(1, 2), "n": Fraction(0)}
        while (
            share := self.listen("Does yours say all, some or none of that? > ")[:1].casefold()
        ) not in credits:
            self.say("Type all, some or none.", "yellow")
        return self_marked(result, credits[share])

    def ticked_items(self, guide: "Guide", answer: str) -> list[int]:
        """Sets the learner's written answer beside the model answer, and asks about each item of the rubric."""
        self.say()
        self.markdown(guide.question)
        for heading, text in (("Your answer", answer), ("A model answer", guide.model_answer)):
            self.say()
            self.say(heading, "bold")
            self.markdown(text, 2)
        self.say()
        ticked = []
        for at, item in enumerate(guide.items):
            self.markdown(f"**{at + 1} of {len(guide.items)}.** {item.text}")
            while (typed := self.listen("Is that true of yours? > ")[:1].casefold()) not in ("y", "n"):
                self.say("Type yes, no or quit.", "yellow")
            ticked += [at] * (typed == "y")
        return ticked

    def verdict(self, result: PartResult) -> None:
        if result.needs_a_person:
            if result.status == "unmarked":
                self.say("A model answer", "bold")
                self.markdown(f"{result.key}\n\n{result.explanation}", 2)
            return
        if result.status == "passed":
            self.say("Right.", "bold green")
        elif result.status == "partial":
            self.say(f"Partly right: {float(result.score / (result.max_score or 1)):.0%}.", "bold yellow")
        elif result.status == "failed":
            self.say("Not right.", "bold red")
        if result.feedback:
            self.markdown(result.feedback, 2)
        if result.status != "passed":
            self.say("The answer", "bold")
            for part in result.key.split("\n\n") if "```" not in result.key else [result.key]:
                self.markdown(part, 2)
            self.say("Why", "bold")
        self.markdown(result.explanation, 2)

    def spelled(self, words: str) -> str:
        return to_ascii(words) if self.console.options.ascii_only else words

    def _listing(self, labels: list[str], texts: Sequence[str]) -> None:
        grid = Table.grid(padding=(0, 1, 0, 0))
        for label, text in zip(labels, texts, strict=False):
            inline = text if "\n" in text else _BLOCK_START.sub(r"\1\\\2", text)
            grid.add_row(Text(f"  {label}", "bold"), TerminalMarkdown(inline))
        if texts:
            self.say()
            self._print(grid)

    def _print(self, renderable: RenderableType) -> None:
        """Without rich's padding at the ends of lines, and its runs of blank lines around tables."""
        lines = [
            Text.assemble(*((part.text, part.style or "") for part in line))
            for line in self.console.render_lines(renderable, pad=False)
        ]
        for line, following in zip(lines, [*lines[1:], Text()], strict=False):
            line.rstrip()
            if line or following.plain.strip():
                self.console.print(line, soft_wrap=True)

    def _chart(self, course: Course, variant: Variant, open_chart: bool) -> None:
        # Most questions need neither.
        import webbrowser

        from grader.report.quiz_paper import render_questions

        source, chart = variant.source, variant.question.chart
        assert chart is not None
        path = (user_folder() / "charts" / f"{source.topic}-{source.line}.html").absolute()
        write_file(path, render_questions(course, course.topic(source.topic).title, [variant]))
        self.console.print(Text(self.spelled(sketch(chart, self.console.width))), soft_wrap=True)
        self.say(f"{chart.description.rstrip('.')}. In full: {path.as_uri()}", "dim")
        # With no desktop, a text browser would take over the terminal.
        has_desktop = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ)
        if open_chart and self.console.is_terminal and has_desktop:
            webbrowser.open(path.as_uri())
