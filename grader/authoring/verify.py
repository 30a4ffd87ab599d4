"""Verifies a course's topics, each in a process of its own."""

import socket
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import repeat
from threading import Event

from grader import processes
from grader.authoring.findings import Finding, Verdict, VerifyRequest
from grader.course.folder import Course
from grader.course.stubs import stub_file
from grader.engine.failures import ending, temporary_folder
from grader.engine.one_request import ask
from grader.files import write_file
from grader.lessons.reading import has_own_lesson, run_apart
from grader.lessons.stored import store
from grader.quiz.tricks import gains
from grader.records import pack
from grader.sandbox.protocol.messages import Channel


def write_stubs(course: Course, topics: Sequence[str]) -> None:
    for topic in topics:
        name, text = stub_file(course, topic)
        write_file(course.root / "exercises" / name, text)
        if has_own_lesson(course, topic):
            store(course, topic, run_apart(course.root, topic))


def verify(
    course: Course, topics: Sequence[str], *, seeds: int, mutate: bool = False, jobs: int | None = None
) -> Iterator[Verdict]:
    """Yields in the order of `topics`, and then what is wrong with their quizzes as a whole."""
    course.require_reference()
    tries = []
    for verdict in _verify_each(course, topics, seeds, mutate, jobs):
        tries += verdict.tries
        yield verdict
    if found := gains(tries):
        # The limit is on the course as a whole. Some selection of its topics will always exceed it.
        is_whole = set(topics) >= set(course.topic_ids)
        findings = [
            Finding("problem" if is_whole and gain.is_beyond_luck else "advice", str(gain)) for gain in found
        ]
        yield Verdict("the quizzes together", findings)


def _verify_each(
    course: Course, topics: Sequence[str], seeds: int, mutate: bool, jobs: int | None
) -> Iterator[Verdict]:
    leaders: list[subprocess.Popen[bytes]] = []

    def verdict_on(connection: socket.socket, topic: str) -> Verdict | None:
        with connection, suppress(EOFError, ConnectionError):
            request = VerifyRequest(str(course.root), topic, seeds, mutate, str(scratch))
            return ask(connection, request, Verdict)
        return None

    def verify_apart(topic: str) -> Verdict:
        """This runs in a thread, so the process is listed for the main thread to end on Ctrl-C."""
        leader, (connection,) = processes.start_family("grader.authoring.verifier", 1)
        leaders.append(leader)
        try:
            return verdict_on(connection, topic) or Verdict(
                topic, [Finding("problem", f"The process that verifies it {ending(leader)}")]
            )
        finally:
            processes.end_family(leader)
            leaders.remove(leader)

    def verify_topic(topic: str, forked: socket.socket | None) -> Verdict:
        """A fork that dies is tried again as a process of our own, whose ending we can see."""
        verdict = verdict_on(forked, topic) if forked else None
        return verdict or (Verdict(topic) if is_over.is_set() else verify_apart(topic))

    is_over, jobs = Event(), jobs or processes.usable_cores()
    with temporary_folder() as scratch, ThreadPoolExecutor(jobs) as threads, ExitStack() as connections:
        try:
            forks: list[socket.socket] = []
            # With a core for each topic, nobody gains by waiting for the others' libraries.
            if processes.can_fork() and len(topics) > jobs:
                leader, ends = processes.start_family("grader.authoring.forking", 1 + len(topics))
                leaders.append(leader)
                first, *forks = map(connections.enter_context, ends)
                Channel(first).send(pack((str(course.root), list(topics))))
            yield from threads.map(verify_topic, topics, forks or repeat(None))
        finally:
            is_over.set()
            threads.shutdown(wait=False, cancel_futures=True)
            for leader in list(leaders):
                processes.end_family(leader)
