"""All that the class page says. Add each student, then pass it to `render_class_page`."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.stubs import solution_script, stub_script
from grader.gradebook.standing import Standing, with_marks
from grader.insight.concerns import Concerns
from grader.insight.excerpts import Excerpt, cell
from grader.insight.fingerprint import Files, fingerprint, fingerprint_of, graded_sources, is_current
from grader.insight.groups import WrongAnswerGroups
from grader.insight.items import ItemAnalysis
from grader.insight.similarity import SimilarPair, find_matches
from grader.records import Place, Result


class StudentRow(NamedTuple):
    standing: Standing
    lost_on: tuple[str, ...]  # The tasks and questions short of full points.
    graded_files: tuple[str, ...]


class Rows(list[StudentRow]):
    def of(self, student: str) -> StudentRow:
        return next(row for row in self if row.standing.student == student)


class Overview:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        files_of: Callable[[Standing], Files],
        teams: Mapping[str, str] | None = None,
    ) -> None:
        """`files_of` gives the files of the attempt that counts. It is asked only for a student without
        a stored fingerprint, and for the few whose code the page shows. `teams` is `Ledger.teams()`."""
        self.course = course
        self.assignment = assignment
        self.rows = Rows()
        self.labels: dict[str, str] = {}  # By id, which alone may tell staff nothing.
        self.titles: dict[str, str] = {}  # Of notebooks' questions, by id.
        self.items = ItemAnalysis()
        self.wrong_answers = WrongAnswerGroups()
        self.concerns = Concerns()
        self._files_of = files_of
        self._read_sources = graded_sources  # The server replaces it, to parse in another process.
        self._teams = teams or {}
        self._fingerprints: dict[str, bytes] = {}

    def add(self, standing: Standing, result: Result, stored: bytes | None = None) -> bytes:
        """Takes in one student, and returns the fingerprint of their code.

        Keep that beside the result and pass it as `stored` next time: then the files are not read again.
        """
        student = standing.student
        if stored is None or not is_current(stored):
            stored = fingerprint(result, self._files_of(standing) if result.files else {})
        self._fingerprints[student] = stored
        lost_on = [
            part.title.partition(":")[0] if part.in_notebook else part.name
            for part in with_marks(result, standing.part_scores).parts
            if part.status not in ("passed", "unmarked") and result.score is not None
        ]
        self.titles |= {part.id: part.title for part in result.parts if part.in_notebook}
        self.rows.append(StudentRow(standing, tuple(lost_on), tuple(result.files.values())))
        if standing.name not in ("", student):
            self.labels[student] = f"{standing.name} ({student})"
        if standing.status != "excused":
            self.items.add(result)
            self.wrong_answers.add(standing, result)
        self.concerns.add(standing, result)
        return stored

    def matches(self) -> list[SimilarPair]:
        if not self.assignment.topics:
            return []
        # A team's work is compared once, as its first member's.
        work = {
            student: stored
            for student, stored in self._fingerprints.items()
            if self._fingerprints.get(self._teams.get(student, "")) != stored
        }
        return find_matches(work, *self.given_code)

    @cached_property
    def given_code(self) -> tuple[bytes, bytes]:
        """The fingerprints of the stub and of the reference."""
        stub = fingerprint_of(stub_script(self.course, topic) for topic in self.assignment.topics)
        return stub, fingerprint_of(self.reference_code.values())

    def code_of(self, student: str) -> dict[str, str]:
        """A student's graded code, by file name."""
        row = self.rows.of(student)
        sources = self._read_sources(row.graded_files, self._files_of(row.standing))
        return {name: source.text for name, source in sources.items()}

    def cell_at(self, student: str, place: Place) -> Excerpt | None:
        source = self._read_sources([place.file], self._files_of(self.rows.of(student).standing)).get(
            place.file
        )
        return cell(source, place) if source else None

    @cached_property
    def reference_code(self) -> dict[str, str]:
        """A notebook that holds only prompts is no solution that anyone could copy."""
        solved = [topic for topic in self.assignment.topics if self.course.topic(topic).has_solution]
        paths = {topic: self.course.solution_path(topic) for topic in solved}
        return {f"{topic}/{path.name}": solution_script(self.course, topic) for topic, path in paths.items()}
