import pytest

from tests.cluster.helpers import Machines
from tests.engine.helpers import write_course


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    """A scheduler with no workers."""
    pytest.importorskip("distributed")
    machines = Machines(tmp_path_factory.mktemp("machines"))
    yield machines
    machines.close()


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course")
