import pytest

from tests.engine.helpers import write_course
from tests.search.helpers import CHECKS, SOLUTION, searching


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("searched"), solution=SOLUTION, checks=CHECKS)


@pytest.fixture(scope="session")
def search(course):
    with searching(course) as search:
        yield search
