"""When one of the grader's own processes fails, the message has the real cause and blames no one's code."""

import pytest

from grader.authoring.verify import verify
from grader.errors import GraderError
from tests.engine.helpers import grading
from tests.engine.test_data import make

SOLUTION = '"""Basics"""\nfrom grader import task\n\n@task()\ndef one():\n    """One."""\n    return 1\n'
CHECKS = "def test_one(student):\n    assert student.one() == 1\n"
# The checks run in the judge's and the verifier's processes, so they can break the grader there.
BREAKS = {
    "import grader.judge.suite\ngrader.judge.suite.Suite._trial = lambda *_, **__: {}['lost']": (
        "The grader itself failed.*KeyError: 'lost'"
    ),
    "import os\nos._exit(3)": "ended with status 3",
    "import os\nos.kill(os.getpid(), 9)": "killed from outside",
}


def course_with(root, preamble):
    files = {"reference/basics/solution.py": SOLUTION, "reference/basics/checks.py": f"{preamble}\n{CHECKS}"}
    return make(root, files | {"course.toml": ""})


@pytest.mark.parametrize(("preamble", "cause"), BREAKS.items())
def test_a_judge_that_cannot_start_says_why(tmp_path, preamble, cause):
    with grading(course_with(tmp_path, preamble)) as grade, pytest.raises(GraderError, match=f"(?s){cause}"):
        grade(SOLUTION)


def test_verify_does_not_blame_the_course_for_the_graders_fault(tmp_path):
    [verdict] = verify(course_with(tmp_path, next(iter(BREAKS))), ["basics"], seeds=1)
    [finding] = verdict.findings
    assert finding.text.startswith("The grader itself failed")
    assert finding.text.endswith("KeyError: 'lost'")


def test_a_fault_of_the_machine_leaves_one_submission_ungraded(tmp_path):
    preamble = """
from grader.errors import MachineFault
from grader.engine.code_grading import CodeGrader

def judge(self, submission, judge=CodeGrader.judge):
    if "unlucky.py" in submission.files:
        raise MachineFault("The disk is full.")
    return judge(self, submission)

CodeGrader.judge = judge
"""
    with grading(course_with(tmp_path, preamble)) as grade:
        result = grade({"unlucky.py": SOLUTION})
        assert (result.status, result.score, result.problem) == ("grader_error", None, "The disk is full.")
        assert grade(SOLUTION).score == 1
