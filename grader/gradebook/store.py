"""The gradebook, whose four parts each have a module. One Gradebook may be shared between threads."""

from pathlib import Path
from typing import Self

from sqlalchemy import func, or_, select
from sqlalchemy.dialects.sqlite import insert

from grader.errors import GraderError
from grader.gradebook import schema
from grader.gradebook.attempt_rows import NOT_WITHDRAWN
from grader.gradebook.attempt_store import AttemptStore
from grader.gradebook.database import Database
from grader.gradebook.log_rows import IN_FORCE
from grader.gradebook.log_store import LogStore
from grader.gradebook.people import person_named
from grader.gradebook.result_store import ResultStore
from grader.gradebook.roster_store import RosterStore
from grader.gradebook.schema import attempts, changes, results
from grader.gradebook.stored import GRADEBOOK_FILE, WHOLE_COURSE


class Gradebook(AttemptStore, RosterStore, ResultStore, LogStore):
    def __init__(self, folder: Path, *, create: bool = True) -> None:
        """The gradebook in an `--out` folder."""
        self.folder = folder
        if not create and not (folder / GRADEBOOK_FILE).is_file():
            raise GraderError(
                f"There is no gradebook in {folder}. Run grader grade first, or name its folder with --out."
            )
        self.database = Database(folder / GRADEBOOK_FILE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.database.close()

    def require_secret(self, fingerprint: str, secret_file: Path) -> None:
        """Ties the gradebook to one secret, so that a class is never graded on two sets of inputs."""
        settings = schema.settings
        with self.database.writing() as connection:
            connection.execute(
                insert(settings).values(name="secret", value=fingerprint).on_conflict_do_nothing()
            )
            stored = connection.scalar(select(settings.c.value).where(settings.c.name == "secret"))
        if stored != fingerprint:
            raise GraderError(
                f"The gradebook in {self.folder} was graded with another secret (fingerprint {stored}, but "
                f"{secret_file} has {fingerprint}), so inputs and quiz variants would differ. Copy the "
                "original secret to that file, or start afresh with another --out."
            )

    def assignment_names(self) -> list[str]:
        """The assignments that have work, or a grade that staff set."""
        with_work = select(attempts.c.assignment).where(NOT_WITHDRAWN)
        with_grades = select(changes.c.assignment).where(changes.c.kind == "override", IN_FORCE)
        with self.database.reading() as connection:
            return sorted(connection.scalars(with_work.union(with_grades)))

    def stamp(self, assignment: str, student: str | None = None) -> str:
        """Changes whenever anyone, in any process, stores work, a result or a line of the log for it."""
        logged = select(func.max(changes.c.id)).where(changes.c.assignment.in_([assignment, WHOLE_COURSE]))
        graded = (
            select(func.max(attempts.c.id), func.max(results.c.graded_at))
            .select_from(attempts.outerjoin(results))
            .where(attempts.c.assignment == assignment)
        )
        with self.database.reading() as connection:
            if student is not None:
                person = person_named(connection, assignment, student)
                logged = logged.where(or_(changes.c.person == person, changes.c.person.is_(None)))
                graded = graded.where(attempts.c.person == person)
            return " ".join(map(str, [connection.scalar(logged), *connection.execute(graded).one()]))
