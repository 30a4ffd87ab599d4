import pytest
from click.testing import CliRunner

from grader.cli import main
from tests.quiz.helpers import COURSE


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    """An empty working folder, and a learner with no progress."""
    monkeypatch.setenv("GRADER_HOME", str(tmp_path / "home"))
    (tmp_path / "desk").mkdir()
    monkeypatch.chdir(tmp_path / "desk")
    return tmp_path / "desk"


@pytest.fixture
def grader():
    def run(*words, typing=""):
        return CliRunner().invoke(main, ["--course", str(COURSE), *words], typing, catch_exceptions=False)

    return run
