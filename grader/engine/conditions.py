"""Everything but the submission that a result depends on. When none of it changes, neither does the result."""

import sys
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path

import msgspec

from grader.course.config import Assignment
from grader.course.folder import Course

# Looking a package up among all that are installed is slow, so the usual ones are named.
_DISTRIBUTIONS = {name: name for name in ("numpy", "pandas", "scipy", "matplotlib", "pytest")} | {
    "sklearn": "scikit-learn",
    "grader": "exercise-grader",
}


def conditions(course: Course, assignment: Assignment) -> dict[str, str]:
    settings = (assignment.topics, assignment.quizzes, assignment.points, assignment.follow_through)
    return {
        "checks": _digest(course.root, course_files(course, assignment), msgspec.json.encode(settings)),
        "data": _digest(course.root, course.data_files(assignment).values()),
        "limits": msgspec.json.encode(assignment.limits).decode(),
        "libraries": library_versions(course.libraries(assignment)),
    }


def course_files(course: Course, assignment: Assignment) -> list[Path]:
    """What `reference/` holds for an assignment: its topics' folders, and whatever belongs to no topic."""
    used = {*assignment.topics, *(entry.partition("/")[0] for entry in assignment.quizzes)}
    others = set(course.topic_ids) - used
    entries = [entry for entry in course.reference.glob("*") if entry.name not in others]
    paths = (path for entry in entries for path in (entry, *(entry.rglob("*") if entry.is_dir() else ())))
    return sorted(
        path
        for path in paths
        if path.is_file()
        and not any(part.startswith((".", "__py")) for part in path.relative_to(course.reference).parts)
    )


def library_versions(modules: Iterable[str]) -> str:
    packages = sorted({"grader", "pytest", *(module.partition(".")[0] for module in modules)})
    listed = [f"python {sys.version_info.major}.{sys.version_info.minor}"]
    for package in packages:
        distribution = _DISTRIBUTIONS.get(package) or packages_distributions().get(package, [package])[0]
        try:
            listed.append(f"{distribution} {version(distribution)}")
        except PackageNotFoundError:
            listed.append(f"{distribution} absent")
    return ", ".join(listed)


def _digest(root: Path, paths: Iterable[Path], extra: bytes = b"") -> str:
    digest = sha256(extra)
    for path in paths:
        digest.update(path.relative_to(root).as_posix().encode() + sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:16]
