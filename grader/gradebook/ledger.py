"""One assignment in the gradebook, with policy applied."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from fractions import Fraction
from functools import cached_property

from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.engine.results import ungraded
from grader.gradebook.across_assignments import AcrossAssignments
from grader.gradebook.doubts import Doubt, doubt_key, doubts
from grader.gradebook.mark_rows import MarksInForce
from grader.gradebook.policy import Policy, flagged, with_remark
from grader.gradebook.standing import Standing
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt, Change, DownloadRecord, Placement, StoredUnmatched
from grader.intake.lms_facts import facts_of
from grader.intake.roster import list_some
from grader.records import Result

_NOTHING = "Nothing was handed in."
_NOT_GRADED = "This work is stored, but has not been graded yet."
_NOT_ENROLLED = "Has work but is not on the roster. To leave them out: grader adjust drop"
_NO_TIME = "No time of submission, so no late penalty. Give a sheet of times with: grader grade --times"
_AFTER_KEYS = "Gained quiz points in work that came after quiz keys were shown."
_NAMES_SHOWN = 20


class Ledger:
    """A snapshot of the attempts and decisions: make one for each command or request.

    With `student`, it reads only that student. A whole result is read when it is first asked for.
    """

    def __init__(
        self,
        book: Gradebook,
        course: Course,
        assignment: Assignment,
        student: str | None = None,
        others: AcrossAssignments["Ledger"] | None = None,
    ) -> None:
        self.book = book
        self.course = course
        self.assignment = assignment
        self._only = student
        self.others = others or AcrossAssignments(Ledger, book, course, student, assignment.name)
        self.others.add(self)
        self.roster = book.roster(assignment.name, student)
        # Decisions first, so that each attempt that one refers to is read too.
        self._decisions: dict[str | None, list[Change]] = {}
        self._settled: set[str] = set()
        for decision in book.decisions(assignment.name, student):
            self._settled.update(decision.settles)
            self._decisions.setdefault(decision.student, []).append(decision)
        self._policies: dict[tuple[str | None, Placement | None], Policy] = {}
        self._policy_of: dict[str, Policy] = {}
        self._is_late: dict[str, bool] = {}
        self._attempts: dict[str, dict[int, Attempt]] = {}
        for attempt in book.attempts(assignment.name, student):
            self._attempts.setdefault(attempt.student, {})[attempt.id] = attempt
        self._results: dict[int, Result] = {}

    def students(self, *, dropped: bool = False) -> list[str]:
        """Everyone on the roster or with work, by id; with `dropped`, also those whom staff left out."""
        everyone = sorted({*self._attempts, *self._expected})
        return [student for student in everyone if dropped or not self.policy(student).dropped]

    def notices(self) -> list[str]:
        """What staff should look at that is about no one student of the class."""
        told = dict.fromkeys([*self.download.notices, *self.download.later_notices])
        return [*told, *self.release_warnings(), *self._section_notices()] + [
            f"Change {each.id} ({each.kind}) is for {student}, who is not in this class. Undo it, and record "
            "it for the right id."
            for student, own in self._decisions.items()
            if student is not None and student not in self.roster and student not in self._attempts
            for each in own
        ]

    def _section_notices(self) -> list[str]:
        """A misspelt section would give its students another deadline unnoticed."""
        if self._only is not None or not self.assignment.sections:
            return []
        in_use = {name for place in set(self._placements.values()) for name in self._sections(place)}
        return [
            f'course.toml has times for the section "{name}", but the roster puts nobody in it.'
            for name in self.assignment.sections
            if name not in in_use
        ]

    def release_warnings(self) -> list[str]:
        """For as long as someone may still hand in work after answers were shown."""
        now = datetime.now(UTC)
        if not self._shown_at:
            return []
        everyone = sorted({*filter(None, self._decisions), *self.students()})
        if not (extended := [each for each in everyone if self.policy(each).in_extension(now)]):
            return []
        warning = f"Answers have been shown while an extension runs for {list_some(extended, _NAMES_SHOWN)}."
        if self.assignment.topics:
            warning += " Their new work is graded on fresh inputs."
        if self.assignment.quizzes:
            warning += " Their quiz cannot change, so points for new answers are held for you to decide."
        return [warning]

    @cached_property
    def unmatched(self) -> list[StoredUnmatched]:
        """Of every download so far, until staff give it to a student or dismiss it."""
        return [each for each in self.book.unmatched(self.assignment.name) if each.key not in self._settled]

    def name(self, student: str) -> str:
        from_downloads = [each.name for each in self._own(student).values() if each.name]
        return self.roster.get(student) or (from_downloads[-1] if from_downloads else "")

    def teams(self) -> dict[str, str]:
        """Maps each member of a team, except the first by id, to that first one. The latest attempt decides."""
        first: dict[int, str] = {}
        leaders = {
            student: first.setdefault(team, student)
            for student, own in sorted(self._attempts.items())
            if (team := max(own.values(), key=lambda each: each.arrival).team)
        }
        return {student: leader for student, leader in leaders.items() if leader != student}

    def feedback_address(self, standing: Standing) -> str:
        """Where an LMS wants the feedback; empty if nowhere. Work that came by email uses that of other work."""
        counted = self.counted(standing)
        if counted is None or counted.address:
            return (counted and counted.address) or ""
        address = next((each.address for each in self.attempts(standing.student)[::-1] if each.address), "")
        # A team shares an address, and so one report. That must be about the work of all of them.
        others = (self.counted(self.standing(each)) for each in self._addressees.get(address, ()))
        return address if all(each and each.digest == counted.digest for each in others) else ""

    @cached_property
    def _addressees(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for student, own in self._attempts.items():
            for address in filter(None, (each.address for each in own.values())):
                found.setdefault(address, set()).add(student)
        return found

    def policy(self, student: str) -> Policy:
        if student not in self._policy_of:
            self._policy_of[student] = self._shared_policy(student)
        return self._policy_of[student]

    def _shared_policy(self, student: str) -> Policy:
        own = [*self._decisions.get(student, ()), *self.others.accommodations(self.assignment.name, student)]
        place = self._placements.get(student) if self.assignment.sections else None
        key = (student if own else None, place)  # Most students share theirs.
        if key not in self._policies:
            decisions = sorted([*self._decisions.get(None, ()), *own], key=lambda each: each.precedence)
            self._policies[key] = Policy(self.assignment, decisions, self._sections(place) if place else ())
        return self._policies[key]

    def section(self, student: str) -> str:
        return self._placements.get(student, Placement()).section

    def _sections(self, place: Placement) -> list[str]:
        """Their sections that have times of their own. Where "Art and Design" is one, "Art" is not too."""
        found = [name for name in self.assignment.sections if place.is_in(name)]
        return [
            name for name in found if not any(each != name and Placement(each).is_in(name) for each in found)
        ]

    @cached_property
    def _placements(self) -> dict[str, Placement]:
        return self.book.placements(self.assignment.name, self._only)

    @cached_property
    def _first_ids(self) -> dict[str, str]:
        return self.book.first_ids(self.assignment.name, self._only)

    def attempts(self, student: str) -> list[Attempt]:
        """Earliest first."""
        return self.policy(student).in_order(list(self._own(student).values()))

    def has_late_work(self, student: str) -> bool:
        if student not in self._is_late:
            days_late = self.policy(student).days_late
            times = (each.submitted_at for each in self.attempts(student) if each.submitted_at)
            self._is_late[student] = any(map(days_late, times))
        return self._is_late[student]

    def standing(self, student: str, *, with_marks: bool = True, instead: int | None = None) -> Standing:
        """As staff see it. Whatever reaches a student is made from `shown_standing`."""
        # Other assignments are read only for a student who has a use for slip days here.
        needs_some = self.assignment.takes_slip_days and self.has_late_work(student)
        slip_days = self.slip_days_for(student) if needs_some else 0
        return self.standing_with(student, slip_days, with_marks=with_marks, instead=instead)

    def slip_days_for(self, student: str) -> int:
        """Those that assignments with earlier deadlines have left."""
        return self.others.slip_days_for(self.assignment.name, student)

    def standing_with(
        self, student: str, slip_days: int, *, with_marks: bool, instead: int | None = None
    ) -> Standing:
        """`slip_days` are those that they have left. `instead` is the id of an attempt to count in any case."""
        attempts = list(self._own(student).values())
        outcomes = [each.outcome for each in attempts if each.outcome]
        blank = Standing(
            student=student,
            name=self.name(student),
            status="missing",
            score=None,
            max_score=(outcomes[-1] if outcomes else self.blank).max_score,
        )
        standing = self.policy(student).standing(
            blank, attempts, self._result, self._marks.of if with_marks else lambda _: {}, slip_days, instead
        )
        return self._with_holds(self._with_flags(standing)) if instead is None else standing

    def is_released_to(self, student: str, moment: datetime) -> bool:
        """Marks give answers away as keys do, so they too wait for the end of an extension."""
        return self._is_released and not self.policy(student).in_extension(moment)

    def is_being_sat(self, moment: datetime) -> bool:
        """Whether any section may still start a timed assignment, or a sitting begun by then still runs.

        A later sitting is one student's own, and keeps nobody else waiting.
        """
        rules = self.assignment
        ends = [Policy(rules, [], names).last_moment for names in [[], *([each] for each in rules.sections)]]
        if not all(ends) or moment <= (last := max(filter(None, ends))):
            return True
        sittings = (
            self._whole_class.policy(student).sitting
            for student, started in self._sitting_since.items()
            if started <= last
        )
        return any(each and each.is_running(moment) for each in sittings)

    @cached_property
    def _sitting_since(self) -> dict[str, datetime]:
        return self.book.unended_sittings(self.assignment.name)

    @cached_property
    def _whole_class(self) -> "Ledger":
        return self if self._only is None else Ledger(self.book, self.course, self.assignment)

    def shown_standing(self, student: str, moment: datetime) -> Standing:
        """Until release it is as if nothing were marked, so that no total or choice of attempt tells a mark."""
        return self.standing(student, with_marks=self.is_released_to(student, moment))

    def doubts(self, standing: Standing) -> list[Doubt]:
        """Those that are still open."""
        attempt = self.counted(standing)
        return doubts(standing, attempt.outcome.staff_notes if attempt and attempt.outcome else [])

    def key_of(self, standing: Standing, doubt: Doubt) -> str:
        first_id = self._first_ids.get(standing.student, standing.student)
        return doubt_key(first_id, standing, max(self._own(standing.student), default=0), doubt)

    def standings(self) -> Iterator[Standing]:
        """The class by id, one student at a time."""
        return map(self.standing, self.students())

    def counted(self, standing: Standing) -> Attempt | None:
        """The attempt that counts."""
        return None if standing.attempt is None else self._own(standing.student)[standing.attempt]

    def result(self, standing: Standing) -> Result:
        """The raw result behind a standing, with all that is for staff only."""
        attempt = self.counted(standing)
        return self._result(attempt) if attempt else replace(self.blank, student=standing.student)

    def files(self, standing: Standing) -> dict[str, bytes]:
        """Of the attempt that counts."""
        attempt = self.counted(standing)
        return self.book.submission(attempt).files if attempt else {}

    def results(self) -> Iterator[tuple[Standing, Result]]:
        """The class by id."""
        self.read_results(standings := list(self.standings()))
        for standing in standings:
            yield standing, self.result(standing)

    def read_results(self, standings: Iterable[Standing]) -> None:
        """Reads them together, which spares `result` a query for each."""
        counted = (each for each in map(self.counted, standings) if each and each.outcome)
        self._results |= self.book.results([each.id for each in counted if each.id not in self._results])

    @cached_property
    def blank(self) -> Result:
        """The result of handing in nothing."""
        problem = "No score has been entered." if self.assignment.offline else _NOTHING
        return ungraded(self.course, self.assignment, "", "missing", problem)

    @cached_property
    def download(self) -> DownloadRecord:
        return self.book.download(self.assignment.name) or DownloadRecord()

    @property
    def _expected(self) -> dict[str, str]:
        """The roster, unless the work is anonymous: nobody is then known to be missing."""
        return {} if self.download.anonymous else self.roster

    @cached_property
    def _marks(self) -> MarksInForce:
        attempts = [each for own in self._attempts.values() for each in own.values()]
        return MarksInForce(self.book.database, self.assignment.name, attempts)

    @cached_property
    def _is_released(self) -> bool:
        return self.book.is_released(self.assignment.name)

    @cached_property
    def _shown_at(self) -> datetime | None:
        return self.book.shown_at(self.assignment.name)

    @cached_property
    def _knows_times(self) -> bool:
        return self.download.facts.is_lms or self.book.knows_times(self.assignment.name)

    def _with_flags(self, standing: Standing) -> Standing:
        """Adds what policy cannot see from one student's attempts."""
        if self._expected and standing.student not in self._expected:
            standing = with_remark(standing, _NOT_ENROLLED)
        attempt = self.counted(standing)
        if attempt is None or not (standing.score or standing.unmarked) or standing.overridden:
            return standing
        is_timed = standing.submitted_at or standing.marked_late or facts_of(attempt.address).marks_late_work
        if self.policy(standing.student).time_matters and not is_timed:
            # In a plain folder where nothing has a time, lateness is not being judged, and all are treated alike.
            standing = (flagged if self._knows_times else with_remark)(standing, _NO_TIME)
        if attempt.draw and self._gained_after_keys(attempt):
            standing = flagged(standing, _AFTER_KEYS)
        return standing

    def _gained_after_keys(self, attempt: Attempt) -> bool:
        """A student's quiz cannot be drawn afresh, since they have the paper already."""

        def is_before(each: Attempt) -> bool:
            return not each.draw or bool(
                each.submitted_at and self._shown_at and each.submitted_at < self._shown_at
            )

        def quiz_points(each: Attempt) -> Fraction:
            return sum((question.score for question in self._result(each).questions), Fraction(0))

        before = filter(is_before, self.attempts(attempt.student))
        return quiz_points(attempt) > max(map(quiz_points, before), default=0)

    def _with_holds(self, standing: Standing) -> Standing:
        found = self.doubts(standing)
        if not found:
            return standing
        settled = [each for each in found if self.key_of(standing, each) in self._settled]
        texts = {each.text for each in settled}
        # Any other status already keeps the grade out of exports, and says more.
        may_count = standing.status in ("graded", "unmarked", "missing")
        return replace(
            standing,
            attention=[text for text in standing.attention if text not in texts],
            settled=[(each.kind, each.text) for each in settled],
            held=may_count and any(each.holds and each not in settled for each in found),
        )

    def _own(self, student: str) -> dict[int, Attempt]:
        """By id, in the order in which they were stored."""
        return self._attempts.get(student, {})

    def _result(self, attempt: Attempt) -> Result:
        result = self._results.get(attempt.id) or (self.book.result(attempt.id) if attempt.outcome else None)
        if result is None:
            return replace(self.blank, student=attempt.student, status="grader_error", problem=_NOT_GRADED)
        self._results[attempt.id] = result
        return result
