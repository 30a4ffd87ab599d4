import pytest

from grader.gradebook.store import Gradebook
from tests.marking.helpers import Room


@pytest.fixture
def room(tmp_path):
    with Gradebook(tmp_path / "graded") as book:
        yield Room(book, tmp_path / "course")
