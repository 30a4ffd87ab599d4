"""Everything but the submission that a result depends on. When none of it changes, neither does the result."""

import sys
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, packages_distributions, version

import msgspec

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.engine.data_use import digests, graded_files

# Looking a package up among all that are installed is slow, so the usual ones are named.
_DISTRIBUTIONS = {
    name: name for name in ("numpy", "pandas", "scipy", "matplotlib", "pytest", "distributed")
} | {
    "sklearn": "scikit-learn",
    "grader": "exercise-grader",
}


def conditions(course: Course, assignment: Assignment) -> dict[str, str]:
    settings = (assignment.topics, assignment.quizzes, assignment.points, assignment.follow_through)
    files = digests(course, graded_files(course, assignment))
    checks = {name: files.pop(name) for name in list(files) if name.startswith("reference/")}
    return {
        "checks": _digest(checks, msgspec.json.encode(settings)),
        "data": _digest(files),
        "limits": msgspec.json.encode(assignment.limits).decode(),
        "libraries": library_versions(course.libraries(assignment)),
    }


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


def _digest(files: dict[str, str], extra: bytes = b"") -> str:
    digest = sha256(extra)
    for name, own in files.items():
        digest.update(name.encode() + bytes.fromhex(own))
    return digest.hexdigest()[:16]
