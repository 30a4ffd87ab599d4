import pytest

from tests.engine.helpers import grading, write_course
from tests.engine.shop import write_shop


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    for folder in (".git", "graded", "class"):
        (course.root / folder).mkdir()
        (course.root / folder / "file").write_text("private")
    return course


@pytest.fixture(scope="session")
def grade(course):
    with grading(course, protect=[course.root / "graded", course.root / "class"]) as grade:
        yield grade


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    with grading(write_shop(tmp_path_factory.mktemp("shop"))) as grade:
        yield grade
