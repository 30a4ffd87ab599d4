"""All that the routes of one server share."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Self

from grader.course.folder import Course
from grader.course.secret import Secret, course_secret, secret_path
from grader.errors import GraderError
from grader.gradebook.store import Gradebook
from grader.lti.tool import Tool
from grader.processes import usable_cores
from grader.records import Submission
from grader.web.answer_views import AnswerViews
from grader.web.catalogue import Catalogue
from grader.web.lti_grades import ShownGrades
from grader.web.pools import Pools
from grader.web.practice_judges import PracticeJudges
from grader.web.queue import JUDGES_PER_CORE, GradingQueue
from grader.web.rate_limits import RateLimit
from grader.web.readers import Readers
from grader.web.sign_in import Links, User
from grader.workflow.lock import exclusive

PROGRESS_FILE = "progress.sqlite"
UPLOADS_AT_ONCE = 4


class Local(NamedTuple):
    """A site for marking an assignment, or for practice. Its server admits one person, so nobody signs in."""

    user: User
    assignments: list[str]
    work_folder: Path | None = None  # Where a learner's files go.


class Site(ExitStack):
    """Entering it opens the gradebook. Nothing is graded until `start_grading`."""

    def __init__(
        self,
        course: Course,
        out: Path,
        address: str,
        *,
        jobs: int | None = None,
        sandbox: bool = True,
        protect: Sequence[Path] = (),
        local: Local | None = None,
    ) -> None:
        super().__init__()
        self.folder = out.resolve()
        self.address, self.local = address, local
        self.work_folder = local.work_folder if local else None
        self.secret = Secret.fresh() if self.work_folder else course_secret(course)
        self.catalogue = Catalogue(course.root, self.secret, address, local.assignments if local else None)
        self._protect = [self.folder, *(path.resolve() for path in protect)]
        self.pools = Pools(
            self.secret,
            self._protect,
            jobs=jobs or JUDGES_PER_CORE * usable_cores(),
            sandbox=sandbox,
        )
        self.practice = PracticeJudges(self._protect, jobs=jobs, sandbox=sandbox, is_shared=local is None)
        self.upload_readers = Readers(UPLOADS_AT_ONCE)
        self.readers = Readers(2)  # For fingerprints and staff's pages, so that they delay no upload.
        self.requests = RateLimit(600, 60, "requests a minute")
        self.uploads = RateLimit(10, 60, "uploads a minute")
        self.daily_uploads = RateLimit(200, 24 * 3600, "uploads a day")
        self.turns: dict[str, threading.Lock] = defaultdict(threading.Lock)  # By student.

    def __enter__(self) -> Self:
        with ExitStack() as opened:
            opened.enter_context(exclusive(self.folder / ".server", self._refuse_second_server))
            self.book = opened.enter_context(Gradebook(self.folder))
            self.book.require_secret(self.secret.fingerprint, secret_path(self.catalogue.edition().course))
            self.links = Links(self.book)
            if self.local is None:  # Links keep the course server's address.
                self.ended_again = self.links.end_again()
                self.former_address = self.links.address
                self.links.set_address(self.address)
            self.answers = AnswerViews(self.book, sandbox=self.pools.sandbox, protect=self._protect)
            opened.callback(self.answers.close)
            opened.callback(self.practice.close)
            opened.callback(self.upload_readers.close)
            opened.callback(self.readers.close)
            self.queue = GradingQueue(self.book, self.catalogue, self.pools, self.readers)
            opened.callback(self.queue.stop)
            self.lti = Tool(self.book, self.secret, self.address, ShownGrades(self.book, self.catalogue))
            opened.callback(self.lti.stop)
            self.push(opened.pop_all())
        return self

    def start_grading(self) -> None:
        """Raises now, and not at the first upload, if this machine cannot confine students' code."""
        edition = self.catalogue.edition()
        if name := next((name for name, each in edition.assignments.items() if each.topics), None):
            self.pools.grade(edition, name, Submission(student="", files={}))
        self.queue.start()

    def _refuse_second_server(self) -> None:
        remedy = "Mark on its pages, or stop it." if self.local else "Stop it first, or choose another --out."
        raise GraderError(f"Another server is using {self.folder}. {remedy}")
