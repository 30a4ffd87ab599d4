import pytest

from tests.workflow.helpers import RIGHT, WRONG, Desk


@pytest.fixture
def desk(tmp_path):
    desk = Desk(tmp_path)
    desk.hand_in(ann=RIGHT, bo=WRONG)
    return desk
