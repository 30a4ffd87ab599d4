"""The process that verifies one topic, apart from the command so that topics share neither cores nor state."""

import ast
import os
import socket
import warnings
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.findings import Finding, Verdict, VerifyRequest
from grader.authoring.notebook_proof import NotebookProof
from grader.authoring.notebook_review import review
from grader.authoring.proof import Proof
from grader.authoring.rubric_review import review_rubrics
from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.topic import find_decorator, parse_file
from grader.engine.failures import described
from grader.engine.one_request import answer_once
from grader.engine.worker import make_launcher
from grader.errors import CannotConfine
from grader.judge.collection import Cases, with_checks
from grader.lessons.reading import has_own_lesson
from grader.quiz.bank import topic_questions
from grader.quiz.tricks import CONSTANT_KEY, tries_on
from grader.quiz.verify import problems
from grader.report.markup import to_html
from grader.sandbox.parent.launcher import Launcher

QUIZ_SEEDS = 200


def main(connections: list[socket.socket]) -> None:
    answer_once(connections[0], VerifyRequest, _answer)


def _answer(request: VerifyRequest) -> Verdict:
    verdict = Verdict(request.topic)
    try:
        _verify(request, verdict)
    except Exception as error:
        verdict.findings.append(Finding("problem", described(error)))
    return verdict


def _verify(request: VerifyRequest, verdict: Verdict) -> None:
    course = Course(Path(request.course))
    # Its students get at least what every assignment that holds the topic lists.
    lists = [set(each.data) for each in course.config.assignments.values() if request.topic in each.topics]
    alone = replace(course.assignment_of(request.topic), data=sorted(set.intersection(*lists or [set()])))
    if course.topic(request.topic).is_notebook:
        verdict.findings += review(course, request.topic)
    verdict.findings += review_rubrics(course, request.topic)
    verdict.findings += _replaced_mistakes(course.reference / request.topic / "mistakes.py")
    launcher = _launcher(course, alone, Path(request.scratch))
    os.chdir(course.root)
    warnings.simplefilter("ignore")
    with_checks(course, [request.topic], lambda cases: _prove(request, course, cases, launcher, verdict))
    _verify_quiz(course, verdict)
    if has_own_lesson(course, request.topic):
        from grader.lessons.review import lesson_problems  # It imports matplotlib.

        verdict.findings += (Finding("problem", text) for text in lesson_problems(course, request.topic))


def _replaced_mistakes(path: Path) -> Iterator[Finding]:
    """Python keeps only the last definition of a name, so an earlier mistake would be lost without a word."""
    lines: dict[str, int] = {}
    for node in parse_file(path)[1].body if path.is_file() else ():
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and find_decorator(node, "mistake"):
            if node.name in lines:
                yield Finding(
                    "advice",
                    f"The mistake {node.name} on line {lines[node.name]} of mistakes.py is never used, since "
                    f"the one on line {node.lineno} has the same name. Rename one.",
                )
            lines[node.name] = node.lineno


def _launcher(course: Course, alone: Assignment, scratch: Path) -> Launcher:
    """A notebook's reference is confined when a class is graded, so it is here too where the machine can."""
    if course.topic(alone.topics[0]).is_notebook:
        scratch.chmod(0o711)  # A child that becomes another user must reach its own folder.
        try:
            if (launcher := make_launcher(course, alone, scratch, confined=True)).sandbox != "none":
                return launcher
        except CannotConfine:
            pass
    return make_launcher(course, alone, scratch, confined=False)


def _prove(
    request: VerifyRequest, course: Course, cases: Cases, launcher: Launcher, verdict: Verdict
) -> None:
    is_notebook = course.topic(request.topic).is_notebook
    proof = (NotebookProof if is_notebook else Proof)(course, request.topic, cases[request.topic], launcher)
    source = "solution.ipynb, cell" if is_notebook else "solution.py, line"
    verdict.findings += proof.findings(request.seeds)
    if request.mutate and not verdict.count("problem"):
        for mutant, is_noticed in proof.mutants():
            verdict.mutants += 1
            if not is_noticed:
                verdict.findings.append(Finding("survivor", f"{source} {mutant.line}: {mutant.change}"))


def _verify_quiz(course: Course, verdict: Verdict) -> None:
    if not course.question_names(verdict.topic):
        return
    if faults := list(problems(course, verdict.topic, QUIZ_SEEDS, to_html)):
        verdict.findings += (Finding("problem", text) for text in faults)
        return
    verdict.tries = [each for source in topic_questions(course, verdict.topic) for each in tries_on(source)]
    verdict.findings += (
        Finding("advice", f"{each.question} changes its words or numbers, but never its key.")
        for each in verdict.tries
        if each.trick == CONSTANT_KEY and each.wins == 1
    )
