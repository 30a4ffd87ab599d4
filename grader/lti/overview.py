"""For staff: how far each column of the LMS's gradebook is from the grades here."""

from typing import NamedTuple

from grader.gradebook.database import Database
from grader.lti.members import Members
from grader.lti.passback import QueuedGrade, entries
from grader.lti.registry import Column, Registry


class ColumnState(NamedTuple):
    column: Column
    arrived: int
    missing: list[tuple[str, QueuedGrade]]  # With each student's id. Those with a problem come first.


def column_states(database: Database) -> list[ColumnState]:
    states = []
    for column in Registry(database).columns():
        students, own = (
            Members(database).students_in(column.course, column.assignment),
            entries(database, column),
        )
        missing = [(students.get(each.user, each.user), each) for each in own if each.state != "arrived"]
        arrived = sum(each.state == "arrived" and each.score is not None for each in own)
        states.append(
            ColumnState(column, arrived, sorted(missing, key=lambda one: (not one[1].problem, one[0])))
        )
    return states
