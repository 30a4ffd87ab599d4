from datetime import timedelta

import pytest

from grader.lti import launching, passback, tool
from tests.lti.helpers import Joined
from tests.lti.peer import running_peer
from tests.web.helpers import write_course


@pytest.fixture
def peer(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    with running_peer() as running:
        for user, name in {"ann": "Ann Example", "bob": "Bob <i>Sample</i>", "signal": "Sig Nal"}.items():
            running.add(user, name)
        yield running


@pytest.fixture
def unregistered(tmp_path, peer, monkeypatch):
    monkeypatch.setattr(tool, "SECONDS_BETWEEN_LOOKS", 0.02)
    monkeypatch.setattr(passback, "FIRST_DELAY", timedelta(seconds=0.05))
    monkeypatch.setattr(launching, "SECONDS_BETWEEN_FETCHES", 0)
    write_course(tmp_path)
    with Joined(tmp_path, peer) as joined:
        joined.start()
        yield joined


@pytest.fixture
def lms(unregistered):
    """Connected, with Homework 1 as activity 0."""
    unregistered.connect("hw")
    return unregistered
