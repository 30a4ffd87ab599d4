"""What the text of a notebook topic's `checks.py` shows: which names each check reads, and which are public."""

import ast
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from pathlib import Path
from typing import NamedTuple

from grader.course.cell_code import names_in
from grader.course.topic import parse_file
from grader.errors import CourseError


class Check(NamedTuple):
    node: ast.FunctionDef
    top: ast.stmt  # Itself, or its class.
    marks: dict[str, list[ast.expr]]  # Their arguments, by name.

    def question(self, names: Iterable[str]) -> str:
        match self.marks.get("task"):
            case [ast.Constant(value=str(name)), *_]:
                return name
        fitting = (name for name in names if f"{self.node.name}_".startswith(f"test_{name}_"))
        return max(fitting, key=len, default="")


class ChecksFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._body = parse_file(path)[1].body if path.is_file() else []
        self._makers: dict[str, list[ast.stmt]] = {}  # The statements that give each name its value.
        for statement in self._body:
            found = names_in(statement)
            for name in found.binds | found.changes:
                self._makers.setdefault(name, []).append(statement)
        self.checks = list(self._checks())

    def names_read(self, check: Check) -> set[str]:
        """The notebook's names that a check reads, and perhaps more words where it hands `student` on."""
        parts = [part for node in (check.node, *self.needs([check.node])) for part in ast.walk(node)]
        sides = [part for part in parts if isinstance(part, ast.Name) and part.id in ("student", "reference")]
        dotted = [part for part in parts if isinstance(part, ast.Attribute)]
        direct = [part.attr for part in dotted if isinstance(part.value, ast.Name) and part.value in sides]
        if len(direct) == len(sides) and sides:
            return set(direct)
        texts = {
            part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)
        }
        return texts | {part.attr for part in dotted}

    def needs(self, nodes: Iterable[ast.stmt]) -> list[ast.stmt]:
        """The top-level statements on which some others rely, in the file's order."""
        reached: set[ast.stmt] = set()
        waiting = list(nodes)
        for node in waiting:
            for name in _wanted(node):
                fresh = [maker for maker in self._makers.get(name, ()) if maker not in reached]
                reached.update(fresh)
                waiting += fresh
        return sorted(reached, key=lambda statement: (statement.lineno, statement.col_offset))

    def public_text(self, private: Iterable[str] = (), *, without: Collection[Check] = ()) -> str:
        """The public checks and what they need, without comments. `private` names files that students lack."""
        public = [check for check in self.checks if "public" in check.marks and check not in without]
        if not public:
            return ""
        hidden = {check.node for check in self.checks} - {check.node for check in public}
        shown = {check.top: _without(check.top, hidden) for check in public}
        always = [each for each in self._body if _applies_to_all(each)]
        for check in public:
            own = _without(check.top, {other.node for other in self.checks} - {check.node})
            self._require_public(check, [own, *always, *self.needs([own, *always])], hidden, set(private))
        needed = {*always, *self.needs([*shown.values(), *always])}
        kept = [shown.get(each, each) for each in self._body if each in needed or each in shown]
        wanted = {name for statement in kept for name in _wanted(statement)}
        return "\n\n\n".join(ast.unparse(_only(statement, wanted)) for statement in kept) + "\n"

    def _require_public(
        self, check: Check, nodes: list[ast.stmt], hidden: set[ast.FunctionDef], private: set[str]
    ) -> None:
        files = {name.rpartition("/")[2] for name in private}
        modules = {name.removesuffix(".py") for name in private if name.endswith(".py")}
        for part in (part for node in nodes for part in ast.walk(node)):
            match part:
                case ast.FunctionDef(name=name) if part in hidden:
                    what = f"the hidden check {name}"
                case ast.FunctionDef(args=given) if _is_given(part) and any(
                    each.arg == "reference" for each in given.args
                ):
                    what = "reference"
                case ast.ImportFrom(level=level, module=module) if level or module in modules:
                    what = f"the private module {module or part.names[0].name}"
                case ast.Constant(value=str(text)) if (file := text.rpartition("/")[2]) in files:
                    what = f"the private file {file}"
                case _:
                    continue
            raise CourseError(
                self.path,
                part.lineno,
                f"{check.node.name} is public, but needs {what}, which students do not get. "
                "Write what it needs into the check, or remove @pytest.mark.public.",
            )

    def _checks(self) -> Iterator[Check]:
        shared: list[ast.expr] = []
        for statement in self._makers.get("pytestmark", ()):
            if isinstance(statement, ast.Assign):
                shared = getattr(statement.value, "elts", [statement.value])
        for top in self._body:
            is_group = isinstance(top, ast.ClassDef) and top.name.startswith("Test")
            outer = top.decorator_list if isinstance(top, ast.ClassDef) else []
            for node in getattr(top, "body", []) if is_group else [top]:
                if isinstance(node, ast.FunctionDef) and node.name.startswith("test"):
                    yield Check(node, top, dict(map(_mark, (*shared, *outer, *node.decorator_list))))


def _mark(decorator: ast.expr) -> tuple[str, list[ast.expr]]:
    called, arguments = (
        (decorator.func, decorator.args) if isinstance(decorator, ast.Call) else (decorator, [])
    )
    return getattr(called, "attr", None) or getattr(called, "id", ""), arguments


def _is_given(function: ast.FunctionDef) -> bool:
    """Whether pytest supplies a function's arguments."""
    return function.name.startswith("test") or "fixture" in dict(map(_mark, function.decorator_list))


def _wanted(statement: ast.stmt) -> set[str]:
    functions = statement.body if isinstance(statement, ast.ClassDef) else [statement]
    fixtures = {
        argument.arg
        for function in functions
        if isinstance(function, ast.FunctionDef) and _is_given(function)
        for argument in function.args.args
    }
    for decorator in getattr(statement, "decorator_list", ()):
        name, arguments = _mark(decorator)
        if name == "usefixtures":
            fixtures.update(str(each.value) for each in arguments if isinstance(each, ast.Constant))
    return names_in(statement).reads | fixtures


def _applies_to_all(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(module="__future__") | ast.Assign(targets=[ast.Name(id="pytestmark")]):
            return True
        case ast.ImportFrom(names=[ast.alias(name="*")], level=0):
            return True
    decorators = getattr(statement, "decorator_list", ())
    return any(word.arg == "autouse" for each in decorators for word in getattr(each, "keywords", ()))


def _without(top: ast.stmt, hidden: set[ast.FunctionDef]) -> ast.stmt:
    """A class without its hidden checks, and without the members that only they use."""
    if not isinstance(top, ast.ClassDef):
        return top
    kept = [
        each
        for each in top.body
        if isinstance(each, ast.FunctionDef)
        and each not in hidden
        and (_is_given(each) or each.name.startswith(("setup", "teardown")))
    ]
    members: list[ast.stmt] = list(kept)
    for member in members:
        words = {getattr(part, "attr", None) or getattr(part, "id", None) for part in ast.walk(member)}
        members += [each for each in top.body if each not in members and names_in(each).binds & words]
    top = copy(top)
    top.body = [each for each in top.body if each in members]
    return top


def _only(statement: ast.stmt, wanted: set[str]) -> ast.stmt:
    """An import without the names that only hidden checks use."""
    if isinstance(statement, ast.Import | ast.ImportFrom) and not _applies_to_all(statement):
        statement = copy(statement)
        statement.names = [alias for alias in statement.names if names_in(alias).binds & wanted]
    return statement
