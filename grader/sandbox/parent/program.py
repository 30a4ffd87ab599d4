"""Makes a student's file into steps that a child can run, and notes what is amiss in it."""

import ast
import marshal
import sys
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property

from msgspec import structs

from grader.course.topic import Topic
from grader.records import Note
from grader.sandbox.parent.cutting import without_line
from grader.sandbox.parent.supervision import Stopped
from grader.sandbox.protocol.messages import Step
from grader.submission.picking import Candidate, Work
from grader.submission.places import Span
from grader.submission.selection import package_of, reached_by, select
from grader.submission.source import Source
from grader.submission.statements import Statement


@dataclass
class Program:
    source: Source
    topic: Topic
    statements: list[Statement]  # Those that run.
    steps: list[Step]
    imports: list[str]  # Installed modules that they name.
    files: dict[str, bytes]  # The student's other files.
    modules: dict[str, list[Step]]  # Those of them that are imported.
    notes: list[Note]
    defined: dict[str, int]  # The line of each top-level name.
    is_whole: bool  # False when statements are skipped.
    # What stopped a child while it loaded, by step. That code is left out from then on.
    stops: list[tuple[int, Stopped]] = field(default_factory=list)
    # For a notebook topic: where each question is checked, and those for which any code was written.
    spans: dict[str, Span] = field(default_factory=dict)
    attempted: set[str] = field(default_factory=set)
    shares: str = ""  # The topic whose recorded passages it may take.
    records: bool = False  # Whether it is the handout, run to record them.
    # Why its shortcuts may have made a difference. Copies of the program add to the same set.
    doubts: set[str] = field(default_factory=set)

    @property
    def folder(self) -> str:
        return self.source.name.rpartition("/")[0]

    @cached_property
    def needed(self) -> set[int]:
        """The steps that the text shows a graded name to depend on."""
        found = set(
            map(
                id,
                reached_by(
                    {name for task in self.topic.tasks for name in task.answer_names}, self.statements
                )[1],
            )
        )
        return {index for index, statement in enumerate(self.statements) if id(statement) in found}

    def may_use(self, name: str, helper: str) -> bool:
        """The name of a helper may also stand in a string, as in a query or a formula."""
        reached, statements = reached_by([name], self.statements)
        texts = (text for statement in statements for _, text in statement.strings)
        return bool(self.modules) or helper in reached or any(helper in text for text in texts)

    def copy(self) -> "Program":
        """One from which code can be left out without changing this one."""
        return replace(self, statements=[*self.statements], steps=[*self.steps], stops=[*self.stops])

    def lend(self, index: int, values: dict[str, bytes | None]) -> None:
        """Has names set before a step: each to a pickled value, or with None to a function that is called back."""
        self.steps[index] = structs.replace(self.steps[index], lent=self.steps[index].lent | values)

    def leave_out(self, index: int, line: int | None, *, within_loops: bool = False) -> None:
        """Takes out of a step the statement that runs a line. Without a line, the whole step goes."""
        statement = without_line(self.statements[index], line, within_loops) if line else None
        self.statements[index] = statement or self.statements[index]
        step, code = self.steps[index], _marshalled(statement)
        self.steps[index] = structs.replace(step, code=code, is_quick=step.is_quick or not code)


def prepare(
    work: Work,
    candidate: Candidate,
    topic: Topic,
    libraries: Collection[str],
    data: Collection[str],
    *,
    may_skip: bool = False,
) -> Program:
    """With `may_skip`, statements that nothing graded seems to depend on are left out."""
    source, statements = candidate.source, candidate.statements
    courses = {*data, *(str(candidate.path.parent / name) for name in data)}
    files = {
        name: content for name, content in work.files.items() if name not in courses and name != source.name
    }
    own_modules = {
        part.removesuffix(".py")
        for name in (*files, *data)
        if name.endswith(".py")
        for part in name.split("/")
    }
    packages = set(map(package_of, libraries))
    selected = (
        select(statements, [task.name for task in topic.tasks], own_modules, packages)
        if may_skip
        else statements
    )
    # Every child has the topic's libraries already. Skipping only those would cost a second run for nothing.
    at_hand, kept = {"numpy", *topic.libraries}, set(map(id, selected))
    skipped = (each for each in statements if id(each) not in kept)
    if all(isinstance(each.node, ast.Import) and each.imports <= at_hand for each in skipped):
        selected = statements

    others = _imported(selected, [other for other in work.candidates if other.source.name in files])
    provided = {*packages, *own_modules, *sys.stdlib_module_names, "grader"}
    notes = _skipped(source, statements, selected, data)
    for each in (candidate, *others.values()):
        notes += each.source.notes + _invalid(each) + _unprovided(each.source, each.statements, provided)

    variables = {task.name for task in topic.tasks if task.kind == "variable"}
    running = [*selected, *(statement for other in others.values() for statement in other.statements)]
    imports = {module for statement in running for module in statement.imports}
    return Program(
        source,
        topic,
        [*selected],
        _steps(selected, variables, own_modules),
        sorted(module for module in imports if package_of(module) not in own_modules),
        files,
        {name: _steps(other.statements, variables, own_modules) for name, other in others.items()},
        notes,
        {name: statement.line for statement in statements for name in sorted(statement.binds)},
        is_whole=len(selected) == len(statements),
    )


def prepare_script(
    content: bytes, topic: Topic, libraries: Collection[str], data: Collection[str]
) -> Program:
    """One of the course's own solutions, which stands alone."""
    work = Work({"solution.py": content})
    return prepare(work, work.candidates[0], topic, libraries, data)


def _steps(statements: list[Statement], variables: set[str], own_modules: set[str]) -> list[Step]:
    read_as_data = _read_as_data(statements) if any(each.is_main_guard for each in statements) else set()
    steps = []
    for statement in statements:
        # As in Jupyter, a failed statement leaves what was there, unless it is itself the answer.
        is_block = hasattr(statement.node, "body") or isinstance(statement.node, ast.Match)
        answers = set() if is_block else statement.binds & variables
        replaces = statement.binds if statement.is_definition else answers
        # Trying a function out under `if __name__ == "__main__"` is meant to leave it as it is.
        restores = statement.binds - variables - read_as_data if statement.is_main_guard else ()
        code = _marshalled(statement)
        is_quick = (statement.is_definition and statement.is_stateless) or (
            statement.is_import and own_modules.isdisjoint(map(package_of, statement.imports))
        )
        steps.append(Step(statement.line, code, sorted(replaces), sorted(restores), is_quick or not code))
    return steps


def _marshalled(statement: Statement | None) -> bytes:
    return marshal.dumps(statement.code) if statement and statement.code else b""


def _read_as_data(statements: list[Statement]) -> set[str]:
    """The globals that definitions read but never call."""
    definitions = [statement for statement in statements if statement.is_definition and statement.node]
    parts = (part for statement in definitions if statement.node for part in ast.walk(statement.node))
    called = {
        part.func.id for part in parts if isinstance(part, ast.Call) and isinstance(part.func, ast.Name)
    }
    return {name for statement in definitions for name in statement.reads} - called


def _imported(statements: list[Statement], others: list[Candidate]) -> dict[str, Candidate]:
    """The student's modules that these statements may import, directly or through each other."""
    found: dict[str, Candidate] = {}
    waiting = [statements] if others else []
    for importers in waiting:
        words = {
            part for each in importers if each.imports for word in each.words for part in word.split(".")
        }
        for other in others:
            path = other.path
            name = path.parent.name if path.stem == "__init__" else path.stem
            if path.suffix == ".py" and name in words and other.source.name not in found:
                found[other.source.name] = other
                waiting.append(other.statements)
    return found


def _invalid(candidate: Candidate) -> list[Note]:
    return [
        Note(
            "repair",
            f"Left out code that is not valid Python ({each.error}).",
            candidate.source.place(each.line),
        )
        for each in candidate.statements
        if each.node is None
    ]


def _skipped(
    source: Source, statements: list[Statement], selected: list[Statement], data: Collection[str]
) -> list[Note]:
    running = set(map(id, selected))
    skipped = [
        statement
        for statement in statements
        if id(statement) not in running
        and not (statement.is_stateless or statement.is_definition)
        and statement.words != {"check"}  # The last cell of a stub notebook.
        and not any(text in data for _, text in statement.strings)  # A stub's own reading of its data.
    ]
    if not skipped:
        return []
    others = f" and {len(skipped) - 1} more like it" if len(skipped) > 1 else ""
    text = f"Did not run this top-level statement{others}: nothing that is graded depends on it."
    return [Note("repair", text, source.place(skipped[0].line))]


def _unprovided(source: Source, statements: list[Statement], provided: set[str]) -> list[Note]:
    first_lines: dict[str, int] = {}
    for statement in statements:
        for package in sorted(set(map(package_of, statement.imports)) - provided):
            first_lines.setdefault(package, statement.line)
    return [
        Note(
            "advice",
            f"The course does not provide {package}. A task that needs it may fail. "
            f"If it is your own, hand in {package}.py together with this file.",
            source.place(line),
        )
        for package, line in first_lines.items()
    ]
