"""Tries an imported solution on its checks, in the sandbox."""

from importlib.util import find_spec
from pathlib import Path

from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.stubs import solution_notebook
from grader.engine.pool import Pool
from grader.errors import GraderError
from grader.records import Submission


def missing_libraries(root: Path, topic: str) -> list[str]:
    packages = {library.partition(".")[0] for library in Course(root).topic(topic).libraries}
    return sorted(package for package in packages if not find_spec(package))


def failures(root: Path, topic: str, *, sandbox: bool) -> dict[str, list[str]]:
    """By question, why the solution does not pass each check that it fails."""
    course = Course(root)
    work = Submission(student="solution", files={f"{topic}.ipynb": solution_notebook(course, topic).encode()})
    with Pool(
        course, course.assignment(topic), Secret.fresh(), jobs=1, sandbox=sandbox, copy_course=False
    ) as pool:
        result = pool.submit(work).result()
    if result.status != "graded" and not result.tasks:
        raise GraderError(result.problem)
    return {
        part.name: reasons
        for part in result.tasks
        if (
            reasons := [
                f"the solution fails {check.name}: {(check.evidence and check.evidence.explanation) or check.problem}"
                for check in part.checks
                if check.status not in ("passed", "not_run")
            ]
        )
    }
