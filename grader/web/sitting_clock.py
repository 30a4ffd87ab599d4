"""Ends timed sittings whether or not a browser is open, and gives back the time for which the server was down.

While a sitting is open, the clock notes each second in the gradebook that it is alive. A gap in those notes is
an outage, whether the server was stopped, killed or suspended.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from math import ceil

from flask import Flask
from sqlalchemy import func, select

from grader.gradebook.drafts import CodeDrafts, Drafts
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.schema import changes, settings
from grader.gradebook.sittings import Sitting, sitting_line
from grader.gradebook.stored import Attempt
from grader.web.admission import Admission
from grader.web.context import admission_of
from grader.web.draft_work import upload_of_drafts
from grader.web.handing_in import HandInRefused, hand_in
from grader.web.site import Site

WHO = "the server"
_SECONDS_BETWEEN_BEATS = 1
_LONGEST_PAUSE = timedelta(seconds=10)  # A longer one in a server that runs is an outage too.
_ALIVE = "alive"

log = logging.getLogger(__name__)


class SittingClock:
    """`answered_until` keeps a sitting open for an answer that came in time and still waits for a thread."""

    def __init__(self, app: Flask, site: Site, answered_until: Callable[[], float] = time.time) -> None:
        self._app, self._site, self._answered_until = app, site, answered_until
        self._open: dict[tuple[str, str], Sitting] = {}  # By assignment and student.
        self._read_at: tuple[object, int | None] | None = None
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        # Handing in for a whole class takes a while, and that must not look like an outage.
        self._threads = [
            threading.Thread(target=self._repeat, args=(step,), daemon=True)
            for step in (self.beat, self.collect)
        ]

    def start(self) -> None:
        """Call it before the first request is answered."""
        self.beat(longest_pause=timedelta(0))
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def beat(self, longest_pause: timedelta = _LONGEST_PAUSE) -> None:
        with self._lock:
            if not (sittings := self._open_sittings()):
                return
            book, now = self._site.book, datetime.now(UTC)
            with book.database.reading() as connection:
                stored = connection.scalar(select(settings.c.value).where(settings.c.name == _ALIVE))
            alive = datetime.fromisoformat(stored) if stored else datetime.min.replace(tzinfo=UTC)
            lines = []
            for (name, student), sitting in sittings.items():
                since = max(alive, sitting.accounted_until or alive)
                if now - since > longest_pause and sitting.is_running(since):
                    minutes = Fraction(ceil((now - since).total_seconds()), 60)
                    lines.append(sitting_line("outage", name, student, WHO, since, score=minutes))
            if lines:
                book.record(*lines)
            with book.database.writing(durable=False) as connection:
                note = {"name": _ALIVE, "value": now.isoformat()}
                connection.execute(settings.insert().prefix_with("OR REPLACE"), note)

    def collect(self) -> None:
        """Hands in the saved answers and drafts of each sitting whose time is up."""
        moment = datetime.fromtimestamp(self._answered_until(), UTC)
        self.beat()  # After a suspension, time is given back before anything ends.
        with self._lock:
            ended = [key for key, sitting in self._open_sittings().items() if sitting.is_over(moment)]
        for name, student in ended:
            if self._stopping.is_set():
                return
            try:
                with self._app.test_request_context():  # Handing in is written for a request.
                    self._end(name, student, moment)
            except Exception:
                log.exception("The sitting of %s in %s has not been collected yet.", student, name)

    def _end(self, name: str, student: str, moment: datetime) -> None:
        book, admission = self._site.book, admission_of(name, student)
        sitting, made = admission.sitting, None
        if not (sitting and sitting.ends and sitting.is_over(moment)):
            return  # Staff have just given more time.
        # If handing in fails, the sitting stays open and this is tried again.
        if admission.attempts_left != 0 and (attempt := _hand_in_saved_work(self._site, admission)):
            made = None if attempt.id in {each.id for each in admission.attempts} else attempt.id
        book.record(sitting_line("end", name, student, WHO, sitting.ends, attempt=made))

    def _open_sittings(self) -> dict[tuple[str, str], Sitting]:
        """Read again only when the log or the course has changed. Commands write to the log too."""
        book, edition = self._site.book, self._site.catalogue.edition()
        timed = [name for name, assignment in edition.assignments.items() if assignment.minutes]
        if not timed:
            return {}
        with book.database.reading() as connection:
            state = edition, connection.scalar(select(func.max(changes.c.id)))
        if state != self._read_at:
            ledgers = Ledgers(book, edition.course)
            self._open = {
                (name, student): sitting
                for name in timed
                if _may_have_open_sittings(self._site, name)
                for student in ledgers[name].students(dropped=True)
                if (sitting := ledgers[name].policy(student).sitting) and sitting.is_open
            }
            self._read_at = state
        return self._open

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopping.wait(_SECONDS_BETWEEN_BEATS):
            try:
                step()
            except Exception:
                log.exception("The clock of the timed sittings failed, and will try again.")


def _hand_in_saved_work(site: Site, admission: Admission) -> Attempt | None:
    """As of the last change, so that time in which nothing was changed makes nobody late."""
    name, student = admission.assignment.name, admission.student
    drafts = Drafts(site.book, name)
    answered_at = drafts.not_handed_in(student).get(student)
    typed_at = CodeDrafts(site.book, name).not_handed_in(student).get(student)
    times = [*filter(None, (answered_at, *(each.submitted_at for each in admission.attempts)))]
    by_team = [each.submitted_at for each in admission.attempts if each.team and each.submitted_at]
    if typed_at and all(time < typed_at for time in by_team):  # A team mate's later work stays.
        # Nor does a draft go in that tries no task, or that would lose answers which were uploaded.
        with suppress(HandInRefused):
            upload = upload_of_drafts(admission, {})
            return hand_in(name, student, upload, by_staff_at=max([typed_at, *times])).attempt
    if answered_at and any(drafts.answers(student).values()):
        return hand_in(name, student, None, by_staff_at=max(times)).attempt
    return None


def _may_have_open_sittings(site: Site, name: str) -> bool:
    """False if each student's last line is the end of a sitting, so that past exams are not read again."""
    mine = (changes.c.assignment == name) & changes.c.kind.in_(["sitting", "undo"])
    last = select(func.max(changes.c.id)).where(mine).group_by(changes.c.person)
    query = select(changes.c.id).where(changes.c.id.in_(last), changes.c.part.is_distinct_from("end"))
    with site.book.database.reading() as connection:
        return connection.scalar(query.limit(1)) is not None
