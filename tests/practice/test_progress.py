import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from fractions import Fraction
from pathlib import Path

import pytest

from grader.course.folder import open_course
from grader.errors import CourseError, GraderError
from grader.files import BUNDLE
from grader.practice import progress as store
from grader.practice.progress import History, PastAnswer, Progress, TaskState
from grader.practice.schedule import due_at, mastery, next_due, next_step, prerequisites
from grader.quiz.bank import topic_questions
from grader.records import PartResult
from tests.quiz.helpers import copied_course, small_course

SMALL = small_course()
SAVED = Path(__file__).parent / "progress-1.sqlite"
NOW, MINUTE, DAY = 1_800_000_000.0, 60, 86400
QUESTIONS = [source.name for source in topic_questions(SMALL, "spread")]
SAVED_HISTORY = History(
    {("spread", "steps"): [PastAnswer(NOW, 0.5), PastAnswer(NOW + DAY, 1)]},
    {("spread", "average"): TaskState(True, 2), ("spread", "variance"): TaskState(False, 0, NOW + DAY)},
    ["spread"],
    {"spread": Path("/home/ana/spread.py")},
)


def answer(credit):
    return PartResult(
        topic="spread",
        name="steps",
        kind="question",
        title="Question",
        status="partial",
        score=credit,
        max_score=Fraction(1),
    )


def history(passed=(), answers=None, topic="spread", recent=()):
    return History(
        {(topic, name): [PastAnswer(*pair) for pair in pairs] for name, pairs in (answers or {}).items()},
        {(topic, name): TaskState(passed=True) for name in passed},
        list(recent),
        {},
    )


def test_a_file_of_the_first_format_opens_whole(desk):
    assert Progress(SMALL, Path(shutil.copy(SAVED, desk))).history() == SAVED_HISTORY


def test_a_migration_is_all_or_nothing_and_a_newer_file_is_left_alone(desk, monkeypatch):
    progress = Progress(SMALL, Path(shutil.copy(SAVED, desk)))
    with monkeypatch.context() as patch:
        patch.setattr(store, "MIGRATIONS", [*store.MIGRATIONS, ("DROP TABLE answers", "NOT SQL")])
        with pytest.raises(GraderError):
            progress.history()
        store.MIGRATIONS[-1] = ("ALTER TABLE answers ADD seconds REAL",)
        assert progress.history() == SAVED_HISTORY
    before = progress.path.read_bytes()
    with pytest.raises(GraderError, match="newer grader"):
        progress.take_hint(("spread", "average"))
    assert progress.path.read_bytes() == before


def test_a_damaged_file_is_named_and_kept(desk):
    (desk / "p").write_bytes(b"not a database" * 100)
    with pytest.raises(GraderError, match="damaged"):
        Progress(SMALL, desk / "p").history()
    assert (desk / "p").read_bytes() == b"not a database" * 100


def test_writers_at_once_lose_nothing():
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(lambda _: Progress(SMALL).take_hint(("spread", "average")), range(24))
    assert sorted(counts) == list(range(1, 25))


def test_an_interrupted_write_leaves_the_file_as_it_was(monkeypatch):
    progress = Progress(SMALL)
    progress.record_answer(answer(Fraction(1)), NOW)
    change = progress._set

    def interrupted(*arguments):
        change(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(progress, "_set", interrupted)
    with pytest.raises(KeyboardInterrupt):
        progress.take_hint(("spread", "average"))
    assert Progress(SMALL).history() == history(answers={"steps": [(NOW, 1)]})
    with closing(sqlite3.connect(progress.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_learners_and_courses_are_kept_apart(desk):
    Progress(SMALL, desk / "p", "ana").record_answer(answer(Fraction(1)))
    assert Progress(SMALL, desk / "p", "ana").history().answers
    assert Progress(SMALL, desk / "p", "bo").history() == history()
    assert Progress(open_course(BUNDLE), desk / "p", "ana").history() == history()


def test_a_miss_comes_back_soon_and_right_answers_ever_later():
    assert due_at([PastAnswer(NOW, 0.5)]) == NOW + 10 * MINUTE
    answers, gaps = [PastAnswer(NOW, 1)], []
    for _ in range(3):
        gaps.append(due_at(answers) - answers[-1].at)
        answers.append(PastAnswer(due_at(answers), 1))
    assert DAY <= gaps[0] < gaps[1] < gaps[2]
    assert due_at([*answers, PastAnswer(answers[-1].at + 1, 0)]) == answers[-1].at + 1 + 10 * MINUTE


def test_reviews_come_before_tasks_and_tasks_before_new_questions():
    assert next_step(SMALL, history(), NOW).task.name == "average"
    assert next_step(SMALL, history(), NOW, exercises=False).source.name == QUESTIONS[0]
    assert next_step(SMALL, history(["average", "variance"]), NOW).source.name == QUESTIONS[0]
    past = history(answers={"symbols": [(NOW - 99 * DAY, 1)], "steps": [(NOW, 0)], "removed": [(NOW, 0)]})
    assert next_step(SMALL, past, NOW + MINUTE).source.name == "symbols"
    assert next_step(SMALL, past, NOW + 11 * MINUTE).source.name == "steps"


def test_when_all_is_done_nothing_is_due_until_the_first_review():
    done = history(["average", "variance"], {name: [(NOW, 1)] for name in QUESTIONS})
    assert next_step(SMALL, done, NOW) is None and mastery(SMALL, done, "spread", NOW).share == 1
    later = next_due(SMALL, done, NOW)
    assert next_step(SMALL, done, later).is_review and mastery(SMALL, done, "spread", later).due == 7


def two_topics(folder, table):
    root = copied_course(folder).root
    shutil.copytree(root / "reference/spread", root / "reference/advanced")
    (root / "course.toml").write_text(f"[prerequisites]\n{table}")
    return open_course(root)


def test_a_topic_waits_for_its_prerequisite_unless_the_learner_chose_it(tmp_path):
    course = two_topics(tmp_path, 'advanced = ["spread"]')
    assert next_step(course, history(), NOW).topic == "spread"
    assert next_step(course, history(recent=["advanced"]), NOW).topic == "advanced"
    for credit, topic in ((0, None), (1, "advanced")):
        step = next_step(
            course, history(["average", "variance"], {n: [(NOW, credit)] for n in QUESTIONS}), NOW
        )
        assert (step and step.topic) == topic


def test_a_circle_of_prerequisites_is_refused(tmp_path):
    with pytest.raises(CourseError, match="circle"):
        prerequisites(two_topics(tmp_path, 'advanced = ["spread"]\nspread = ["advanced"]'))


def test_the_built_in_prerequisites_cover_every_topic_and_point_backwards():
    config = open_course(BUNDLE).config
    order = [topic for unit in config.units for topic in unit.topics]
    assert list(config.prerequisites) == order
    assert all(set(config.prerequisites[topic]) <= set(order[:place]) for place, topic in enumerate(order))
