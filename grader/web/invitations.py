"""Issues personal links. A link exists in the clear only in what is handed to staff here."""

from itertools import count
from pathlib import Path

from grader.errors import GraderError, did_you_mean
from grader.export.grades_table import write_csv_rows
from grader.files import printable
from grader.gradebook.store import Gradebook
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.intake.roster import Roster
from grader.web.sign_in import Links, Role, new_token

STAFF_LINK_FILE = "staff-link.txt"
NO_ROSTER = "The server needs the class list, to issue links. Run: grader serve --roster FILE"


def enrol(book: Gradebook, roster: Roster | None, who: str) -> tuple[int, Path | None]:
    """Gives a link to each student who has never had one. Returns how many, and the file that lists them."""
    if roster:
        book.set_roster(WHOLE_COURSE, roster, who)
    links = Links(book)
    known = links.listed("student")
    new = [student for student in (roster or _stored_roster(book)).students if student.id not in known]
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
    if Links(book).listed("staff"):
        return None
    path = book.folder / STAFF_LINK_FILE
    path.touch(mode=0o600)
    path.write_text(reissue(book, "staff", who, who)[1] + "\n")
    return path


def reissue(book: Gradebook, role: Role, typed: str, who: str) -> tuple[str, str]:
    """Returns the person's id and their new link. Their old one stops working."""
    links, token = Links(book), new_token()
    person = _find_student(book, typed) if role == "student" else " ".join(printable(typed, 80).split())
    if not person:
        raise GraderError("Give a name. It stands in the log beside what they change.")
    link = _link(links, token)
    links.issue(role, {person: token})
    _log(book, who, f"new {role} link for {person}")
    return person, link


def revoke(book: Gradebook, role: Role, typed: str, who: str) -> str:
    links = Links(book)
    known = links.listed(role)
    person = typed if typed in known or role == "staff" else _find_student(book, typed)
    if person not in known:
        raise GraderError(f"{printable(typed, 80)} has no {role} link.{did_you_mean(typed, known)}")
    links.revoke(role, person)
    _log(book, who, f"revoked the {role} link of {person}")
    return person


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
