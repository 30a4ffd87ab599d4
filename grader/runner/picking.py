"""Which of a student's files is the work for a topic.

The file that attempts the most tasks wins; then one named after the topic; then the one that defines
more of them itself instead of importing them. Staff are told of any other file that answers as many tasks
with different code.
"""

import ast
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from grader.course.topic import Topic
from grader.files import decode_text
from grader.records import Note
from grader.runner.parsing import MAX_PARSED_CHARACTERS, TooBroken
from grader.runner.selection import reached_by
from grader.runner.source import MAX_CODE_CHARACTERS, Source, Unreadable, read_source
from grader.runner.statements import Statement, examine

MAX_CODE_FILES = 200

_SIGN_OF_CODE = re.compile(r'^(?:def|class|import|from) \w|"cell_type"', re.MULTILINE)


@dataclass
class Candidate:
    source: Source
    statements: list[Statement]

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.source.name)

    @cached_property
    def attempted(self) -> set[str]:
        """The names whose last definition is more than a stub."""
        names: set[str] = set()
        for statement in self.statements:
            if statement.is_stub:
                names -= statement.binds
            elif not statement.is_import:
                names |= statement.binds
        return names

    @cached_property
    def mentioned(self) -> set[str]:
        return {name for statement in self.statements for name in statement.binds}


class Work:
    """All the code that one student handed in."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = dict(files)
        self.candidates: list[Candidate] = []
        self.unreadable: list[str] = []  # A sentence for each file that is named like code but is not.
        waiting = sorted(
            (
                name
                for name, content in files.items()
                if _named_as_code(name) or _looks_like_code(name, content)
            ),
            key=lambda name: (name.count("/"), name),
        )
        effort = 0
        for count, name in enumerate(waiting):
            if count == MAX_CODE_FILES or effort > MAX_PARSED_CHARACTERS:
                self.unreadable.append(f"There is too much code to read: {name} and those after it were not.")
                break
            try:
                source = read_source(name, self.files[name])
            except Unreadable as reason:
                effort += MAX_PARSED_CHARACTERS // 2 * isinstance(reason.__cause__, TooBroken)
                if _named_as_code(name) and not name.endswith("__init__.py"):
                    self.unreadable.append(f"{name} {reason}.")
                continue
            effort += source.effort
            self.candidates.append(Candidate(source, examine(source)))
            for written, content in source.written.items():
                path = str(PurePosixPath(name).with_name(written))
                waiting += [path] if _named_as_code(path) and path not in self.files else []
                self.files.setdefault(path, content)

    def attempted(self, candidate: Candidate, topic: Topic) -> set[str]:
        """The topic's tasks that a file attempts, itself or by importing the student's other files."""
        names = set(candidate.attempted)
        for statement in candidate.statements:
            modules = {module.rpartition(".")[2] for module in statement.imports}
            for other in self.candidates if modules else ():
                if other.path.stem in modules:
                    names |= (
                        other.attempted if statement.has_star_import else other.attempted & statement.binds
                    )
        return names & {task.name for task in topic.tasks}

    def pick(self, topic: Topic, only_topic: bool = True) -> tuple[Candidate | None, list[Note]]:
        """The file to grade. Where the assignment has one topic, any script may be a failed try at it."""
        tasks = {task.name for task in topic.tasks}

        def merit(candidate: Candidate) -> tuple[int, bool, int, int, bool]:
            name = candidate.path.name
            return (
                len(self.attempted(candidate, topic)),
                name.casefold() in (f"{topic.id}.py", f"{topic.id}.ipynb"),
                len(candidate.attempted & tasks),
                0 if candidate.attempted & tasks else len(candidate.mentioned & tasks),
                only_topic and not candidate.attempted & tasks and _named_as_code(name),
            )

        ranked = [(merit(candidate), candidate) for candidate in self.candidates]
        best = max((score for score, _ in ranked), default=(0, False, 0, 0, False))
        if not any(best):
            return None, []
        chosen = next(candidate for score, candidate in ranked if score == best)
        answered = self.attempted(chosen, topic)
        rivals = [
            other.source.name
            for score, other in ranked
            if other is not chosen and best[0] and score[0] == best[0] and score[2] >= max(best[2], 1)
            if _code(other, answered & other.attempted) != _code(chosen, answered & other.attempted)
        ]
        notes = []
        if rivals:
            text = f"{chosen.source.name} was graded, but {', '.join(rivals)} answers as much, differently."
            notes = [
                Note("attention", f"{text} Decide which counts."),
                Note("advice", f"{text} Hand in only one."),
            ]
        return chosen, notes


def _code(candidate: Candidate, tasks: set[str]) -> list[str]:
    """What the tasks depend on, without layout or comments."""
    statements = reached_by(tasks, candidate.statements)[1]
    return [ast.dump(statement.node) if statement.node else statement.error for statement in statements]


def _named_as_code(name: str) -> bool:
    return bool({".py", ".ipynb"} & set(PurePosixPath(name.lower()).suffixes[-2:]))


def _looks_like_code(name: str, content: bytes) -> bool:
    """For a file whose name says nothing. Data files are not worth parsing."""
    is_plain = PurePosixPath(name.lower()).suffix in ("", ".txt") and len(content) <= MAX_CODE_CHARACTERS
    return is_plain and bool(_SIGN_OF_CODE.search(decode_text(content) or ""))
