"""What every topic of the built-in course must have. `grader verify` proves that it is sound."""

import subprocess
import sys

import pytest

from grader.course.decorators import Mistake, labels_in
from grader.course.folder import Course
from grader.course.stubs import stub_script
from grader.files import BUNDLE
from grader.quiz.bank import topic_questions

COURSE = Course(BUNDLE)


def test_every_unit_topic_and_task_is_there():
    COURSE.check_names()
    tasks = [task for topic in COURSE.topic_ids for task in COURSE.topic(topic).tasks]
    assert (len(COURSE.config.units), len(COURSE.topic_ids), len(tasks)) == (8, 36, 187)


@pytest.mark.parametrize("topic_id", COURSE.topic_ids)
def test_a_topic_is_complete(topic_id):
    alternatives = COURSE.load(topic_id, "alternatives")
    for task in COURSE.topic(topic_id).tasks:
        assert 2 <= len(task.hints) <= 4, task.name
        assert ">>>" in task.doc, task.name
        assert hasattr(alternatives, task.name)
    assert len(labels_in(COURSE.load(topic_id, "mistakes"), Mistake)) >= 4
    questions = topic_questions(COURSE, topic_id)
    generated = [source for source in questions if source.generated]
    assert len(questions) >= 8
    assert 2 * len(generated) >= len(questions)
    assert (BUNDLE / "exercises" / f"{topic_id}.py").read_text("utf-8") == stub_script(COURSE, topic_id)


def test_plain_pytest_runs_the_checks_on_the_reference():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "reference"], cwd=BUNDLE, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
