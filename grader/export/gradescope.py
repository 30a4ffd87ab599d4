"""An assignment as an autograder for Gradescope: the scripts, the grader, and its part of the course."""

import stat
import sys
from fractions import Fraction
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.secret import SECRET_FILE, course_secret
from grader.engine.conditions import library_versions
from grader.engine.data_use import released_files
from grader.engine.results import assignment_parts, total_points
from grader.engine.snapshot import snapshot_contents
from grader.errors import GraderError
from grader.export.grades import ExportedFiles
from grader.export.gradescope_run import COURSE_FOLDER, OWN_MEMORY_MB, SETTINGS_FILE, AutograderSettings
from grader.export.gradescope_wheel import DISTRIBUTION, own_wheel
from grader.files import replacing
from grader.intake.roster import read_roster
from grader.records import format_points
from grader.report.templates import asset

_SCRIPTS = ("setup.sh", "run_autograder")


def write_autograder(course: Course, assignment: Assignment, out: Path, roster: Path | None) -> ExportedFiles:
    course.require_reference()
    assignment.require_work()
    if assignment.quizzes and roster is None:
        raise GraderError(
            f"{assignment.name} has a quiz, of which each student gets their own. Pass the --roster that you "
            "gave to grader release."
        )
    students = read_roster(roster) if roster and assignment.quizzes else None
    settings = AutograderSettings(
        assignment.name, (students.file_name, students.content) if students else None
    )
    secret = course_secret(course)
    released_files(course, assignment)  # Reports a missing data file here and not in Gradescope.
    own = snapshot_contents(course, assignment)
    wheel_name, wheel = own_wheel()
    files = {
        **{
            name: (str(asset(course.root, f"gradescope/{name}")).rstrip() + "\n").encode()
            for name in _SCRIPTS
        },
        wheel_name: wheel,
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}\n".encode(),
        "requirements.txt": _requirements(course, assignment).encode(),
        SETTINGS_FILE: msgspec.json.encode(settings),
        **{f"{COURSE_FOLDER}/{name}": content for name, content in own.items()},
        f"{COURSE_FOLDER}/{SECRET_FILE}": secret.key.hex().encode(),
    }
    path = out / assignment.name / "gradescope-autograder.zip"
    with replacing(path) as partial:
        partial.touch(mode=0o600)
        with ZipFile(partial, "w") as archive:
            for name, content in files.items():
                entry = ZipInfo(name)
                entry.create_system = 3  # Unix, so that the mode holds wherever the zip is made.
                entry.external_attr = (stat.S_IFREG | (0o755 if name in _SCRIPTS else 0o644)) << 16
                archive.writestr(entry, content, ZIP_DEFLATED)
    ignored = [name for name in ("opens", "deadline", "closes", "max_attempts") if getattr(assignment, name)]
    ignored += ["attempt"] * (assignment.attempt == "best")
    ignored += [name for name in ("sections", "minutes") if getattr(assignment, name)]
    ignored += ["slip_days"] * bool(course.config.term.slip_days and assignment.takes_slip_days)
    memory_mb = assignment.limits.memory_mb + OWN_MEMORY_MB
    parts, points = assignment_parts(course, assignment), total_points(course, assignment)
    written = [part for part in parts if part.needs_a_person and part.max_score]
    scale = points / sum(part.max_score for part in parts) if written else Fraction(1)
    points -= scale * sum(part.max_score for part in written)
    notes = {
        "Gradescope's own settings take the place of": ignored,
        "Enable manual grading there, and add these questions": [
            f"{part.title} (out of {format_points(scale * part.max_score)})" for part in written
        ],
    }
    return ExportedFiles(
        path,
        f"Upload it at Gradescope: Configure Autograder, with {format_points(points)} "
        f"autograder points and at least {memory_mb:,} MB of memory. "
        "It holds the checks and the secret, so keep it from students.",
        {heading: names for heading, names in notes.items() if names},
    )


def _requirements(course: Course, assignment: Assignment) -> str:
    """The versions on this machine, so that the same inputs are drawn and the same answers expected."""
    versions = library_versions([*course.libraries(assignment), "pandas", "scipy", "sklearn"])
    lines = []
    for name, _, version in (entry.partition(" ") for entry in versions.split(", ")):
        if name not in ("python", DISTRIBUTION, *sys.stdlib_module_names):
            if version == "absent":  # A module's name on a package index may be a stranger's package.
                raise GraderError(
                    f"The course names {name}, which is not installed. Install it, then export."
                )
            lines.append(f"{name}=={version.partition('+')[0]}\n")
    return "".join(lines)
