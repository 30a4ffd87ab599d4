"""What a real child has imported, and how often one is started."""

import pytest

from grader.course.folder import Course
from grader.files import BUNDLE
from grader.sandbox.parent.program import prepare
from grader.submission.picking import Work
from tests.engine.helpers import FULL, SOLUTION, grading, scores, script, write_course

LOOKING = """
import sys
LOADED = list(sys.modules)
TRUSTED = ("grader.judge", "grader.feedback", "grader.engine", "grader.course.secret", "grader.sandbox.parent")
"""


def test_a_child_holds_nothing_of_the_judge_or_the_secret(tmp_path):
    mean = (
        "assert 'grader.sandbox.child.host' in LOADED\n"
        "assert not [name for name in (*LOADED, *sys.modules) if name.startswith(TRUSTED)]\n"
        "return x.mean()"
    )
    with grading(write_course(tmp_path, solution=SOLUTION)) as grade:
        assert scores(grade(script(LOOKING, mean=mean))) == FULL


@pytest.mark.parametrize(
    ("unused", "is_whole"),
    [("import numpy as np", True), ("import antigravity", False), ("import numpy as np\nprint(1)", False)],
)
def test_an_unused_import_that_every_child_has_is_no_reason_to_run_twice(unused, is_whole):
    topic = Course(BUNDLE).topic("pca")
    work = Work({"pca.py": f"{unused}\ndef {topic.tasks[0].name}(x):\n    return x\n".encode()})
    assert prepare(work, work.candidates[0], topic, ["numpy"], [], may_skip=True).is_whole == is_whole
