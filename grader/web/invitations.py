"""Issues personal links. A link exists in the clear only in what is handed to staff here."""

from itertools import count
from pathlib import Path

from grader.errors import GraderError, did_you_mean
from grader.export.grades_table import write_csv_rows
from grader.files import printable
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.intake.roster import Roster
from grader.web.sign_in import STAFF_ROLES, Links, Role, StaffRole, new_token

STAFF_LINK_FILE = "staff-link.txt"
NO_ROSTER = "There is no class list yet. Upload one on the People page, or run: grader serve --roster FILE"


def enrol(book: Gradebook, roster: Roster | None, who: str) -> tuple[int, Path | None]:
    """Gives a link to each student who has never had one. Returns how many, and the file that lists them."""
    if roster:
        book.set_roster(WHOLE_COURSE, roster, who)
    links = Links(book)
    known = links.listed("student")
    roster = roster or book.read_roster()
    new = [student for student in roster.students if student.id not in known] if roster else []
    if not new:
        return 0, None
    tokens = {student.id: new_token() for student in new}
    # An earlier file may not have been sent yet, and its links cannot be had again.
    names_to_try = (f"links{f'-{number}' * (number > 1)}.csv" for number in count(1))
    path = next(path for name in names_to_try if not (path := book.folder / name).exists())
    book.folder.chmod(0o700)
    # The file comes first: after a crash between the two, these students simply get new links.
    rows = [(student.id, student.name, student.email, _link(links, tokens[student.id])) for student in new]
    write_csv_rows(path, ("student", "name", "email", "link"), rows)
    path.chmod(0o600)
    links.issue("student", tokens)
    return len(new), path


def first_staff_link(book: Gradebook, who: str) -> Path | None:
    """Writes a link for whoever starts a server that has never had staff."""
    if "staff" in Links(book).staff().values():
        return None
    path = book.folder / STAFF_LINK_FILE
    path.touch(mode=0o600)
    path.write_text(reissue(book, "staff", who, who)[1] + "\n")
    return path


def reissue(
    book: Gradebook, role: Role, typed: str, who: str, *, token: str = "", replaces: str | None = None
) -> tuple[str, str]:
    """Returns the person's id and their new link. Their old one stops working.

    `replaces` is the version of the link that is meant to end, or "" if they should have none. Given the same
    `token` again, this changes nothing.
    """
    links, token = Links(book), token or new_token()
    person = _find_student(book, typed) if role == "student" else _staff_name(links, typed)
    link = _link(links, token)
    if links.is_link_of(token, role, person):
        return person, link
    if role != "student" and (has := links.staff().get(person)) and (has != role or replaces == ""):
        raise GraderError(
            f"{person} is an {STAFF_ROLES[has]} already, and their link is as it was. For another person, "
            "choose another name."
        )
    old = links.listed(role).get(person)
    if replaces not in (None, old.version if old else ""):
        raise GraderError(f"The link of {person} has changed since that page was made, so it is left alone.")
    links.issue(role, {person: token})
    _log(book, who, f"new {role} link for {person}")
    return person, link


def change_role(book: Gradebook, typed: str, role: StaffRole, who: str) -> str:
    links = Links(book)
    staff, person = links.staff(), _staff_name(links, typed)
    if person not in staff:
        raise GraderError(f"{person} is not on the staff.{did_you_mean(person, staff)}")
    if "staff" not in (staff | {person: role}).values():
        raise GraderError(f"{person} is the only instructor. Add another first.")
    if staff[person] != role:
        links.set_role(person, role)
        _log(book, who, f"made {person} an {STAFF_ROLES[role]}")
    return person


def revoke(book: Gradebook, role: Role, typed: str, who: str) -> str:
    """Either of the staff's roles finds any member of staff."""
    links = Links(book)
    if role == "student":
        person = typed if typed in links.listed(role) else _find_student(book, typed)
    else:
        person = _staff_name(links, typed)
        role = links.staff().get(person, role)
    known = links.listed(role)
    if person not in known:
        raise GraderError(f"{printable(typed, 80)} has no {role} link.{did_you_mean(typed, known)}")
    if not known[person].revoked:
        links.revoke(role, person)
        _log(book, who, f"revoked the {role} link of {person}")
    return person


def _staff_name(links: Links, typed: str) -> str:
    """Two names that differ only in case could not be told apart in the log, so they are one."""
    name, staff = " ".join(printable(typed, 80).split()), links.staff()
    if not name:
        raise GraderError("Give a name. It stands in the log beside what they change.")
    return (
        name if name in staff else next((each for each in staff if each.casefold() == name.casefold()), name)
    )


def _find_student(book: Gradebook, typed: str) -> str:
    enrolled = book.roster()
    found = [typed] if typed in enrolled else [student.id for student in _stored_roster(book).find(typed)]
    if len(found) != 1:
        remedy = f" Give an id: {' or '.join(found)}." if found else did_you_mean(typed, enrolled)
        raise GraderError(
            f"The roster has {'more than one' if found else 'no'} {printable(typed, 80)}.{remedy}"
        )
    return found[0]


def _stored_roster(book: Gradebook) -> Roster:
    roster = book.read_roster()
    if roster is None:
        raise GraderError(NO_ROSTER)
    return roster


def _link(links: Links, token: str) -> str:
    if links.address is None:
        raise GraderError("No server has run on this gradebook. Start with: grader serve --roster FILE")
    return f"{links.address}/sign-in#{token}"


def _log(book: Gradebook, who: str, text: str) -> None:
    book.record(Change(kind="roster", assignment=WHOLE_COURSE, who=who, reason=text))
