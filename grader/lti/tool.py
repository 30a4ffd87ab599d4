"""The course server as an LTI tool: its parts, and the thread that keeps the roster and the grades in step."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Protocol

from msgspec.structs import replace

from grader.course.secret import Secret
from grader.gradebook.store import Gradebook
from grader.lti import deep_linking, enrolling, staff
from grader.lti.calls import Caller, LtiError, now
from grader.lti.deep_linking import CHOOSING_SECONDS, Choice, Choosing
from grader.lti.keys import Seals, ToolKey
from grader.lti.launching import Launches
from grader.lti.members import Account, Members, account_key
from grader.lti.messages import Launch, LinkingSettings
from grader.lti.pace import Pace
from grader.lti.passback import GradeSource, Passback, delay_after
from grader.lti.registration import Addresses, Registration
from grader.lti.registry import Column, LmsCourse, Platform, Registry
from grader.lti.services import Services

SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_BETWEEN_READS = 600
_SECONDS_BETWEEN_EAGER_READS = 30  # After a failure, and while an instructor may be saving a new activity.
_LONGEST_REST = timedelta(minutes=1)

log = logging.getLogger(__name__)


class Host(Protocol):
    """What the tool needs of the server."""

    def edition(self) -> Hashable:
        """Changes whenever the course's files do."""

    def grades(self) -> GradeSource:
        """The grades as they are now."""


class NotConnected(LtiError):
    def __init__(self, *, is_listed: bool) -> None:
        super().__init__("This course of the LMS is not connected to this server. Tell the course staff.")
        self.is_listed = is_listed


class Tool:
    def __init__(self, book: Gradebook, secret: Secret, address: str, host: Host) -> None:
        self._book, self._host, self._caller = book, host, Caller()
        database = book.database
        self.addresses, self.key, self.seals = Addresses(address), ToolKey(database), Seals(secret)
        self.registry, self.members = Registry(database), Members(database)
        self.registration = Registration(database, self.registry, self._caller, self.addresses)
        self.launches = Launches(database, self.registry, self._caller, self.seals, self.addresses.launch)
        self._services = Services(self._caller, self.key, self.registry)
        self.passback = Passback(database, self.members, self._services)
        self.doubts: list[enrolling.UnsureMatch] = []
        self.fault = ""  # Why the thread's last round failed.
        self._enrolling = threading.RLock()
        self._next_read: dict[int, float] = {}
        self._stamps: dict[int, str] = {}  # By column.
        self._eager_until = 0.0
        self._failures: Counter[int | None] = Counter()  # In a row, by platform.
        self._resting: dict[int | None, float] = {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="lti", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """It does not wait for a platform that stalls: what was being sent is still in the queue."""
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join(2)
        self._caller.close()

    # Launches.

    def admit(self, platform: Platform, launch: Launch) -> tuple[LmsCourse, Account]:
        """Takes in what a verified launch tells, and says who it is."""
        who = launch.profile
        if platform.address != self.addresses.root:  # The platform has been told of the move.
            self.registry.change_platform(platform, address=self.addresses.root)
        course = self.registry.course_of(platform, launch)
        if course is None:
            if who.role == "staff":
                self.registry.ask_to_connect(platform, launch)
            raise NotConnected(is_listed=who.role == "staff")
        if who.role is None:
            raise LtiError("This is for the course's students, assistants and instructors only.")
        key = account_key(platform.issuer, who.user)
        before = self.members.accounts(key).get(key)
        if course.members_url and self.members.is_news(course, who):
            with suppress(LtiError):
                self._read_members(course)
        self.members.note_launch(course, who)
        account = self.members.accounts(key)[key]
        if account != before or self.id_here(account) is None:
            self.enrol()
        if launch.activity and launch.assignment and launch.grades.lineitem:
            self.registry.note_column(course, launch.grades.lineitem, launch.assignment)
        return course, account

    def id_here(self, account: Account) -> str | None:
        """Their id on the roster, or their name on the staff."""
        if account.role != "student":
            return staff.staff_name(self._book, account)
        student = self.members.student_ids().get(account.key)
        return student if student is not None and self._book.roster(student=student) else None

    def offer_choice(self, course: LmsCourse, settings: LinkingSettings) -> str:
        return self.seals.seal(Choosing(course.id, settings), CHOOSING_SECONDS)

    def choose(self, sealed: str, chosen: Mapping[str, Choice]) -> tuple[str, str]:
        """Where to post the choice, and its token."""
        choosing = self.seals.open(sealed, Choosing)
        course = next((each for each in self.registry.courses() if each.id == choosing.course), None)
        if course is None:
            raise NotConnected(is_listed=False)
        token = deep_linking.response(self.key, course, choosing.settings, self.addresses.launch, chosen)
        self._eager_until = time.monotonic() + SECONDS_BETWEEN_READS
        soon = time.monotonic() + _SECONDS_BETWEEN_EAGER_READS
        self._next_read[course.id] = min(soon, self._next_read.get(course.id, 0))
        return choosing.settings.deep_link_return_url, token

    # What staff do.

    def enrol(self, answers: Mapping[str, str] = {}) -> None:
        with self._enrolling:
            self.doubts = enrolling.enrol(self._book, self.members, answers)
            staff.follow(self._book, self.members.accounts())

    def hurry(self) -> None:
        """Reads the lists and sends what waits without further delay, unless a rate limit forbids it."""
        self.passback.hurry()
        self._next_read.clear()
        self._resting.clear()

    # The thread.

    def _run(self) -> None:
        fresh, everything = Pace(share=1 / 6), Pace(share=1 / 30)
        with self._book.database.reading() as watcher:
            while not self._stopped.is_set():
                try:
                    if not self.registry.courses():
                        self._stopped.wait(SECONDS_BETWEEN_LOOKS)
                        continue
                    self._read_lists()
                    # SQLite counts the commits of every other connection, and so those of commands too.
                    version = watcher.exec_driver_sql("PRAGMA data_version").scalar(), self._host.edition()
                    if fresh.is_due(version):
                        with fresh.running(version):
                            self._compare_fresh()
                    if everything.is_due(version):
                        with everything.running(version):
                            self.fault = self._compare(self.registry.columns())
                    if not self._send_for(seconds=2):
                        self._stopped.wait(SECONDS_BETWEEN_LOOKS)
                except Exception as error:  # Such as a full disk. The queue is stored, so go on later.
                    if not self._stopped.is_set():
                        self._note_fault(error)
                        self._stopped.wait(10 * SECONDS_BETWEEN_LOOKS)

    def _note_fault(self, error: Exception) -> None:
        if self.fault != (fault := str(error) or repr(error)):
            log.error("Keeping in step with the LMS failed.", exc_info=error)
        self.fault = fault

    def _is_open(self, platform: Platform) -> bool:
        """A copy of the gradebook that is served at another address must not write to the real course."""
        return (
            platform.address == self.addresses.root
            and time.monotonic() >= self._resting.get(platform.id, 0)
            and not (platform.paused_until and platform.paused_until > now())
        )

    def _read_lists(self) -> None:
        for course in self.registry.courses():
            is_due = time.monotonic() >= self._next_read.get(course.id, 0)
            if not (course.connected and is_due and self._is_open(course.platform)):
                continue
            self._next_read[course.id] = time.monotonic() + SECONDS_BETWEEN_READS
            readers: list[tuple[str, str | None, Callable[[LmsCourse], None]]] = [
                ("members", course.members_url, self._read_members),
                ("grade columns", course.columns_url, self._read_columns),
            ]
            problems = []
            for what, url, read in readers:
                try:
                    if url:
                        read(course)
                except LtiError as error:
                    problems.append(f"The list of {what} could not be read. {error}")
            self.enrol()
            self.registry.change_course(
                course, problem=" ".join(problems), read_at=course.read_at if problems else now()
            )
            if course.id in self._next_read and (problems or time.monotonic() < self._eager_until):
                self._next_read[course.id] = time.monotonic() + _SECONDS_BETWEEN_EAGER_READS

    def _read_members(self, course: LmsCourse) -> None:
        asked_at, listed = now(), self._services.members(course)
        if course.sections_link:
            try:
                fuller = {each.user: each for each in self._services.members(course, course.sections_link)}
                listed = [replace(fuller.get(each.user, each), role=each.role) for each in listed]
            except LtiError:  # The activity may have been deleted. The next launch names another.
                self.registry.change_course(course, sections_link=None)
        with self._enrolling:
            self.members.note_list(course, listed, asked_at)
            self.enrol()
            self.members.forget_leavers()

    def _read_columns(self, course: LmsCourse) -> None:
        known = {each.id for each in self.registry.columns()}
        listed = {
            each.id: deep_linking.assignment_of(each.resource_id) for each in self._services.columns(course)
        }
        self.registry.list_columns(course, listed, known)

    def _compare_fresh(self) -> None:
        """New work and decisions go first, since comparing all of a large term takes seconds."""
        columns, before = self.registry.columns(), self._stamps
        self._stamps = {each.id: self._book.stamp(each.assignment) for each in columns}
        self._compare([each for each in columns if self._stamps[each.id] != before.get(each.id)])

    def _compare(self, columns: list[Column]) -> str:
        """One assignment's fault does not keep the others' grades back. Returns the first."""
        source, faults = self._host.grades(), []
        for column in columns:
            try:
                self.passback.queue_changes(column, source)
            except Exception as error:
                faults.append(error)
        if faults:
            self._note_fault(faults[0])
        return self.fault if faults else ""

    def _send_for(self, seconds: float) -> bool:
        """Returns whether more may be due."""
        end, columns = time.monotonic() + seconds, self.registry.columns()
        while time.monotonic() < end and not self._stopped.is_set():
            ready = {each.id for each in self.registry.platforms() if self._is_open(each)}
            due = self.passback.next_due([each for each in columns if each.course.platform.id in ready])
            if due is None:
                return False
            platform = due[0].course.platform.id
            try:
                self.passback.send(*due, self._host.grades())
                self._failures[platform] = 0
            except LtiError:
                # Each grade backs off by itself, but a platform that is down is not to be tried once for each.
                self._failures[platform] += 1
                rest = delay_after(self._failures[platform], _LONGEST_REST)
                self._resting[platform] = time.monotonic() + rest.total_seconds()
        return True
