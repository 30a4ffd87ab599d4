"""An author's `solution.ipynb`, read into its settings, its questions, and cells with and without solutions."""

import ast
import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from zlib import crc32

import msgspec
from msgspec import Meta, Struct

from grader.course.cell_code import parse_cell
from grader.course.marks import ANSWER_PROMPT, BadMark, Split, split_code, split_prose
from grader.course.topic import BOTH_WAYS
from grader.errors import CourseError, did_you_mean
from grader.files import decode_text

Seed = Annotated[int, Meta(ge=0, lt=2**32)]

_HEADING = re.compile(
    r"\s*#+ *(ASSIGNMENT +CONFIG|(?:BEGIN|END) +(?:QUESTION|SOLUTION|TESTS)|PROMPT)[ \t]*(?:\n|$)", re.I
)
_KEPT_TAGS = ("raises-exception",)


class Settings(Struct, forbid_unknown_fields=True):
    title: str = ""
    files: list[str] = []
    downloads: dict[str, str] = {}
    seed: Seed | None = None
    solution: bool = True
    self_marked: bool = False


class QuestionSettings(Struct, forbid_unknown_fields=True):
    name: str
    points: Annotated[float, Meta(ge=0, le=1e6)] = 1
    title: str = ""
    manual: bool = False
    marked_points: Annotated[float, Meta(ge=0, le=1e6)] = 0
    seed: Seed | None = None
    hints: list[str] = []
    forbid: list[Annotated[str, Meta(pattern=r"^\w+(\.\w+)+$")]] = []


Options = TypeVar("Options", Settings, QuestionSettings)


@dataclass
class Cell:
    number: int  # In the author's notebook, from 1, counting cells of every type.
    id: str
    type: Literal["code", "markdown", "raw"]
    prompt: str | None  # What students get. None where the handout lacks the cell.
    solution: str | None  # What the reference runs. None for a cell that only the handout has.
    question: str = ""
    secret: frozenset[int] = frozenset()  # The lines of `solution`, from 1, that students must write.
    seed: int | None = None
    is_answer: bool = False
    attachments: dict[str, Any] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    outputs: object = None  # As Jupyter saved them. They may show the solution, so only markers see any.

    @cached_property
    def tree(self) -> ast.Module | None:
        return parse_cell(self.solution or "") if self.type == "code" else None


@dataclass
class Question:
    settings: QuestionSettings
    begins: int  # The numbers of its two raw cells.
    ends: int = 0
    cells: list[Cell] = field(default_factory=list)


@dataclass
class Master:
    path: Path
    settings: Settings = field(default_factory=Settings)
    cells: list[Cell] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)

    def fault(self, cell: int, message: str) -> CourseError:
        return CourseError(f"{self.path}, cell {cell}", None, message)


class _Saved(Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str] = ""
    id: str = ""
    metadata: dict[str, Any] = {}
    attachments: dict[str, Any] | None = None
    outputs: Any = None


class _Notebook(Struct):
    cells: list[_Saved]


def split_mark(source: str) -> tuple[str, str]:
    """A cell's heading, such as "BEGIN QUESTION", however it was typed; and what follows it."""
    heading = _HEADING.match(source.replace("\r\n", "\n"))
    return (" ".join(heading[1].upper().split()), heading.string[heading.end() :]) if heading else ("", "")


def read_master(path: Path) -> Master:
    try:
        saved = msgspec.convert(json.loads(decode_text(path.read_bytes()) or ""), _Notebook).cells
    except (ValueError, msgspec.ValidationError) as error:
        raise CourseError(path, None, f"this is no notebook ({error}). Save it again from Jupyter.") from None
    reader = _Reader(Master(path))
    for number, cell in enumerate(saved, 1):
        try:
            reader.read(number, cell)
        except BadMark as error:
            raise reader.master.fault(number, str(error)) from None
    return reader.finish()


class _Reader:
    def __init__(self, master: Master) -> None:
        self.master = master
        self._question: Question | None = None
        self._block = 0  # The number of an open `# BEGIN SOLUTION` cell.
        self._ids: set[str] = set()
        self._has_settings = False

    def read(self, number: int, saved: _Saved) -> None:
        source = "".join(saved.source).replace("\r\n", "\n")
        heading, (mark, rest) = _HEADING.match(source), split_mark(source)
        if saved.cell_type != "raw":
            # In code and prose, solution marks and a heading such as "# Prompt" have meanings of their own.
            if (
                heading
                and heading[1].isupper()
                and mark != "PROMPT"
                and not ("SOLUTION" in mark and rest.strip())
            ):
                raise BadMark(f"# {mark} is in a {saved.cell_type} cell. Change the cell's type to Raw.")
            self._add(number, saved, (split_code if saved.cell_type == "code" else split_prose)(source))
        elif mark == "PROMPT":
            self._keep(Cell(number, saved.id, "code", rest, None, is_answer=True))
        elif mark:
            self._follow(number, mark, rest)
        elif re.match(r"\s*#* *(BEGIN|END|ASSIGNMENT)\b", source, re.I):
            first = source.strip().split("\n")[0]
            marks = [
                "# ASSIGNMENT CONFIG",
                *(f"# {a} {b}" for a in ("BEGIN", "END") for b in ("QUESTION", "SOLUTION")),
            ]
            remedy = did_you_mean(first.upper(), marks) or f" The marks are: {', '.join(marks)}."
            raise BadMark(f"{first} is no mark.{remedy} Settings go on the lines below a mark.")
        else:
            self._add(number, saved, Split(source, source))

    def finish(self) -> Master:
        if self._block:
            raise self.master.fault(
                self._block, "this solution is never ended. Add a raw cell: # END SOLUTION"
            )
        if self._question:
            raise self.master.fault(
                self._question.begins, "this question is never ended. Add a raw cell: # END QUESTION"
            )
        return self.master

    def _follow(self, number: int, mark: str, rest: str) -> None:
        if "TESTS" in mark:
            raise BadMark(
                "tests belong in checks.py. Move them there, or convert the notebook with: grader import"
            )
        if self._block and mark != "END SOLUTION":
            raise BadMark(
                f"the solution that cell {self._block} begins is still open. Add a raw cell above: # END SOLUTION"
            )
        if rest.strip() and mark not in ("ASSIGNMENT CONFIG", "BEGIN QUESTION"):
            raise BadMark(f"# {mark} must be alone in its cell. Move the rest into a cell of its own.")
        match mark:
            case "ASSIGNMENT CONFIG":
                if self._has_settings or self.master.questions:
                    raise BadMark("settings go in one cell, at the top. Move these there.")
                self.master.settings, self._has_settings = _options(rest, Settings), True
            case "BEGIN QUESTION":
                self._begin(number, _options(rest, QuestionSettings))
            case "END QUESTION":
                if not self._question:
                    raise BadMark(
                        "# END QUESTION ends nothing. Remove it, or add a raw cell above: # BEGIN QUESTION"
                    )
                self._question.ends, self._question = number, None
            case "BEGIN SOLUTION":
                self._block = number
            case _:
                self._end_block()

    def _begin(self, number: int, settings: QuestionSettings) -> None:
        # It is part of its checks' names, and of a cell's id.
        if not re.fullmatch(r"\w{1,58}", settings.name, re.ASCII):
            raise BadMark(
                f"{settings.name!r} cannot be a question's name. Use letters, digits and _, as in q1a."
            )
        if settings.manual and settings.marked_points:
            raise BadMark(BOTH_WAYS)
        if self._question:
            raise BadMark(
                f"{self._question.settings.name} is still open. Add a raw cell above: # END QUESTION"
            )
        for other in self.master.questions:
            if other.settings.name == settings.name:
                raise BadMark(
                    f"the question in cell {other.begins} is named {settings.name} too. Rename one."
                )
        self._question = Question(settings, number)
        self.master.questions.append(self._question)

    def _end_block(self) -> None:
        if not self._block:
            raise BadMark("# END SOLUTION ends nothing. Remove it, or add a raw cell above: # BEGIN SOLUTION")
        cells = [cell for cell in self.master.cells if cell.number > self._block]
        code = [cell for cell in cells if cell.type == "code" and (cell.solution or "").strip()]
        # Where no line says what the solution is, all of it is.
        if self.master.settings.solution and not any(cell.is_answer for cell in cells if cell.type == "code"):
            for cell in code:
                magic = re.match(r"(\s*%%.*\n)?", cell.solution or "")
                cell.prompt = f"{magic and magic[0]}..." if cell is code[0] else None
                cell.is_answer = True
                cell.secret = frozenset(range(1, (cell.solution or "").count("\n") + 2))
        settings = self._question.settings if self._question else None
        is_written = not code or bool(settings and (settings.manual or settings.marked_points))
        prose = [cell for cell in cells if cell.type != "code"]
        for cell in prose:
            cell.prompt, cell.is_answer = ANSWER_PROMPT if cell is prose[0] and is_written else None, True
        self._block = 0

    def _add(self, number: int, saved: _Saved, split: Split) -> None:
        is_answer = split.prompt != split.solution
        cell = Cell(number, saved.id, saved.cell_type, split.prompt, split.solution, is_answer=is_answer)
        cell.secret, cell.seed, cell.attachments = split.secret, split.seed, saved.attachments or {}
        cell.outputs = saved.outputs
        tags = saved.metadata.get("tags")
        cell.tags = [tag for tag in _KEPT_TAGS if isinstance(tags, list) and tag in tags]
        if is_answer and not split.prompt.strip():
            cell.prompt = None
        if not is_answer and (self._question or self._block):
            # A notebook may hold a prompt where it has no solution.
            cell.secret = _blanks(cell)
            cell.is_answer = bool(cell.secret) or split.prompt.strip() in (ANSWER_PROMPT, "YOUR ANSWER HERE")
        self._keep(cell)

    def _keep(self, cell: Cell) -> None:
        # The cells that the handout adds have ids of their own.
        if (
            not re.fullmatch(r"(?!check-|set-up-check$)[\w-]{1,64}", cell.id, re.ASCII)
            or cell.id in self._ids
        ):
            # By content, so that a cell keeps its id when others are added.
            stem = f"cell-{crc32((cell.prompt or '').encode(errors='replace')):08x}"
            cell.id = next(
                name for at in range(len(self._ids) + 1) if (name := f"{stem}-{at}") not in self._ids
            )
        self._ids.add(cell.id)
        self.master.cells.append(cell)
        if self._question:
            cell.question = self._question.settings.name
            self._question.cells.append(cell)


def _blanks(cell: Cell) -> frozenset[int]:
    """The lines of a code cell that wait to be filled in."""
    blank = re.compile(r"[^#]*?((^|[=(,]|return)\s*\.\.\.\s*($|[#,);])|raise NotImplementedError)")
    lines = (cell.solution or "").split("\n") if cell.type == "code" else []
    return frozenset(number for number, line in enumerate(lines, 1) if blank.match(line))


def _options(text: str, kind: type[Options]) -> Options:
    import yaml

    example = "name: q1" if kind is QuestionSettings else "files: [prices.csv]"
    try:
        given = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)) or {}
    except yaml.YAMLError as error:
        raise BadMark(
            f"the settings are not YAML ({getattr(error, 'problem', error)}). "
            f'Write one a line, as in {example}, and put "quotes" around text that has a colon.'
        ) from None
    known = kind.__struct_fields__
    for key in given if isinstance(given, dict) else ():
        if key not in known:
            remedy = did_you_mean(str(key), known) or f" Remove it. The settings are: {', '.join(known)}."
            raise BadMark(f"there is no setting {key}.{remedy}")
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise BadMark(f"{error}. Write the settings below the mark, one a line, as in {example}") from None
