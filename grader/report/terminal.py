"""A result in the terminal.

Everything is printed as `Text`, never as rich's markup, and through `printable`: a student's words can
neither style the output nor send escapes to the terminal. Words, not only colours, carry each verdict.
"""

from fractions import Fraction
from io import StringIO

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from grader.files import printable
from grader.records import (
    Example,
    Note,
    PartResult,
    Place,
    Result,
    for_student,
    format_points,
)
from grader.report import wording
from grader.report.spelling import to_ascii

_LONGEST_TEXT = 20_000
_PLACES_OF_A_NOTE = 5
# A sign, its ASCII form and a colour.
_SIGNS = {
    "passed": ("✓", "+", "green"),
    "partial": ("◐", "~", "yellow"),
    "failed": ("✗", "x", "red"),
    "unclear": ("?", "?", "yellow"),
    "not_checked": ("?", "?", "blue"),
    "grader_error": ("!", "!", "magenta"),
}
_OPEN = ("○", "-", "dim")
PLAIN_WIDTH = 96

StyledText = tuple[str, str]  # Printable text and its style.


def show_result(console: Console, result: Result, *, first_failure_only: bool = False) -> None:
    """Lists every task and explains those that fail; with `first_failure_only`, only the first of them."""
    with console:  # One write, so that a watched screen does not flicker.
        _Printer(console).result(for_student(result), first_failure_only)


def plain_result(result: Result) -> str:
    """What `show_result` prints without colour at PLAIN_WIDTH."""
    text = StringIO()
    show_result(Console(file=text, width=PLAIN_WIDTH, color_system=None, force_jupyter=False), result)
    return text.getvalue()


class _Printer:
    """What is said, and in which order."""

    def __init__(self, console: Console) -> None:
        self.console = console
        self.ascii_only = console.options.ascii_only

    def line(self, *pieces: StyledText, wraps: bool = True) -> None:
        # What is not wrapped is code or a value, where a backtick means nothing.
        texts = [_highlighted(piece) if wraps else Text(*piece) for piece in pieces]
        self.console.print(Text.assemble(*texts), soft_wrap=not wraps)

    def markdown(self, text: str) -> None:
        from grader.report.terminal_markdown import TerminalMarkdown

        if text:
            self.console.print(Padding(TerminalMarkdown(text), (0, 0, 0, 2)))

    def result(self, result: Result, first_failure_only: bool) -> None:
        parts = result.parts if result.status in ("graded", "grader_error") else []
        self.overview(result, parts)
        for note, places in wording.merged(result.notes):
            self.note(note, places)
        failing = [part for part in parts if wording.needs_explaining(part)]
        for part in failing[:1] if first_failure_only else failing:
            self.line()
            self.say(
                f"{part.title}: {wording.VERDICTS[part.status].lower()}",
                style=f"bold {_SIGNS.get(part.status, _OPEN)[2]}",
            )
            self.part(part)
        if parts or result.notes:
            self.line()
        self.verdict(result)

    def overview(self, result: Result, parts: list[PartResult]) -> None:
        width = max((len(part.title) for part in parts), default=0)
        points_width = max((len(_points(part)) for part in parts), default=0)
        heading = None
        for part in parts:
            file = "quiz" if part.in_quiz else result.files.get(part.topic)
            if heading != (heading := f"{part.topic} ({file})" if file else part.topic):
                self.say(heading, style="bold")
            points = f"{_points(part):>{points_width}}  " if result.max_score else ""
            verdict = wording.VERDICTS[part.status].lower() + (
                ", with follow-through" if part.follow_through else ""
            )
            self.line(
                ("  ", ""),
                self.sign(part.status),
                self.text(f" {part.title:{width}}  {points}"),
                (verdict, _SIGNS.get(part.status, _OPEN)[2]),
            )
        if any(task.status == "not_checked" for task in parts):
            self.say(f"Not checked: {wording.NOT_CHECKED}", 2, "dim")
        if any(task.follow_through and task.status == "passed" for task in parts):
            self.say(
                "With follow-through: your code there is right when the earlier answers that it uses "
                "are right. One mistake costs points only once.",
                2,
                "dim",
            )

    def note(self, note: Note, places: list[Place]) -> None:
        self.line()
        self.say(f"{'Repaired' if note.kind == 'repair' else 'Note'}: {note.text}")
        for place in places[:_PLACES_OF_A_NOTE]:
            self.place(place)
        if rest := places[_PLACES_OF_A_NOTE:]:
            self.say(f"and {wording.count(len(rest), 'more line')}", 2, "dim")

    def part(self, part: PartResult) -> None:
        """Shows whichever fields its kind has filled."""
        self.markdown(part.prompt)
        self.block("You answered", part.answer, "")
        if part.in_quiz or (part.mistake and "$" in part.feedback):
            self.markdown(part.feedback)
        else:
            self.say(part.feedback, 2)
        self.place(wording.own_place(part))
        if part.cause:
            self.say(part.cause.text, 2, "bold")
            for place in part.cause.places:
                self.place(place)
        if part.follow_through:
            self.say(wording.follow_through(part), 2)
        said = part.feedback + (part.example.explanation if part.example else "")
        for check in part.checks:
            if check.status in ("failed", "partial", "grader_error"):
                self.line(("  ", ""), self.sign(check.status), (" ", ""), self.text(check.title))
                if check.problem not in said:
                    self.say(check.problem, 4, "dim")
                    said += check.problem
        if part.example:
            self.example(part.example, part)

    def example(self, example: Example, part: PartResult) -> None:
        self.line()
        self.block("Try this", example.call, "cyan")
        # Only the call must stay in the first column, to be pasted.
        self.block("You got", _indented(example.got), "red")
        self.block(wording.expected_heading(example), _indented(example.expected), "green")
        self.block("It printed", _indented(example.printed), "")
        if example.explanation not in part.feedback:
            self.say(example.explanation, 2)
        if example.place != part.place:
            self.place(example.place)

    def verdict(self, result: Result) -> None:
        if result.score is None:
            self.say(f"{wording.STATES[result.status]}. {result.problem}".strip(), style="bold")
        elif wording.is_self_check(result):
            self.say(f"{wording.tally(result)}.", style="bold")
        elif waiting := sum(result.unmarked.values(), Fraction(0)):
            so_far = f"{format_points(result.score)} of {wording.points(result.max_score - waiting)} so far"
            self.say(f"{so_far}: {wording.tally(result)}.", style="bold")
            self.say(f"Awaiting marking: {wording.points(waiting)}.")
        else:
            score = f"{format_points(result.score)} of {wording.points(result.max_score)}"
            complete = result.score == result.max_score
            self.say(f"{score}: {wording.tally(result)}.", style="bold green" if complete else "bold")
        if result.unchecked:
            self.say(wording.unchecked(result))

    def place(self, place: Place | None) -> None:
        if place:
            self.block(wording.place(place), place.code.strip(), "cyan", always=True)

    def block(self, heading: str, content: str, style: str, *, always: bool = False) -> None:
        """Code or a value, never wrapped, so that a copy of it still runs."""
        if not content and not always:
            return
        shown = printable(content, _LONGEST_TEXT).rstrip()
        label = self.text(f"  {heading}{':' if content else ''}", "dim")
        between = "\n" if "\n" in shown else " " * max(14 - len(label[0]), 1)
        self.line(label, (between if content else "", ""), (shown, style), wraps=False)

    def say(self, words: str, indent: int = 0, style: str = "") -> None:
        if words:
            width = max(self.console.width - indent, 20)
            for line in _highlighted(self.text(words, style)).wrap(self.console, width):
                line.rstrip()
                self.console.print(Text.assemble(" " * indent, line), soft_wrap=True)

    def text(self, words: str, style: str = "") -> StyledText:
        cleaned = printable(words, _LONGEST_TEXT)
        return to_ascii(cleaned) if self.ascii_only else cleaned, style

    def sign(self, status: str) -> StyledText:
        sign, plain, style = _SIGNS.get(status, _OPEN)
        return plain if self.ascii_only else sign, style


def _highlighted(piece: StyledText) -> Text:
    text = Text(*piece)
    text.highlight_regex(r"`[^`\n]+`", "cyan")
    return text


def _indented(value: str) -> str:
    return "    " + value.replace("\n", "\n    ") if "\n" in value.rstrip() else value


def _points(part: PartResult) -> str:
    score = "?" if part.status in ("grader_error", "unmarked") else format_points(part.score)
    return f"{score}/{format_points(part.max_score)}"
