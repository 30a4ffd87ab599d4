"""Brings the course's roster into line with the platform's students.

Those whom only staff listed stay on it. Whoever is on it keeps their id and group, and so their link and work.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from itertools import chain, count
from typing import NamedTuple

from msgspec.structs import replace

from grader.gradebook.identity import names_agree
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE
from grader.intake.roster import Roster, Student, name_words, roster_of
from grader.lti.members import Account, Members

ROSTER_NAME = "the LMS"
NEW_STUDENT = ""  # Staff's answer that an account is nobody on the roster.


class UnsureMatch(NamedTuple):
    """An account that may or may not be someone on the roster. A guess could hand over another's work."""

    account: Account
    candidates: list[Student]


def enrol(book: Gradebook, members: Members, answers: Mapping[str, str]) -> list[UnsureMatch]:
    """`answers` are staff's to earlier doubts: a student's id by account. Returns the doubts that remain."""
    roster, accounts, bound = book.read_roster(), members.accounts(), members.student_ids()
    before = {each.id: each for each in roster.students} if roster else {}
    learners = {key: each for key, each in accounts.items() if each.role == "student"}
    unknown = [each for key, each in learners.items() if key not in bound]
    taken = {bound[key] for key in learners if key in bound}
    found, doubts = _match(roster, unknown, taken, answers) if roster else ({}, [])

    used, waiting = {*before, *bound.values()}, {each.account.key for each in doubts}
    for account in unknown:
        if account.key not in found and account.key not in waiting:
            found[account.key] = _new_id(account, used)
            used.add(found[account.key])
    ids = {key: student for key, student in (bound | found).items() if key in learners}

    leavers = {bound[key] for key in accounts if key in bound} - {*ids.values()}
    after = {student: each for student, each in before.items() if student not in leavers}
    is_own = roster is None or roster.file_name == ROSTER_NAME
    for key, student in ids.items():
        account = learners[key]
        known = after.get(student) or Student(id=student, email=account.email, aliases=tuple(account.ids))
        # A sheet that staff gave is not replaced for the sake of a name's spelling or a section's.
        if is_own or student not in after:
            known = replace(known, name=account.name or known.name, section=account.section or known.section)
        after[student] = known
    if after and after != before:
        book.set_roster(WHOLE_COURSE, roster_of(ROSTER_NAME, after.values()), "LMS")
    if found:
        members.bind_students(found)
    return doubts


def _match(
    roster: Roster, unknown: Collection[Account], taken: Collection[str], answers: Mapping[str, str]
) -> tuple[dict[str, str], list[UnsureMatch]]:
    sure, possible = {}, {}
    for account in unknown:
        by_address = [each for each in roster.with_id(account.email) if "@" in account.email]
        # Users can often edit their own numbers, and different kinds of number can be equal by chance.
        by_number = [each for text in account.ids for each in roster.with_id(text)]
        by_login = roster.with_id(account.email.partition("@")[0])
        agreeing = [
            each
            for each in (*by_number, *by_login)
            if name_words(each.name) and name_words(account.name) and names_agree(each.name, account.name)
        ]
        fitting = (*by_address, *by_number, *agreeing, *roster.with_name(account.name))
        possible[account.key] = {each.id: each for each in fitting if each.id not in taken}
        sure[account.key] = {each.id for each in (*by_address, *agreeing)} & possible[account.key].keys()
        if answers.get(account.key) == NEW_STUDENT:
            sure[account.key], possible[account.key] = set(), {}

    found = {key: answer for key, answer in answers.items() if answer in possible.get(key, ())}
    claims = Counter(student for own in sure.values() for student in own)
    for key, own in sure.items():
        if len(own) == 1 == claims[min(own)] and min(own) not in found.values():
            found.setdefault(key, min(own))
    given = {*found.values()}
    doubts = [
        UnsureMatch(account, [each for each in possible[account.key].values() if each.id not in given])
        for account in unknown
        if account.key not in found
    ]
    return found, [each for each in doubts if each.candidates]


def _new_id(account: Account, used: Collection[str]) -> str:
    """The address comes first, since Moodle's worksheets go by it and users cannot take another's."""
    user = account.key.rpartition(" ")[2]
    choices = chain([account.email, f"lms-{user}"], (f"lms-{user}-{number}" for number in count(2)))
    return next(each for each in choices if each and each not in used)
