"""Makes the body of one check from one case: the student's names come from `student`, and all else is the judge's."""

import ast
import builtins
import re
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from grader.importing.asserts import Rewriter
from grader.importing.checks_names import (
    Imported,
    Notebook,
    Unconvertible,
    bound_by,
    derived_from,
    imported_by,
    is_installed,
    names_in,
    reads_of,
)
from grader.importing.checks_objects import Instances
from grader.importing.doctests import AUTOTEST, Script
from grader.importing.expressions import code

FIXTURES = ("student", "reference", "rng", "printed", "seed", "without", "written")
_VOCABULARY = """all_close_to all_equal_to attribute_of close_to dtype_of equal_to exactly is_instance sharing shows
truth type_of"""
HELPERS = {
    imported.name: imported
    for imported in (
        *(Imported("grader", name, name) for name in _VOCABULARY.split()),
        *(Imported("io", name, name) for name in ("BytesIO", "StringIO", "TextIOWrapper")),
        Imported("collections.abc", "Callable", "Callable"),
        Imported("contextlib", "redirect_stdout", "redirect_stdout"),
        Imported("pytest", "", "pytest"),
    )
}
_RENAMED = "_"  # Ends a name of the case's that a fixture or a helper has too.
# What these draw or show is in the student's process, so they are reached there.
_STUDENTS_LIBRARIES = ("matplotlib.pyplot", "seaborn", "pylab")
# These would look at the judge's process, or run what the student wrote in it.
_UNREACHABLE = (
    *(
        "eval",
        "exec",
        "globals",
        "locals",
        "vars",
        "input",
        "get_ipython",
        "id",
        "pandas.read_pickle",
        "sys.stdout",
    ),
    *(
        "inspect",
        "pickle",
        "joblib",
        "dill",
        "subprocess",
        "os",
        "pathlib",
        "glob",
        "shutil",
        "sqlite3",
        "mock",
    ),
    *("unittest.mock", "contextlib.redirect_stdout", "IPython", "otter", "nose"),
)
_SEEDS = ("numpy.random.seed", "random.seed")


@dataclass
class Earlier:
    """What a notebook's test cells left for later ones, as they all ran in one namespace."""

    libraries: dict[str, Imported] = field(default_factory=dict)
    definitions: dict[str, ast.stmt] = field(default_factory=dict)


@dataclass
class Body:
    statements: list[ast.stmt]
    fixtures: list[str]
    imports: list[Imported]
    read: list[str]  # The student's names.


def body_of(script: Script, notebook: Notebook, earlier: Earlier, message: str) -> Body:
    libraries = _take_imports(script, notebook, earlier)
    _borrow_definitions(script, notebook, earlier)
    renamed = _rename(script.body, libraries)
    script.body = _with_deletions(script.body)
    free = reads_of(script.body).free
    own = set(bound_by(script.body))

    def is_builtin(name: str) -> bool:
        return hasattr(builtins, name) and name not in notebook.bound and (name in free or name not in own)

    if "*" in libraries:  # `from nose.tools import *`
        libraries |= {
            name: Imported("nose.tools", name, name)
            for name in free
            if name.startswith("assert_") or name in ("eq_", "ok_")
        }
    libraries = {name: library for name, library in libraries.items() if name in free}
    students = {
        name for name in free if not (name in libraries or is_builtin(name) or name in (AUTOTEST, "without"))
    }
    rewriter = Rewriter(
        notebook, libraries, students, derived_from(students | _opened(script.body), script.body), is_builtin
    )
    _refuse_unreachable(script, rewriter, own)
    _share_arguments(script.body, rewriter)
    statements = _with_seeds(_rewritten(script, rewriter, message), rewriter)
    _refuse_leftovers(statements, rewriter)
    read = _read_from_student(statements, students, renamed)
    free = reads_of(statements).free
    if "student" not in free and "written" not in free:
        raise Unconvertible("it reads nothing of the student's, so it would pass for everyone")
    sources = (
        HELPERS
        | libraries
        | {
            name: Imported("builtins", name, name)
            for name in own
            if is_builtin(name) and name not in libraries
        }
    )
    imports = [sources[name] for name in free if name in sources]
    # Python would take a name that the check binds further down for a variable that has no value yet.
    statements[:0] = [code(one.statement) for one in imports if one.name in own]
    imports = [one for one in imports if one.name not in own]
    return Body(statements, [name for name in FIXTURES if name in free], imports, read)


def _walk(body: list[ast.stmt]) -> Iterator[ast.AST]:
    return (node for statement in body for node in ast.walk(statement))


def _opened(body: list[ast.stmt]) -> set[str]:
    """The names that are given a file's content, which the student's code may have written."""
    assignments = (node for node in _walk(body) if isinstance(node, ast.Assign | ast.withitem))
    return {
        name
        for node in assignments
        if re.search(r"\b(open|load|loadtxt|read_\w+)\(", ast.unparse(node))
        for name in bound_by([node])
    }


def _take_imports(script: Script, notebook: Notebook, earlier: Earlier) -> dict[str, Imported]:
    """The libraries that the judge imports for itself. Any other name of the notebook's is read from the student."""
    own = {one.name: one for statement in script.body for one in imported_by(statement)}
    script.body = [
        statement for statement in script.body if not isinstance(statement, ast.Import | ast.ImportFrom)
    ]
    earlier.libraries |= own
    inherited = {
        name: one
        for name, one in (notebook.libraries | earlier.libraries).items()
        if name not in notebook.bound
    }
    used = {node.id for node in _walk(script.body) if isinstance(node, ast.Name)} | {"*"}
    libraries = {}
    for name, one in (inherited | own).items():
        is_drawing = one.path.startswith(_STUDENTS_LIBRARIES)
        if name not in used:
            continue
        if one.module.startswith("nose") or (is_installed(one.module) and not is_drawing):
            libraries[name] = one
        elif name not in notebook.libraries or notebook.libraries[name].path != one.path:
            why = (
                "the notebook does not import under that name"
                if is_drawing
                else "is not an installed library"
            )
            raise Unconvertible(f"it imports {one.module}, which {why}")
        elif is_drawing:  # Every check starts with its figures closed.
            script.body = [
                statement for statement in script.body if ast.unparse(statement) != f"{name}.close()"
            ]
    return libraries


def _borrow_definitions(script: Script, notebook: Notebook, earlier: Earlier) -> None:
    own, borrowed = deepcopy(script.body), set[str]()
    while missing := [
        name
        for name in reads_of(script.body).free
        if name in earlier.definitions and name not in notebook.bound | borrowed
    ]:
        borrowed.add(missing[0])
        definition = deepcopy(earlier.definitions[missing[0]])
        for node in ast.walk(definition):
            vars(node).pop("lineno", None)
        script.body.insert(0, ast.fix_missing_locations(definition))
    for statement in own:
        if isinstance(statement, ast.FunctionDef) or (isinstance(statement, ast.Assign) and notebook.bound):
            earlier.definitions |= dict.fromkeys(bound_by([statement]), statement)


def _rename(body: list[ast.stmt], libraries: dict[str, Imported]) -> set[str]:
    taken = {*FIXTURES, *HELPERS, "all_printed"} - {
        name for name, one in libraries.items() if HELPERS.get(name) == one
    }
    renamed = set()
    for node in _walk(body):
        key = "id" if isinstance(node, ast.Name) else "arg" if isinstance(node, ast.arg) else "name"
        if (name := getattr(node, key, None)) in taken:
            setattr(node, key, name + _RENAMED)
            renamed.add(name + _RENAMED)
            if one := libraries.pop(name, None):
                libraries[name + _RENAMED] = Imported(one.module, one.member, name + _RENAMED)
    return renamed


def _with_deletions(body: list[ast.stmt]) -> list[ast.stmt]:
    """nbgrader's way to see that a helper is used: save it, delete it, expect a NameError, and put it back."""
    for at, statement in enumerate(body):
        match statement:
            case ast.Delete([ast.Name(name)]) if name not in bound_by(body[:at]):
                before = [
                    one
                    for one in body[:at]
                    if not (isinstance(one, ast.Assign) and ast.unparse(one.value) == name)
                ]
                rest = body[at + 1 :]
                end = next((at + 1 for at, one in enumerate(rest) if name in bound_by([one])), len(rest))
                inside = [kept for one in rest[:end] for kept in _without_restoring(one, name)]
                block = code(
                    "with without(A): BODY",
                    A=ast.Constant(name),
                    BODY=_with_deletions(inside) or [ast.Pass()],
                )
                return [*before, ast.copy_location(block, statement), *_with_deletions(rest[end:])]
    return body


def _without_restoring(statement: ast.stmt, name: str) -> list[ast.stmt]:
    if isinstance(statement, ast.Try):
        statement.finalbody = [kept for one in statement.finalbody for kept in _without_restoring(one, name)]
        return [statement] if statement.handlers or statement.finalbody else statement.body
    return [] if isinstance(statement, ast.Assign) and name in bound_by([statement]) else [statement]


def _refuse_unreachable(script: Script, rewriter: Rewriter, own: set[str]) -> None:
    body, functions = script.body, rewriter.notebook.functions
    for name in sorted(rewriter.students & functions.keys()) if script.is_cell else []:
        if shared := sorted(own & reads_of([functions[name]]).free.keys() - functions.keys()):
            raise Unconvertible(f"it sets {shared[0]}, which the notebook's function {name} reads")
    if replaced := sorted(own & rewriter.students & functions.keys()):
        raise Unconvertible(f"it replaces the notebook's function {replaced[0]}")
    if private := sorted(
        name
        for name in rewriter.students
        if name.startswith("_") or name in ("In", "Out", "env", "get_ipython")
    ):
        raise Unconvertible(f"it reads {private[0]}, which a check cannot reach")
    if any(
        isinstance(node, ast.Yield | ast.Await)
        for statement in body
        if not isinstance(statement, ast.FunctionDef | ast.ClassDef)
        for node in ast.walk(statement)
    ):
        raise Unconvertible("it yields or awaits")


def _refuse_leftovers(body: list[ast.stmt], rewriter: Rewriter) -> None:
    for node in _walk(body):
        path = rewriter.path(node)
        is_called = (
            isinstance(node, ast.Attribute)
            or "." in path
            or not (isinstance(node, ast.Name) and node.id in rewriter.libraries)
        )
        if is_called and any(f"{path}.".startswith(f"{prefix}.") for prefix in _UNREACHABLE):
            raise Unconvertible(f"it uses {path}, which would not reach the student's notebook from a check")


def _share_arguments(body: list[ast.stmt], rewriter: Rewriter) -> None:
    """A call gets copies. Where the case goes on to look at what it passed, it must see what the call did to it."""
    calls = [node for node in _walk(body) if isinstance(node, ast.Call) and rewriter.calls_student(node)]
    passed = {id(argument) for call in calls for argument in call.args}
    looks = [
        node
        for node in _walk(body)
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and id(node) not in passed
    ]
    for call in calls:
        names = {argument.id for argument in call.args if isinstance(argument, ast.Name)}
        if any(look.id in names and getattr(look, "lineno", 0) > (call.end_lineno or 0) for look in looks):
            call.func = code("sharing(A)", A=call.func)


def _rewritten(script: Script, rewriter: Rewriter, message: str) -> list[ast.stmt]:
    statements: list[ast.stmt] = []
    derived = {name for one in script.body if names_in(one) & rewriter.students for name in bound_by([one])}
    derived |= rewriter.answers & set(
        bound_by(one for one in script.body if not isinstance(one, ast.FunctionDef))
    )
    instances = Instances(rewriter.notebook)
    body = [_AutoTests(rewriter, derived).visit(instances.visit(statement)) for statement in script.body]
    for statement in [] if script.printed else body:
        if statement in script.outputs:
            made = rewriter.showing(statement, script.outputs[statement])
        elif statement in script.errors:
            made = rewriter.raising(statement, script.errors[statement])
        else:
            made = rewriter.each([statement])
        statements += [ast.copy_location(one, statement) for one in made]
    if script.printed:
        statements = rewriter.printing(body, script.printed)
    asserts = [node for node in _walk(statements) if isinstance(node, ast.Assert)]
    hint, done = "", 0
    for node in sorted(asserts, key=lambda node: node.end_lineno or 0):
        # A block of comments speaks of the assertions up to the next, and a comment beside one of that one.
        first, last = getattr(node, "lineno", 0), node.end_lineno or 0
        lines = [line for line in script.comments if done < line < first]
        nearest = [line for at, line in enumerate(lines) if lines[-1] - line == len(lines) - 1 - at]
        above = " ".join(script.comments[line] for line in nearest)
        beside = " ".join(text for line, text in script.comments.items() if first <= line <= last)
        hint, done = above or hint, last
        if not getattr(node, "msg", None) and (text := " ".join(filter(None, (message, hint, beside)))):
            node.msg = ast.Constant(text)
    return statements


@dataclass
class _AutoTests(ast.NodeTransformer):
    """nbgrader would store the solution's value for each. The check asks the reference."""

    rewriter: Rewriter
    derived: set[str]  # The case's own names whose values come from the student's.

    def visit_With(self, node: ast.With) -> ast.AST:
        if "without" in names_in(node.items[0]) and AUTOTEST in names_in(node):
            raise Unconvertible("its AUTOTEST needs a name deleted from the solution too")
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Name(name), [value]) if name == AUTOTEST:
                if reads_of([ast.Expr(value)]).free.keys() & self.derived:
                    raise Unconvertible(
                        "its AUTOTEST looks at a value that the case worked out from the student's"
                    )
                right = ast.Expr(deepcopy(value))
                for name, places in reads_of([right]).free.items():
                    for place in places if name in self.rewriter.students else []:
                        place.id = f"reference.{name}"
                return ast.copy_location(code("assert A == close_to(B)", A=value, B=right.value), node)
        return node


def _with_seeds(body: list[ast.stmt], rewriter: Rewriter) -> list[ast.stmt]:
    """The case and the student's functions drew from one generator. Now each process has its own."""
    calls = [node for node in _walk(body) if isinstance(node, ast.Call)]
    draws = [call for call in calls if rewriter.path(call.func).startswith(("numpy.random.", "random."))]
    seeds = [call for call in draws if rewriter.path(call.func) in _SEEDS]
    if not seeds:  # The same answers must always get the same verdict.
        owners = {ast.unparse(call.func.value) for call in draws if isinstance(call.func, ast.Attribute)}
        return [
            *(ast.Expr(code(f"{owner}.seed(int(rng.integers(2**32)))")) for owner in sorted(owners)),
            *body,
        ]
    if not any(rewriter.is_answer(call.func) or "printed" in names_in(call.func) for call in calls):
        return body

    class Seeding(ast.NodeTransformer):
        def visit_Expr(self, node: ast.Expr) -> Any:
            if not (isinstance(node.value, ast.Call) and node.value in seeds and node.value.args):
                return node
            return [
                *([node] if len(draws) > len(seeds) else []),
                ast.Expr(code("seed(A)", A=node.value.args[0])),
            ]

    module: ast.Module = Seeding().visit(ast.Module(body, []))
    return module.body


def _read_from_student(body: list[ast.stmt], students: set[str], renamed: set[str]) -> list[str]:
    """A name that is needed once is read in place. Any other is read before its first use, so that a large
    frame crosses once, and again after a call that is made for its effect."""
    reads, own = reads_of(body), set(bound_by(body))
    read = {
        name: name.removesuffix(_RENAMED) if name in renamed else name
        for name in reads.free
        if name in students
    }
    kept = {name for name in read if len(reads.free[name]) > 1 or name in reads.repeated | own}
    for name in read.keys() - kept:
        reads.free[name][0].id = f"student.{read[name]}"
    called = {ast.unparse(node.func) for node in _walk(body) if isinstance(node, ast.Call)}
    statements, current = [], set[str]()
    for statement in body:
        here = set(ast.walk(statement))
        due = [name for name in read if name in kept - current and here.intersection(reads.free[name])]
        statements += [*(code(f"{name} = student.{read[name]}") for name in due), statement]
        current.update(due)
        effects = {
            ast.unparse(node.value.func)
            for node in here
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        }
        if any(function.removeprefix("student.") in read for function in effects):
            current &= own | called
    # Parsing the text again turns each dotted name into an attribute.
    body[:] = ast.parse(ast.unparse(ast.fix_missing_locations(ast.Module(statements, [])))).body
    return list(read.values())
