import pytest

from tests.web.helpers import served


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Shared, so tests take students of their own from it, and leave its course and releases as they were."""
    with served(tmp_path_factory.mktemp("server")) as running:
        yield running
