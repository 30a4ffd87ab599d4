import pytest

from grader.judge.conversation import Conversation, Local
from tests.engine.helpers import write_course


@pytest.fixture(scope="session")
def solution_of(tmp_path_factory):
    """A conversation with some code that runs in this process, behind the real wire."""
    topic = write_course(tmp_path_factory.mktemp("topic")).topic("basics")

    def converse(code=""):
        exec(code, namespace := {})
        return Conversation(topic, topic.tasks[0].name, Local(namespace))

    return converse
