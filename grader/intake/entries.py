"""What is found in a download: a student's work, or work that is nobody's."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from grader.files import printable
from grader.intake.archive import NamedNode, read_parts
from grader.records import Submission


class Entry(Struct, frozen=True, kw_only=True):
    """One attempt by one student. A group's work has an entry for each member."""

    student: str
    name: str = ""
    submitted_at: datetime | None = None  # With its offset. Never a file's date.
    disputed_time: datetime | None = None  # A worksheet's wrong time, to be dropped if it was stored.
    marked_late: bool = False
    address: str = ""  # Opaque: where a feedback zip must put its file.
    label: str = ""  # Where staff find it in the download.
    team: str = ""  # The name of the team that handed it in.
    parts: list[NamedNode] = []

    def load(self) -> Submission:
        """Reads the files, while the class is open. A fault in them is the Submission's `problem`."""
        submission = read_parts(self.student, self.parts)
        return replace(submission, submitted_at=self.submitted_at, marked_late=self.marked_late)


class Unmatched(Struct, frozen=True):
    """Work that counts for nobody until staff say whose it is."""

    label: str
    reason: str  # With what to do.
    work: Entry | None = None  # With no student. None where there are no files to keep.

    def __str__(self) -> str:
        return printable(f"{self.label} was not graded: {self.reason}")
