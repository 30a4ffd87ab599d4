"""What every topic of the built-in course must have. `grader verify` proves that it is sound."""

import subprocess
import sys

import pytest

from grader.course.decorators import Mistake, labels_in
from grader.course.folder import Course
from grader.course.stubs import stub_script
from grader.files import BUNDLE
from grader.practice.self_marking import guide, self_marked_parts
from grader.quiz.bank import topic_questions

COURSE = Course(BUNDLE)
LABS = [topic for topic in COURSE.topic_ids if topic.startswith("lab_")]
SCRIPTS = [topic for topic in COURSE.topic_ids if topic not in LABS]


def test_every_unit_topic_and_task_is_there():
    COURSE.check_names()
    tasks = [task for topic in SCRIPTS for task in COURSE.topic(topic).tasks]
    assert (len(COURSE.config.units), len(SCRIPTS), len(tasks)) == (8, 37, 193)


@pytest.mark.parametrize("topic_id", SCRIPTS)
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


def test_each_unit_ends_in_a_lab():
    assert [unit.topics[-1] for unit in COURSE.config.units] == LABS


@pytest.mark.parametrize("topic_id", LABS)
def test_a_lab_is_complete(topic_id):
    topic = COURSE.topic(topic_id)
    assert 6 <= len(topic.tasks) <= 9
    assert all(2 <= len(task.hints) <= 4 for task in topic.tasks)
    assert "public domain" in topic.lesson or "CC BY 4.0" in topic.lesson
    assert len(labels_in(COURSE.load(topic_id, "mistakes"), Mistake)) >= 4
    assert (COURSE.reference / topic_id / "alternatives.ipynb").is_file()
    guides = [guide(COURSE, part) for part in self_marked_parts(COURSE, topic_id)]
    assert guides
    assert all(each.model_answer and len(each.items) >= 2 for each in guides)


def test_plain_pytest_runs_the_checks_on_the_reference():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "reference"], cwd=BUNDLE, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
