import shutil

import pytest

from tests.web.helpers import served
from tests.web.marking_class import write_class


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so tests take students of their own from it, and leave its course and releases as they were."""
    with served(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def graded_class(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    return folder, write_class(folder)


@pytest.fixture
def links(graded_class, tmp_path):
    """Everyone's, by name, to a copy in `tmp_path` of a class whose written answers await marking."""
    shutil.copytree(graded_class[0], tmp_path, dirs_exist_ok=True)
    return graded_class[1]
