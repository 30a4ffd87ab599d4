"""Progress follows its course, and no other."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from grader.authoring.release import release
from grader.authoring.scaffold import scaffold
from grader.course.folder import open_course
from grader.practice.progress import Progress
from tests.practice.test_progress import SAVED, SAVED_HISTORY
from tests.quiz.helpers import copied_course

TASK = ("spread", "average")


def hints(root, task=TASK):
    """Asks for one more, and so tells how many are remembered."""
    return Progress(open_course(root)).take_hint(task)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def retitle(root, old="A small course", new="Spring"):
    edit(root / "course.toml", old, new)


@pytest.fixture
def root(tmp_path):
    return copied_course(tmp_path / "first").root


def test_a_course_without_an_id_is_known_after_a_new_title_a_move_and_both(root, tmp_path):
    assert hints(root) == 1
    retitle(root)
    assert hints(root) == 2
    root = root.rename(tmp_path / "moved")
    assert hints(root) == 3
    retitle(root, "Spring", "Autumn")
    root = root.rename(tmp_path / "again")
    assert hints(root) == 4
    assert hints(shutil.copytree(root, tmp_path / "downloaded again")) == 5
    edit(root / "course.toml", 'title = "Autumn', 'id = "x"\ntitle = "Autumn')
    assert hints(root) == 6


@pytest.mark.parametrize("titles", [("One", "Two"), ("Course", "Course")])
def test_two_courses_with_the_same_topics_are_kept_apart(root, tmp_path, titles):
    other = copied_course(tmp_path / "other").root
    for folder, title in zip((root, other), titles, strict=True):
        retitle(folder, new=title)
    assert [hints(root), hints(other), hints(root)] == [1, 1, 2]


def test_a_namesake_with_other_tasks_is_another_course(root, tmp_path):
    other = copied_course(tmp_path / "other").root
    edit(other / "reference/spread/solution.py", "average", "middle")
    hints(root)
    assert Progress(open_course(other)).history().tasks == {}


def test_new_courses_of_one_name_are_kept_apart_even_once_the_first_is_gone(tmp_path):
    for folder in (tmp_path / "a/stats", tmp_path / "b/stats"):
        scaffold(folder, "first")
        assert hints(folder, ("first", open_course(folder).topic("first").tasks[0].name)) == 1
        shutil.rmtree(folder)


def handout(root, out):
    course = open_course(root)
    release(course, course.assignment("spread"), out)
    return out


def test_a_new_handout_goes_on_from_the_last_and_not_from_another_courses(root, tmp_path):
    assert hints(handout(root, tmp_path / "v1")) == 1
    assert hints(handout(copied_course(tmp_path / "other").root, tmp_path / "theirs")) == 1
    retitle(root)
    assert hints(handout(root, tmp_path / "v2")) == 2
    assert hints(root) == 1


def first_format(folder, statement, *values):
    path = folder / "old.sqlite"
    shutil.copy(SAVED, path)
    with closing(sqlite3.connect(path)) as database, database:
        for table in ("answers", "tasks", "topics"):
            database.execute(f"UPDATE {table} SET {statement}", values)
    return path


def test_a_handouts_progress_of_the_first_format_opens_whole_and_then_outlives_the_title(root, tmp_path):
    path = first_format(tmp_path, "course = ?", "A small course: spread")
    assert Progress(open_course(root), path).history().tasks == {}
    assert Progress(open_course(handout(root, tmp_path / "v1")), path).history() == SAVED_HISTORY
    retitle(root)
    assert Progress(open_course(handout(root, tmp_path / "v2")), path).history() == SAVED_HISTORY


def test_a_servers_file_of_the_first_format_outlives_an_earlier_change_of_title(root, tmp_path):
    path = first_format(tmp_path, "learner = ?", "ana")
    retitle(root)
    assert Progress(open_course(root), path, "ana").history() == SAVED_HISTORY


def test_work_in_the_courses_folder_shows_whose_an_earlier_title_was(root, tmp_path):
    path = first_format(tmp_path, "course = ?", "Last year's title")
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE topics SET file = ?", [bytes(root / "exercises/spread.py")])
    assert Progress(copied_course(tmp_path / "other"), path).history().answers == {}
    assert Progress(open_course(root), path).history().answers == SAVED_HISTORY.answers
