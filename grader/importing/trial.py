"""Tries an imported solution on its checks, in the sandbox."""

from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.stubs import solution_notebook
from grader.engine.pool import Pool
from grader.errors import GraderError
from grader.records import PartResult, Submission


def missing_libraries(root: Path, topic: str) -> list[str]:
    packages = {library.partition(".")[0] for library in Course(root).topic(topic).libraries}
    return sorted(package for package in packages if not find_spec(package))


def failures(root: Path, topic: str, *, sandbox: bool) -> dict[str, list[str]]:
    """By question, the checks that the solution fails, and why."""
    course = Course(root)
    work = Submission(student="solution", files={f"{topic}.ipynb": solution_notebook(course, topic).encode()})
    with Pool(
        course, course.assignment(topic), Secret.fresh(), jobs=1, sandbox=sandbox, copy_course=False
    ) as pool:
        result = pool.submit(work).result()
    if result.status != "graded" and not result.tasks:
        raise GraderError(result.problem)
    return {part.name: reasons for part in result.tasks if (reasons := _reasons(part))}


def _reasons(part: PartResult) -> list[str]:
    if part.status == "not_attempted" and not part.needs_a_person:
        return ["the solution leaves it blank."]
    by_cause = defaultdict(list)
    for check in part.checks:
        if check.status not in ("passed", "not_run"):
            cause = (check.evidence and check.evidence.explanation) or check.problem
            by_cause[cause.removeprefix("The check fails on the reference too. ")].append(check.name)
    return [f"the solution fails {', '.join(names)}: {cause}" for cause, names in by_cause.items()]
