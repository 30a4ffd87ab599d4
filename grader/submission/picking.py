"""Which of a student's files is the work for a topic.

The first choice is a file that is named after the topic and attempts some of it; then the one that attempts
the most tasks; then the one that defines more of them itself instead of importing them. Where it loses points,
other files that answer the same tasks are graded too, and one that does better takes its place.
"""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from pathlib import PurePosixPath

from grader.course.topic import Topic
from grader.files import decode_text
from grader.records import Note, PartResult
from grader.submission.jupyter import appends, magic_call, split_arguments
from grader.submission.page_files import page_files
from grader.submission.parsing import MAX_PARSED_CHARACTERS, TooBroken
from grader.submission.selection import reached_by
from grader.submission.source import MAX_CODE_CHARACTERS, Source, Unreadable, read_source
from grader.submission.statements import Statement, examine

MAX_CODE_FILES = 200
MAX_RIVALS = 4  # Each costs as much to grade as a submission.

_SIGN_OF_CODE = re.compile(r'^(?:def|class|import|from) \w|"cell_type"', re.MULTILINE)


@dataclass(eq=False)
class Candidate:
    source: Source
    statements: list[Statement]

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.source.name)

    @cached_property
    def stem(self) -> str:
        return self.path.stem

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

    @cached_property
    def borrowed(self) -> dict[str, set[str]]:
        """The names that it takes from each module, by the last part of the module's name; "*" for all."""
        names: dict[str, set[str]] = {}
        for statement in self.statements:
            taken = {"*"} if statement.has_star_import else statement.binds
            for module in [statement.runs] if statement.runs else statement.imports:
                names.setdefault(module.rpartition(".")[2], set()).update(taken)
        return names


Grade = Callable[[Candidate], list[PartResult]]


class Work:
    """All the code that one student handed in."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = dict(files)
        self.candidates: list[Candidate] = []
        self.unreadable: list[str] = []  # A sentence for each file that is named like code but is not.
        code = (name for name in files if _named_as_code(name) or _looks_like_code(name, files[name]))
        waiting = [(name, files[name]) for name in sorted(code, key=lambda name: (name.count("/"), name))]
        effort = 0
        for count, (name, content) in enumerate(waiting):
            if count == MAX_CODE_FILES or effort > MAX_PARSED_CHARACTERS:
                self.unreadable.append(f"There is too much code to read: {name} and those after it were not.")
                break
            try:
                source = read_source(name, content)
            except Unreadable as reason:
                effort += MAX_PARSED_CHARACTERS // 2 * isinstance(reason.__cause__, TooBroken)
                if _named_as_code(name) and not name.endswith("__init__.py"):
                    self.unreadable.append(f"{name} {reason}.")
                continue
            effort += source.effort
            self.candidates.append(Candidate(source, examine(source)))
            waiting += self._add_written(self.candidates[-1], files)

    def _add_written(self, notebook: Candidate, uploads: dict[str, bytes]) -> list[tuple[str, bytes]]:
        """Returns the code that `%%writefile` cells leave behind, which may itself be the work.

        A file that was not handed in is there from the start, as it was for a student who ran the cells twice.
        """
        code = []
        for path, (only_appends, bodies) in _written(notebook).items():
            content = uploads.get(path, b"") * only_appends + "".join(bodies).encode(errors="replace")
            self.files.setdefault(path, b"" if only_appends else content)
            if _named_as_code(path) and content != uploads.get(path):
                code.append((path, content))
        return code

    def candidates_for(self, topic: Topic) -> list[Candidate]:
        """All of them, unless the topic was handed in from its exercise page."""
        if name := page_files(self.files).get(topic.id):
            # A cell of another file may write a second one with this name.
            return [each for each in self.candidates if each.source.name == name][:1]
        return self.candidates

    def attempted(self, candidate: Candidate, topic: Topic) -> set[str]:
        """The topic's tasks that a file attempts, itself or by importing the student's other files."""
        tasks = _answer_names(topic)
        names = candidate.attempted & tasks
        for other in self.candidates:
            if taken := candidate.borrowed.get(other.stem):
                names |= other.attempted & (tasks if "*" in taken else tasks & taken)
        return {task.name for task in topic.tasks if task.answer_names & names}

    def pick(
        self, topic: Topic, only_topic: bool = True, grade: Grade | None = None
    ) -> tuple[Candidate | None, list[Note]]:
        """The file to grade. Where the assignment has one topic, any script may be a failed try at it.

        Without `grade` it is the first choice. `grade` may be asked twice about a file, so it should remember.
        """
        tasks = _answer_names(topic)
        answers = {candidate: self.attempted(candidate, topic) for candidate in self.candidates_for(topic)}

        def merit(candidate: Candidate) -> tuple[int, ...]:
            name, own = candidate.path.name, candidate.attempted & tasks
            is_named = _named_as_code(name) and _letters(candidate.stem) in _file_names(topic)
            return (
                is_named and bool(answers[candidate]),
                len(answers[candidate]),
                is_named,
                len(own),
                0 if own else len(candidate.mentioned & tasks),
                only_topic and not own and _named_as_code(name),
            )

        ranked = sorted(answers, key=merit, reverse=True)
        if not ranked or not any(merit(ranked[0])):
            return None, []
        versions = _versions(ranked[0], ranked[1:], answers)
        chosen, doubts = _best(versions, answers, grade) if grade and versions[1:] else (ranked[0], [])
        code = _code(chosen, _answer_names(topic, answers[chosen])) if versions[1:] else None
        ties = [
            other
            for other in versions
            if other is not chosen and other not in doubts and len(answers[other]) == len(answers[chosen])
            if len(other.attempted & tasks) >= max(len(chosen.attempted & tasks), 1)
            if _code(other, _answer_names(topic, answers[other])) != code
        ]
        notes = []
        if chosen is not ranked[0]:
            text = f"Graded {chosen.source.name}, which does better than {ranked[0].source.name}."
            notes.append(Note("repair", text))
        for others, reason in (
            (doubts, "may do better on some tasks"),
            (ties, "answers as much, differently"),
        ):
            if others:
                names = ", ".join(other.source.name for other in others)
                text = f"{chosen.source.name} was graded, but {names} {reason}."
                notes.append(Note("attention", f"{text} Decide which counts."))
                notes.append(Note("advice", f"{text} Hand in only one."))
        return chosen, notes


def _answer_names(topic: Topic, tasks: set[str] | None = None) -> set[str]:
    return {name for task in topic.tasks if tasks is None or task.name in tasks for name in task.answer_names}


def _file_names(topic: Topic) -> set[str]:
    """An imported notebook's id may start with its assignment's, as in ps1_problem1."""
    words = topic.id.split("_")
    return {_letters("".join(words[start:])) for start in range(len(words) if topic.is_notebook else 1)}


def _letters(name: str) -> str:
    """So that `Problem 1.ipynb` is named after the topic problem_1."""
    return "".join(filter(str.isalnum, name.casefold()))


def _written(notebook: Candidate) -> dict[str, tuple[bool, list[str]]]:
    """For each file that cells write: whether they only add to it, and the texts that stay in it."""
    files: dict[str, tuple[bool, list[str]]] = {}
    folder = previous = str(notebook.path.parent)
    for magic in filter(None, (magic_call(statement.node) for statement in notebook.statements)):
        options, operands = split_arguments(magic.line)
        name = " ".join(operands) if magic.function == "cd" else "".join(operands[:1])
        path = posixpath.normpath(posixpath.join(folder, name))
        # Only running the notebook tells where other paths lead.
        if not name or len(path) > 255 or re.search(r"^[/~]|^\.\.(/|$)|[:${]", path):
            continue
        if magic.function == "cd":
            folder, previous = previous if name == "-" else path, folder
        elif magic.function == "writefile" and appends(options, operands):
            files.setdefault(path, (True, []))[1].append(magic.body)
        elif magic.function == "writefile":
            files[path] = (False, [magic.body])
    return files


def _versions(
    first: Candidate, others: list[Candidate], answers: dict[Candidate, set[str]]
) -> list[Candidate]:
    """The first choice, and each file that answers some of the same tasks and is not a copy of an earlier one."""
    rivals = [other for other in others if answers[other] & answers[first]]
    distinct: dict[object, Candidate] = {}
    for each in (first, *rivals) if rivals else ():
        # The same code in another folder may import other modules.
        code = tuple(statement.shape for statement in each.statements)
        distinct.setdefault((each.path.parent, code), each)
    return list(distinct.values()) or [first]


def _best(
    versions: list[Candidate], answers: dict[Candidate, set[str]], grade: Grade
) -> tuple[Candidate, list[Candidate]]:
    """The version that counts, and those that did better on some task, or might but were not graded."""

    def lost(candidate: Candidate) -> dict[str, Fraction]:
        results = (result for result in grade(candidate) if result.name in answers[candidate])
        return {result.name: result.max_score - (result.score or 0) for result in results}

    def could_gain(rival: Candidate) -> bool:
        return any(points for name, points in lost(chosen).items() if name in answers[rival])

    def gains(rival: Candidate) -> list[Fraction]:
        """On the tasks that both answer. One that a file leaves out is graded from another anyway."""
        theirs = lost(rival)
        return [points - theirs[name] for name, points in lost(chosen).items() if name in theirs]

    chosen, graded = versions[0], versions[:1]
    for rival in versions[1:]:
        if len(graded) <= MAX_RIVALS and could_gain(rival):
            graded.append(rival)
            chosen = rival if sum(gains(rival)) > 0 else chosen
    rivals = (rival for rival in versions if could_gain(rival))
    return chosen, [rival for rival in rivals if rival not in graded or max(gains(rival)) > 0]


def _code(candidate: Candidate, tasks: set[str]) -> set[int]:
    """What the tasks depend on, without layout or comments."""
    return {statement.shape for statement in reached_by(tasks, candidate.statements)[1]}


def _named_as_code(name: str) -> bool:
    return bool({".py", ".ipynb"} & set(PurePosixPath(name.lower()).suffixes[-2:]))


def _looks_like_code(name: str, content: bytes) -> bool:
    """For a file whose name says nothing. Data files are not worth parsing."""
    is_plain = PurePosixPath(name.lower()).suffix in ("", ".txt") and len(content) <= MAX_CODE_CHARACTERS
    return is_plain and bool(_SIGN_OF_CODE.search(decode_text(content) or ""))
