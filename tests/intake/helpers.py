"""Downloads and sheets as each LMS writes them, with made-up students."""

import zipfile
from io import BytesIO

from grader.intake.download import open_class
from grader.intake.roster import parse_roster

CODE = b"def double(x):\n    return 2 * x\n"

CANVAS_SHEET = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (771100),Homework 1 (771204),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Okafor, Nadia",48211,0048211,nokafor,DATA 101,4.00,,80.00
"Ruiz-Peña, Tomás",48307,0048307,truiz,DATA 101,5.00,,100.00
"Wei, Lin",48455,0048455,lwei,DATA 101,EX,,
"Student, Test",49990,,3f9c0a7e,DATA 101,,,
"""
MOODLE_SHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 70412,Nadia Okafor,nokafor@example.edu,Submitted for grading,,10.00,Yes,\
"Monday, 14 September 2026, 9:07 PM",-,<p>See me</p>
Participant 70413,Tomás Ruiz-Peña,truiz@example.edu,Submitted for grading,,10.00,Yes,\
"Tuesday, 15 September 2026, 1:20 AM",-,
Participant 70415,Lin Wei,lwei@example.edu,No submission,,10.00,Yes,-,-,
"""
BLACKBOARD_SHEET = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t\
"Total [Total Pts: up to 15 Score] |1281800"\t"Homework 1 [Total Pts: 10 Score] |1281893"
"Okafor"\t"Nadia"\t"nokafor"\t"0048211"\t"2026-09-14 21:07:40"\t"Yes"\t"4.00"\t"Needs Grading"
"Ruiz-Peña"\t"Tomás"\t"t_ruiz"\t"0048307"\t"2026-09-15 01:20:10"\t"Yes"\t"5.00"\t"Needs Grading"
"Wei"\t"Lin"\t"lwei"\t"0048455"\t""\t"Yes"\t""\t""
"""
BRIGHTSPACE_SHEET = """\
OrgDefinedId,Username,Last Name,First Name,Quiz 1 Points Grade <Numeric MaxPoints:5>,\
Homework 1 Points Grade <Numeric MaxPoints:10 Weight:20>,End-of-Line Indicator
#0048211,#nokafor,Okafor,Nadia,4,,#
#0048307,#truiz,Ruiz-Peña,Tomás,5,,#
#0048455,#lwei,Wei,Lin,,,#
"""


def zipped(files, method=zipfile.ZIP_DEFLATED):
    content = BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def unpacked(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def roster_of(text, encoding="utf-8"):
    return parse_roster("roster.csv", text.encode(encoding))


def read_class(path, roster=None, **options):
    """The download, and each student's last submission."""
    roster = roster_of(roster) if isinstance(roster, str) else roster
    with open_class(path, roster, "America/New_York", **options) as download:
        return download, {entry.student: entry.load() for entry in download.entries}


def receipt(name, username, files, comment="There are no student comments for this assignment."):
    listed = "".join(f"\tOriginal filename: {original}\n\tFilename: {saved}\n\n" for original, saved in files)
    return (
        f"Name: {name} ({username})\nAssignment: Homework_1\nDate Submitted: Monday, September 14, 2026\n"
        f"Current Grade: Needs Grading\n\nSubmission Field:\n\nComments:\n{comment}\n\nFiles:\n{listed}"
    )


def gradescope_metadata(submissions):
    return "".join(
        f"{label}:\n  :submitters:\n"
        + "".join(
            f"  - :name: {name}\n    :sid: {sid}\n    :email: {email}\n" for name, sid, email in authors
        )
        + f"  :created_at: {time}\n  :score: 0.0\n  :history: []\n"
        for label, (time, authors) in submissions.items()
    )
