"""Everything but the submission that a result depends on. When none of it changes, neither does the result."""

import re
import sys
from collections.abc import Iterable
from hashlib import sha256
from importlib.metadata import PackageNotFoundError, packages_distributions, version
from pathlib import Path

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
    return course_conditions(course, assignment) | {
        "libraries": library_versions(course.libraries(assignment))
    }


def course_conditions(
    course: Course, assignment: Assignment, *, whole_topics: bool = False
) -> dict[str, str]:
    """Those that are the same on any machine.

    `whole_topics` counts a topic's unused files too, as the results that 0.1.0 stored do.
    """
    settings = (assignment.topics, assignment.quizzes, assignment.points, assignment.follow_through)
    files = digests(course, graded_files(course, assignment))
    checks = {name: files.pop(name) for name in list(files) if name.startswith("reference/")}
    for name in () if whole_topics else _unused(course, assignment, checks):
        del checks[name]
    return {
        "checks": _digest(checks, msgspec.json.encode(settings)),
        "data": _digest(files),
        "limits": msgspec.json.encode(assignment.limits).decode(),
    }


def _unused(course: Course, assignment: Assignment, names: Iterable[str]) -> set[str]:
    """The files of a topic that only its other half reads, its quiz or its exercise, and that nothing names."""
    code = {name for name in names if name.endswith((".py", ".ipynb"))}
    unused = {f"reference/{topic}/quiz.py" for topic in {*assignment.topics} - {*assignment.quiz_topics}}
    for topic in {*assignment.quiz_topics} - {*assignment.topics}:
        unused |= {f"reference/{topic}/checks.py", f"reference/{topic}/mistakes.py"}
    unused &= code
    waiting = code - unused
    while waiting and unused:
        text = (course.root / waiting.pop()).read_bytes().replace(b"grader.quiz", b"")
        # Wide on purpose: a file that is kept in error costs only a regrade.
        imports = b" ".join(re.findall(rb"(?:from +[\w.]+ +)?import(?:_module)? *(?:\([^)]*|.*)", text))
        words = {word.decode() for word in re.findall(rb"\w+", imports)}
        named = {name for name in unused if Path(name).stem in words or Path(name).name.encode() in text}
        unused, waiting = unused - named, waiting | named
    return unused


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
