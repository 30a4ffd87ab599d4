import pytest

from tests.engine.conftest import course, grade, shop  # noqa: F401
from tests.engine.helpers import grading
from tests.feedback.club import write_club


@pytest.fixture(scope="session")
def club_course(tmp_path_factory):
    return write_club(tmp_path_factory.mktemp("club"))


@pytest.fixture(scope="session")
def club(club_course):
    with grading(club_course) as grade_work:
        yield grade_work
