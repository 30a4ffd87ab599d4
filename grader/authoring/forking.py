"""Imports the libraries that several topics use once, and forks each topic's verifier from there."""

import gc
import os
import selectors
import socket
import warnings
from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from grader.authoring import verifier
from grader.course.folder import Course
from grader.errors import GraderError
from grader.lessons.reading import has_own_lesson
from grader.records import unpack
from grader.sandbox.protocol.messages import Channel


def main(connections: list[socket.socket]) -> None:
    """The first connection names the course and its topics. Each of the others is then one topic's."""
    first, *others = connections
    with suppress(EOFError, ConnectionError):
        root, topics = unpack(Channel(first).receive(), tuple[str, list[str]])
        _import_shared(Course(Path(root)), topics)
        gc.freeze()
        _fork_on_request(first, others)
    os._exit(0)


def _import_shared(course: Course, topics: list[str]) -> None:
    """None of the course's own code runs here. A fault is left for the topic's verifier to report."""
    users = Counter[str]()
    for name in topics:
        with suppress(GraderError):
            topic = course.topic(name)
            owners = (each.rpartition(".")[0] for task in topic.tasks for each in task.forbid)
            lesson = ["grader.lessons.review"] * has_own_lesson(course, name)
            users.update({*topic.libraries, *owners, *lesson})
    for module in sorted(module for module, count in users.items() if count > 1):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            import_module(module)


def _fork_on_request(first: socket.socket, others: list[socket.socket]) -> None:
    """Until the command closes the first connection."""
    waiting = selectors.PollSelector()
    for connection in (first, *others):
        waiting.register(connection, selectors.EVENT_READ, connection)
    while (ready := waiting.select()[0][0].data) is not first:
        waiting.unregister(ready)
        others.remove(ready)
        if os.fork() == 0:
            for connection in (first, *others):
                connection.close()
            verifier.main([ready])
        ready.close()
