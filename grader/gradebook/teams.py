"""Who is in which team for one assignment, and what is done for a whole team at once."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, select, update

from grader.course.config import Assignment
from grader.gradebook.attempt_rows import add_upload
from grader.gradebook.log_rows import add_to_log, carried_out
from grader.gradebook.people import person_for, read_placements, roster_scope, student_of, team_for
from grader.gradebook.releases import next_draw
from grader.gradebook.schema import attempts, changes, students, teams
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import Attempt, Change
from grader.gradebook.team_rows import IS_PLACING, share_decisions, share_hand_ins
from grader.intake.roster import Roster, team_key
from grader.intake.teams import teams_of_groups
from grader.records import Submission

# The kinds of decision that are about the work or its deadline, which a team has in common.
FOR_TEAMS = ("extension", "override", "excuse", "comment", "time", "count", "give")


class Team(NamedTuple):
    name: str
    members: list[str]


class Teams:
    def __init__(self, book: Gradebook, assignment: Assignment) -> None:
        self.book = book
        self.assignment = assignment

    def by_student(self, roster: Roster | None = None) -> dict[str, str]:
        """Teams' names. The groups of a `roster` that comes with a download correct those of earlier work."""
        with self.book.database.reading() as connection:
            if not (roster and roster.has_groups and self.assignment.teams == "roster"):
                return self.read(connection)
            groups = {each.id: each.group for each in roster.students}
            found = teams_of_groups(groups, self._names(connection)) | self._placed(connection)
        return {student: name for student, name in found.items() if name and student in groups}

    def of(self, student: str) -> Team | None:
        return team_of(self.by_student(), student)

    def read(self, connection: Connection) -> dict[str, str]:
        """Where the log has put a student prevails, then the team of their work, and then the roster.

        So a later roster, with the groups of the next project, changes no team that has handed in.
        """
        name = self.assignment.name
        by_work = dict(self._with_work(connection))
        found: dict[str, str] = {}
        if self.assignment.teams == "roster":
            groups = {
                student: each.group for student, each in read_placements(connection, name, None).items()
            }
            fixed = set(by_work.values())
            listed = teams_of_groups(groups, self._names(connection))
            found = {student: team for student, team in listed.items() if team not in fixed}
        found |= by_work | self._placed(connection)
        on_roster = select(students.c.student).where(
            students.c.assignment == roster_scope(name), students.c.name.is_not(None)
        )
        enrolled = set(connection.scalars(on_roster)) or found.keys()
        return {student: team for student, team in found.items() if team and student in enrolled}

    def has_work(self, team: str) -> bool:
        with self.book.database.reading() as connection:
            return any(name == team for _, name in self._with_work(connection))

    def moves(self) -> list[Change]:
        """Each student's latest move between teams, which is the only one that can be undone."""
        log = self.book.log(self.assignment.name)
        undone = {line.undoes for line in log}
        return list(
            {line.student: line for line in log if line.kind == "team" and line.id not in undone}.values()
        )

    def add_attempt(self, submission: Submission, sender: str, limit: int | None) -> list[Attempt]:
        """Stores an upload for every member, or for none. The first attempt is that of whoever sent it."""
        name, student = self.assignment.name, submission.student
        with self.book.database.writing() as connection:
            team = team_of(self.read(connection), student) if self.assignment.teams else None
            draw = next_draw(connection, name)
            if team is None:
                return [add_upload(connection, name, submission, limit, draw=draw)]
            number = team_for(connection, name, team.name)
            added = [
                add_upload(
                    connection,
                    name,
                    replace(submission, student=member),
                    limit if member == student else None,
                    team=number,
                    sender=sender,
                    draw=draw,
                )
                for member in sorted(team.members, key=lambda member: member != student)
            ]
            share_decisions(connection, number, self._people(connection, team.members))
            return added

    def record(self, line: Change) -> int:
        """Adds a decision to the log, and if it names a team, a line for each other member."""
        if line.kind == "team" and line.attempt:
            # A member's own work becomes the team's, and so that of each member who has none.
            with_work = {each.student for each in self.book.attempts(line.assignment)}
            others = [who for who, team in self.by_student().items() if team == line.team]
            lines = [replace(line, student=who, attempt=None) for who in others if who not in with_work]
            return self.book.record(line, *lines)[0]
        if not line.team or line.kind not in FOR_TEAMS:
            return self.book.record(line)[0]
        with self.book.database.writing() as connection:
            listed = self.read(connection)
            members = self._people(connection, [each for each in listed if listed[each] == line.team])
            team, line = team_for(connection, line.assignment, line.team), carried_out(connection, line)
            if line.kind == "give":
                connection.execute(update(attempts).filter_by(id=line.attempt).values(team=team))
                for person in members:
                    share_hand_ins(connection, team, person)
            number = add_to_log(connection, line)
            connection.execute(update(changes).filter_by(id=number).values(together=number))
            share_decisions(connection, team, members)
            return number

    def spelled(self, typed: str) -> str:
        """The name of the team that is meant; as typed if it is new."""
        with self.book.database.reading() as connection:
            known = [*self.read(connection).values(), *self._names(connection)]
        return next((name for name in known if team_key(name) == team_key(typed)), " ".join(typed.split()))

    def _with_work(self, connection: Connection) -> list[tuple[str, str]]:
        """Students and the teams of their attempts, earliest first."""
        query = (
            select(students.c.student, teams.c.name)
            .select_from(attempts.join(students, student_of(attempts)).join(teams))
            .where(teams.c.assignment == self.assignment.name, ~attempts.c.withdrawn)
        )
        return list(connection.execute(query.order_by(attempts.c.arrival)).all())

    def _placed(self, connection: Connection) -> dict[str, str]:
        """An empty name is for a student who is to work alone."""
        query = (
            select(students.c.student, teams.c.name)
            .select_from(changes.join(students, student_of(changes)).outerjoin(teams))
            .where(changes.c.assignment == self.assignment.name, IS_PLACING)
        )
        return {row.student: row.name or "" for row in connection.execute(query.order_by(changes.c.id))}

    def _names(self, connection: Connection) -> list[str]:
        return list(connection.scalars(select(teams.c.name).filter_by(assignment=self.assignment.name)))

    def _people(self, connection: Connection, members: Iterable[str]) -> list[int]:
        return [person_for(connection, self.assignment.name, each) for each in members]


def team_of(by_student: Mapping[str, str], student: str) -> Team | None:
    name = by_student.get(student)
    return Team(name, sorted(each for each in by_student if by_student[each] == name)) if name else None


def uneven_teams(by_student: Mapping[str, str], stored: Iterable[Attempt]) -> list[str]:
    """Those whose members' latest work differs, as when one handed in before the roster had the team."""
    latest = {each.student: each.digest for each in sorted(stored, key=lambda each: each.arrival)}
    work: dict[str, set[str | None]] = {}
    for student, team in by_student.items():
        work.setdefault(team, set()).add(latest.get(student))
    return sorted(team for team, digests in work.items() if len(digests) > 1)
