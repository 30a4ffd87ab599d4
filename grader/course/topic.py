"""A topic as plain data, read from the source of `solution.py` without running it."""

import ast
import sys
from fractions import Fraction
from inspect import cleandoc
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from grader.errors import CourseError, did_you_mean
from grader.files import decode_text
from grader.parts import MARKED, Part, PartKind

BOTH_WAYS = (
    "manual gives all the points to a person, and marked_points adds some to the checks'. Keep one of them."
)

LESSON_FILE = "lesson.md"


class Task(Struct, frozen=True, kw_only=True):
    name: str
    # A notebook's question is answered in `cells`, which checks judge. A person marks a `written` task of either.
    kind: Literal["function", "class", "variable", "cells", "written"]
    points: Fraction
    doc: str
    uses: list[str]
    hints: list[str]
    forbid: list[str]
    line: int
    rtol: float | None = None
    atol: float | None = None
    marked_points: Fraction = Fraction(0)  # What a person gives, besides the checks' `points`.

    # Of a notebook's question.
    title: str = ""  # Its own number and title.
    names: list[str] = []  # Those that its checks read and its cells set.
    sets: list[str] = []  # Those that its solution sets or changes. A handout has none.
    seed: int | None = None
    has_prompt: bool = True  # False where there is nothing to fill in.

    @property
    def answer_names(self) -> set[str]:
        """The global names that hold a student's answer."""
        return set(self.names) if self.kind in ("cells", "written") else {self.name}


class Topic(Struct, frozen=True, kw_only=True):
    """Holds nothing secret: a handout carries it."""

    id: str
    title: str
    lesson: str  # Markdown, without the title.
    tasks: list[Task]
    libraries: list[str]  # What the solution imports, outside the standard library.

    is_notebook: bool = False
    has_solution: bool = True  # An imported notebook may hold only prompts.
    is_self_marked: bool = False  # A learner may see its model answers and rubrics, and mark their own.
    files: list[str] = []  # Those beside the notebook that students get, by their paths from it.
    downloads: dict[str, str] = {}  # The file beside the notebook that answers each URL.

    @property
    def parts(self) -> list[Part]:
        """A task with both checked and marked points is two parts."""
        parts = []
        for task in self.tasks:
            parts.append(part := self.part(task))
            if task.marked_points:
                name, title = task.name + MARKED, f"{part.title} (marked)"
                parts.append(
                    Part(topic=self.id, name=name, kind="written", title=title, max_score=task.marked_points)
                )
        return parts

    @property
    def checked_tasks(self) -> list[Task]:
        """Those that need no person to mark them."""
        return [task for task in self.tasks if task.kind != "written"]

    def part(self, task: Task) -> Part:
        kind: PartKind = "written" if task.kind == "written" else "task"
        return Part(
            topic=self.id, name=task.name, kind=kind, title=task.title or task.name, max_score=task.points
        )

    def task(self, name: str) -> Task | None:
        return next((task for task in self.tasks if task.name == name), None)

    def helpers_of(self, name: str) -> list[str]:
        """The tasks that one uses, directly or through others, in source order."""
        reached = {name}
        for task in reversed(self.tasks):  # A task may only use earlier ones.
            if task.name in reached:
                reached.update(task.uses)
        return [task.name for task in self.tasks if task.name in reached - {name}]


class _TaskOptions(Struct, forbid_unknown_fields=True):
    points: Annotated[float, Meta(ge=0, le=1e6)] = 1
    manual: bool = False
    marked_points: Annotated[float, Meta(ge=0, le=1e6)] = 0
    uses: list[str] = []
    hints: list[str] = []
    forbid: list[Annotated[str, Meta(pattern=r"^\w+(\.\w+)+$")]] = []
    rtol: Annotated[float, Meta(ge=0, lt=1)] | None = None
    atol: Annotated[float, Meta(ge=0, le=1e300)] | None = None


def parse_file(path: Path) -> tuple[str, ast.Module]:
    """The text and syntax tree of one of the course's own files."""
    source = decode_text(path.read_bytes()) or ""
    try:
        return source, ast.parse(source)
    except SyntaxError as error:
        raise CourseError(path, error.lineno, f"{error.msg}. Correct the Python.") from None


def read_topic(folder: Path) -> Topic:
    path = folder / "solution.py"
    _, tree = parse_file(path)
    title, _, lesson = (ast.get_docstring(tree) or "").partition("\n")
    if not title:
        raise CourseError(path, 1, "start with a docstring: the topic's title, then its lesson.")
    tasks: list[Task] = []
    for statement, following in zip(tree.body, [*tree.body[1:], None], strict=True):
        if decorator := find_decorator(statement, "task"):
            tasks.append(_read_task(path, statement, following, decorator, [task.name for task in tasks]))
    return Topic(
        id=folder.name,
        title=title.strip(),
        lesson=lesson.strip(),
        tasks=tasks,
        libraries=_libraries(path, tree),
    )


def find_decorator(statement: ast.stmt, name: str) -> ast.expr | None:
    """The `task` or `given` with which a top-level statement is labelled."""
    candidates: list[ast.expr | None] = list(getattr(statement, "decorator_list", ()))
    match statement:
        case ast.AnnAssign(annotation=ast.Subscript(slice=ast.Tuple(elts=[_, *extras]))):
            candidates += extras
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        candidates.append(statement.value)
    for candidate in candidates:
        called = candidate.func if isinstance(candidate, ast.Call) else candidate
        if isinstance(called, ast.Name | ast.Attribute) and ast.unparse(called) in (name, f"grader.{name}"):
            return candidate
    return None


def docstring_of(statement: ast.stmt | None) -> str | None:
    """The text of a statement that is nothing but a string."""
    match statement:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return text
    return None


def _read_task(
    path: Path, statement: ast.stmt, following: ast.stmt | None, decorator: ast.expr, earlier: list[str]
) -> Task:
    kind: Literal["function", "class", "variable"]
    match statement:
        case ast.FunctionDef(name=name, body=body):
            kind, doc = "function", docstring_of(body[0])
        case ast.ClassDef(name=name, body=body):
            kind, doc = "class", docstring_of(body[0])
        case ast.AnnAssign(target=ast.Name(id=name), value=value) if value is not decorator:
            kind, doc = "variable", docstring_of(following)
        case _:
            raise CourseError(
                path,
                statement.lineno,
                "write a graded variable as name: Annotated[float, task(points=1)] = value.",
            )
    if not doc:
        raise CourseError(
            path, statement.lineno, f"{name} needs a docstring: it is all that students are told."
        )
    if name in earlier:
        raise CourseError(path, statement.lineno, f"there are two tasks named {name}. Rename one.")
    options = _read_options(path, decorator)
    if options.manual and options.marked_points:
        raise CourseError(path, decorator.lineno, BOTH_WAYS)
    for helper in options.uses:
        if helper not in earlier:
            remedy = did_you_mean(helper, earlier) or " Define the helper first."
            raise CourseError(
                path, decorator.lineno, f"{name} uses {helper}, which is no earlier task.{remedy}"
            )
    return Task(
        name=name,
        kind="written" if options.manual else kind,
        points=Fraction(repr(options.points)),
        marked_points=Fraction(repr(options.marked_points)),
        names=[name] * options.manual,
        doc=cleandoc(doc),
        uses=options.uses,
        hints=options.hints,
        forbid=options.forbid,
        line=statement.lineno,
        rtol=options.rtol,
        atol=options.atol,
    )


def _read_options(path: Path, decorator: ast.expr) -> _TaskOptions:
    usage = 'Write it as task(points=2, uses=["helper"], hints=["..."], forbid=["numpy.mean"]), with literal values.'
    if not isinstance(decorator, ast.Call) or decorator.args:
        raise CourseError(path, decorator.lineno, f"task takes named arguments. {usage}")
    try:
        return msgspec.convert(
            {word.arg: ast.literal_eval(word.value) for word in decorator.keywords if word.arg != "inputs"},
            _TaskOptions,
        )
    except msgspec.ValidationError as error:
        raise CourseError(path, decorator.lineno, f"{error}. {usage}") from None
    except ValueError:
        raise CourseError(path, decorator.lineno, f"an argument of task is computed. {usage}") from None


def _libraries(path: Path, tree: ast.Module) -> list[str]:
    modules: set[str] = set()
    for statement in tree.body:
        match statement:
            case ast.Import(names=names):
                modules.update(alias.name for alias in names)
            case ast.ImportFrom(level=0, module=str(module)):
                modules.add(module)
            case ast.ImportFrom():
                raise CourseError(
                    path,
                    statement.lineno,
                    "a solution must stand alone, like a student's. Copy the helper into it.",
                )
    return sorted(
        name for name in modules if name.partition(".")[0] not in {*sys.stdlib_module_names, "grader"}
    )
