"""Students forming their own teams. Nobody is in one without having invited or accepted."""

from itertools import count
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from grader.errors import GraderError
from grader.files import printable
from grader.gradebook.log_rows import add_to_log, carried_out
from grader.gradebook.people import person_for, person_named, team_for
from grader.gradebook.schema import attempts, teams
from grader.gradebook.stored import Change
from grader.gradebook.tables.teams import team_invitations as invitations
from grader.gradebook.teams import Team, Teams, team_of


class Invitations(NamedTuple):
    sent: list[str]  # By the student's team, each as it was typed.
    received: list[Team]


class TeamForming:
    """What one student may do. The caller has checked that there is still time for it."""

    def __init__(self, teams: Teams, student: str) -> None:
        self._teams, self._student = teams, student
        self._name, self._size = teams.assignment.name, teams.assignment.team_size or 0
        self._database = teams.book.database

    def invitations(self) -> Invitations:
        with self._database.reading() as connection:
            listed = self._teams.read(connection)
            here = select(invitations, teams.c.name).join(teams).where(teams.c.assignment == self._name)
            sent = connection.execute(here.where(teams.c.name == listed.get(self._student, ""))).all()
            person = person_named(connection, self._name, self._student)
            names = [row.name for row in connection.execute(here.where(invitations.c.person == person))]
        received = [Team(name, sorted(each for each in listed if listed[each] == name)) for name in names]
        return Invitations(sorted(row.typed for row in sent), [team for team in received if team.members])

    def invite(self, typed: str) -> None:
        """The first invitation starts a team, which takes over what its founder has handed in."""
        roster, typed = self._teams.book.read_roster(self._name), printable(typed.strip(), 200)
        found = roster.find(typed) if roster else []
        # No near match is offered, since that would show students the class list.
        if len(found) != 1:
            problem = "More than one student goes" if found else "No student of this class goes"
            raise GraderError(f"{problem} by {typed}. Ask them for their id or email address.")
        with self._database.writing() as connection:
            own = team_of(self._teams.read(connection), self._student)
            if found[0].id in (own.members if own else [self._student]):
                raise GraderError(f"{typed} is in your team already.")
            own = own or self._start(connection)
            team = team_for(connection, self._name, own.name)
            row = {"team": team, "person": self._person(connection, found[0].id), "typed": typed}
            connection.execute(
                insert(invitations).on_conflict_do_nothing(), row | {"sender": self._person(connection)}
            )
            waiting = connection.scalar(select(func.count()).where(invitations.c.team == team)) or 0
            if len(own.members) + waiting > self._size:
                raise GraderError(f"A team has at most {self._size} members, counting those who are invited.")

    def cancel(self, typed: str) -> None:
        with self._database.writing() as connection:
            if own := self._teams.read(connection).get(self._student):
                team = team_for(connection, self._name, own)
                connection.execute(delete(invitations).filter_by(team=team, typed=typed))

    def accept(self, name: str) -> None:
        with self._database.writing() as connection:
            listed = self._teams.read(connection)
            if listed.get(self._student) == name:
                return
            size = list(listed.values()).count(name)
            if not (self._take_invitation(connection, name) and size):
                raise GraderError("That invitation has been withdrawn.")
            if size >= self._size:
                raise GraderError("That team is full.")
            if self._newest_attempt(connection):
                raise GraderError("You have a hand-in already, so only the course staff can move you.")
            self._move(connection, name, "accepted an invitation")

    def decline(self, name: str) -> None:
        with self._database.writing() as connection:
            self._take_invitation(connection, name)

    def leave(self) -> None:
        with self._database.writing() as connection:
            if self._student not in self._teams.read(connection):
                return
            if self._newest_attempt(connection):
                raise GraderError("Your team has handed in, so only the course staff can move you.")
            self._move(connection, "", "left their team")

    def _start(self, connection: Connection) -> Team:
        theirs = select(attempts.c.id).filter_by(assignment=self._name, person=self._person(connection))
        # Another team's hand-ins would not come along, so a new member would bring fresh attempts.
        if connection.scalar(theirs.where(attempts.c.team.is_not(None), ~attempts.c.withdrawn)):
            raise GraderError("You have another team's hand-in, so only the course staff can move you.")
        taken = set(connection.scalars(select(teams.c.name).filter_by(assignment=self._name)))
        name = next(name for number in count(1) if (name := f"Team {number}") not in taken)
        self._move(connection, name, "started the team")
        return Team(name, [self._student])

    def _move(self, connection: Connection, name: str, reason: str) -> None:
        newest = self._newest_attempt(connection)
        line = Change(
            kind="team",
            assignment=self._name,
            who=self._student,
            student=self._student,
            team=name,
            attempt=newest,
            reason=reason,
        )
        add_to_log(connection, carried_out(connection, line))

    def _take_invitation(self, connection: Connection, name: str) -> bool:
        team = select(teams.c.id).filter_by(assignment=self._name, name=name).scalar_subquery()
        theirs = (
            delete(invitations).where(invitations.c.team == team).filter_by(person=self._person(connection))
        )
        return bool(connection.execute(theirs).rowcount)

    def _newest_attempt(self, connection: Connection) -> int | None:
        query = select(func.max(attempts.c.id)).where(
            attempts.c.assignment == self._name, ~attempts.c.withdrawn
        )
        newest: int | None = connection.scalar(query.where(attempts.c.person == self._person(connection)))
        return newest

    def _person(self, connection: Connection, student: str | None = None) -> int:
        return person_for(connection, self._name, student or self._student)
