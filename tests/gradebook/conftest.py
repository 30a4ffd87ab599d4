import pytest

from grader.gradebook.store import Gradebook
from tests.gradebook.helpers import Classroom


@pytest.fixture
def book(tmp_path):
    with Gradebook(tmp_path / "graded") as gradebook:
        yield gradebook


@pytest.fixture
def room(book, tmp_path):
    return Classroom(book, tmp_path / "course")
