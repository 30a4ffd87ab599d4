"""Whether a file is a try at a notebook topic, whose answers may be any code or only words."""

from functools import lru_cache

from grader.course.topic import Topic
from grader.submission.picking import Candidate, Work


def is_started(candidate: Candidate, topic: Topic, stub: str) -> bool:
    """It answers with a name that is asked for, or it is the handout with something added or changed."""
    given = _stub_contents(stub)
    asked = {name for task in topic.tasks for name in task.names}
    own = (each for each in candidate.statements if each.shape not in given and not each.is_stub)
    if any(asked & (statement.binds | statement.alters) for statement in own):
        return True
    contents = _contents(candidate)
    # Unrelated code may share an import or two with the handout, but none of its prose.
    shared = contents & given
    is_the_handout = 2 * len(shared) >= len(given) or any(isinstance(each, str) for each in shared)
    return is_the_handout and bool(contents - given)


@lru_cache(maxsize=32)
def _stub_contents(stub: str) -> set[object]:
    return _contents(Work({"stub.ipynb": stub.encode()}).candidates[0])


def _contents(candidate: Candidate) -> set[object]:
    prose = {text.strip() for _, text in candidate.source.prose} - {""}
    return {*prose, *(statement.shape for statement in candidate.statements)}
