"""Which of a student's files is the work for a topic.

The file that attempts the most tasks wins; then one named after the topic; then the one that defines
more of them itself instead of importing them. Files that still tie, with different code, go to staff.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from grader.course.topic import Topic
from grader.records import Note
from grader.runner.source import Source, Unreadable, read_source
from grader.runner.statements import Statement, examine

MAX_CODE_FILES = 200


@dataclass
class Candidate:
    source: Source
    statements: list[Statement]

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
        self.files = files
        self.candidates: list[Candidate] = []
        self.unreadable: list[str] = []  # A sentence for each file that is named like code but is not.
        names = sorted(filter(_may_be_code, files), key=lambda name: (name.count("/"), name))
        for name in names[:MAX_CODE_FILES]:
            try:
                source = read_source(name, files[name])
            except Unreadable as reason:
                if _named_as_code(name) and not name.endswith("__init__.py"):
                    self.unreadable.append(f"{name} {reason}.")
            else:
                self.candidates.append(Candidate(source, examine(source)))
        if len(names) > MAX_CODE_FILES:
            self.unreadable.append(f"Only {MAX_CODE_FILES} of {len(names)} code files were read.")

    def attempted(self, candidate: Candidate, topic: Topic) -> set[str]:
        """The topic's tasks that a file attempts, itself or by importing the student's other files."""
        names = set(candidate.attempted)
        for statement in candidate.statements:
            modules = {module.rpartition(".")[2] for module in statement.imports}
            for other in self.candidates if modules else ():
                if PurePosixPath(other.source.name).stem in modules:
                    names |= (
                        other.attempted if statement.has_star_import else other.attempted & statement.binds
                    )
        return names & {task.name for task in topic.tasks}

    def pick(self, topic: Topic, only_topic: bool = True) -> tuple[Candidate | None, list[Note]]:
        """The file to grade. Where the assignment has one topic, any script may be a failed try at it."""
        tasks = {task.name for task in topic.tasks}

        def merit(candidate: Candidate) -> tuple[int, bool, int, int, bool]:
            name = PurePosixPath(candidate.source.name).name
            return (
                len(self.attempted(candidate, topic)),
                name.casefold() in (f"{topic.id}.py", f"{topic.id}.ipynb"),
                len(candidate.attempted & tasks),
                0 if candidate.attempted & tasks else len(candidate.mentioned & tasks),
                only_topic and _named_as_code(name) and not candidate.attempted & tasks,
            )

        ranked = [(merit(candidate), candidate) for candidate in self.candidates]
        best = max((score for score, _ in ranked), default=(0,))
        if not any(best):
            return None, []
        chosen, *level = (candidate for score, candidate in ranked if score == best)
        rivals = [other.source.name for other in level if best[0] and _code(other) != _code(chosen)]
        notes = []
        if rivals:
            text = f"{chosen.source.name} was graded, but {', '.join(rivals)} answers as much, differently."
            notes = [
                Note("attention", f"{text} Decide which counts."),
                Note("advice", f"{text} Hand in only one."),
            ]
        return chosen, notes


def _code(candidate: Candidate) -> list[str]:
    import ast

    return [
        ast.dump(statement.node) if statement.node else statement.error for statement in candidate.statements
    ]


def _named_as_code(name: str) -> bool:
    return bool({".py", ".ipynb"} & set(PurePosixPath(name.lower()).suffixes[-2:]))


def _may_be_code(name: str) -> bool:
    return _named_as_code(name) or PurePosixPath(name.lower()).suffix in ("", ".txt")
