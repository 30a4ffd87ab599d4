"""A topic's `rubric.toml`: the items with which people mark its written answers."""

import re
import tomllib
from collections.abc import Iterable
from difflib import SequenceMatcher
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from grader.course.toml_syntax import syntax_fault
from grader.errors import CourseError, did_you_mean
from grader.files import decode_text, write_file
from grader.parts import MARKED, Part

if TYPE_CHECKING:
    from grader.course.folder import Course

RUBRIC_FILE = "rubric.toml"
_QUIZ = "quiz"
_GAP = re.compile(r"^(?>[\s,\[]|#.*+)*+")  # What lies before an element of an array.
_USAGE = 'Write it as items = [{ points = 1, text = "Names the cause" }].'


class RubricItem(Struct, frozen=True):
    text: str
    points: Fraction  # Below zero, it deducts.


class Rubric(Struct, frozen=True):
    items: list[RubricItem] = []
    from_full: bool = False  # Whether an answer to which no item applies has all the points, or none.

    def score(self, applied: Iterable[RubricItem], worth: Fraction) -> Fraction:
        total = sum((item.points for item in applied), worth if self.from_full else Fraction(0))
        return min(max(total, Fraction(0)), worth)


class _Item(Struct, forbid_unknown_fields=True):
    points: Annotated[float, Meta(ge=-1e6, le=1e6)]
    text: Annotated[str, Meta(pattern=r"\S")]


class Entry(Struct, forbid_unknown_fields=True):
    """One question's table."""

    answer: str = ""  # Markdown. It is shown in place of the solution.
    notes: str = ""  # Markdown, for markers. It is shown below the model answer.
    start: Literal["zero", "full"] | None = None
    items: list[_Item] = []

    @property
    def rubric(self) -> Rubric:
        items = [RubricItem(item.text.strip(), Fraction(repr(item.points))) for item in self.items]
        return Rubric(items, self.start == "full" if self.start else _only_deducts(items))


def rubric_path(course: "Course", topic_id: str) -> Path:
    """In the author's own folder: grading does not read the rubric, so a private copy lacks it."""
    return course.origin / "reference" / topic_id / RUBRIC_FILE


def table_of(part: Part) -> tuple[str, ...]:
    """The name of a part's table, as in `[q2]` or `[quiz.why]`."""
    return (_QUIZ, part.name) if part.in_quiz else (part.name.removesuffix(MARKED),)


def read_rubric(course: "Course", part: Part) -> Rubric:
    return read_entry(course, part).rubric


def read_entry(course: "Course", part: Part) -> Entry:
    return read_entries(rubric_path(course, part.topic)).get(table_of(part), Entry())


def read_entries(path: Path) -> dict[tuple[str, ...], Entry]:
    text = _text(path)
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise syntax_fault(path, text, error) from None
    tables: dict[tuple[str, ...], Any] = {}
    if isinstance(quiz := document.get(_QUIZ), dict):
        tables = {(_QUIZ, name): quiz.pop(name) for name in list(quiz) if isinstance(quiz[name], dict)}
    tables |= {(name,): table for name, table in document.items() if table or name != _QUIZ}
    return {name: _entry(path, ".".join(name), table) for name, table in tables.items()}


def write_rubric(course: "Course", part: Part, rubric: Rubric) -> Path:
    """Changes that part's items and nothing else: comments and model answers stay as they were typed."""
    path = rubric_path(course, part.topic)
    if read_rubric(course, part) != rubric:
        write_file(path, with_rubric(_text(path), table_of(part), rubric))
    return path


def with_rubric(text: str, name: tuple[str, ...], rubric: Rubric, *, notes: str = "") -> str:
    """The text of a rubric file, with one question's rubric set."""
    import tomlkit

    document = tomlkit.parse(text and text.removesuffix("\n") + "\n")
    table: Any = document
    for key in name:
        if key not in table:
            table[key] = tomlkit.table(is_super_table=name == (_QUIZ, name[-1]) and table is document)
        table = table[key]
    if notes:
        table["notes"] = tomlkit.string(notes, multiline="\n" in notes)
    if "start" in table or rubric.from_full != _only_deducts(rubric.items):
        table["start"] = "full" if rubric.from_full else "zero"
    old = table.get("items", tomlkit.array())
    is_array = isinstance(old, tomlkit.items.Array)
    origins = _origins([row["text"].strip() for row in old], [item.text for item in rubric.items])
    commented = _commented(old) if is_array else []
    rows = []
    for item, origin in zip(rubric.items, origins, strict=True):
        row = old[origin] if origin is not None else tomlkit.inline_table() if is_array else tomlkit.table()
        points = int(item.points) if item.points.denominator == 1 else float(item.points)
        row.update(
            {key: new for key, new in (("points", points), ("text", item.text)) if row.get(key) != new}
        )
        rows.append(row)
    if is_array:  # tomlkit cannot move an element of an array with its comments.
        lines = []
        for row, origin in zip(rows, origins, strict=True):
            above, beside = ("", "") if origin is None else commented[origin]
            lines.append(f"{above}\n    {row.as_string()},{beside}")
        table["items"] = tomlkit.array(f"[{''.join(lines)}{commented[-1][0]}\n]")
    else:
        # Comments below the last item introduce the next question, but tomlkit counts them as that item's.
        body, below = old[-1].value.body, list[Any]()
        while body[-1][0] is None:
            below.insert(0, body.pop()[1])
        old.clear()
        old.extend(rows)
        for line in below:
            (rows[-1] if rows else table).add(line)
    return tomlkit.dumps(document)


def _origins(old: list[str], new: list[str]) -> list[int | None]:
    """Which old item each new one is: that of the same text, or else one that it has replaced."""
    origins = [old.index(text) if text in old else None for text in new]
    for _, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        gone = (at for at in range(start, end) if old[at] not in new)
        for at in range(first, last):
            if origins[at] is None:
                origins[at] = next(gone, None)
    return origins


def _commented(array: Any) -> list[tuple[str, str]]:
    """The comments above and beside each element of a TOML array, and lastly those below them all."""
    rest, gaps = array.as_string(), []
    for row in array:
        element_on = _GAP.sub("", rest, count=1)
        gaps.append(rest.removesuffix(element_on))
        rest = element_on.removeprefix(row.as_string())
    gaps.append(rest)
    lines = [[_comment(line) for line in gap.split("\n")] for gap in gaps]
    above = ["".join(f"\n    {each}" for each in some[bool(at) :] if each) for at, some in enumerate(lines)]
    return list(zip(above, [*(some[0] and f"  {some[0]}" for some in lines[1:]), ""], strict=True))


def _comment(line: str) -> str:
    return "".join(line.partition("#")[1:]).rstrip()


def _text(path: Path) -> str:
    text = decode_text(path.read_bytes()) if path.is_file() else ""
    if text is None:
        raise CourseError(path, None, "this is not plain text. Save it as UTF-8.")
    return text


def _only_deducts(items: list[RubricItem]) -> bool:
    return any(item.points < 0 for item in items) and all(item.points <= 0 for item in items)


def _entry(path: Path, name: str, table: object) -> Entry:
    if not isinstance(table, dict):
        raise CourseError(path, None, f"{name} belongs to no question. Put a line such as [q2] above it.")
    known = Entry.__struct_fields__
    for key in table:
        if key not in known:
            remedy = did_you_mean(key, known) or f" The settings are: {', '.join(known)}."
            raise CourseError(path, None, f"[{name}] has no setting {key}.{remedy}")
    try:
        return msgspec.convert(table, Entry)
    except msgspec.ValidationError as error:
        remedy = 'It is "zero" or "full".' if "$.start" in str(error) else _USAGE
        raise CourseError(path, None, f"in [{name}]: {error}. {remedy}") from None
