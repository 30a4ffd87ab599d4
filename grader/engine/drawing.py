"""Draws the figures of an answer that were not saved with its notebook, by running that in the sandbox."""

import socket
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from grader.course.config import Assignment
from grader.course.folder import Course
from grader.course.stubs import stub_notebook
from grader.engine.failures import described, temporary_folder
from grader.engine.one_request import NoAnswer, answer_once, ask_once
from grader.engine.worker import make_launcher
from grader.engine.written import template_of
from grader.files import printable
from grader.parts import MARKED
from grader.records import PartResult
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.notebook_program import prepare_notebook, read_handout
from grader.sandbox.parent.probe import probe
from grader.sandbox.parent.session import Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.submission.picking import Work
from grader.submission.written import Papers

# No reference has been run to measure against, so the limits are ample.
SECONDS = 30
TIMES_THE_MEMORY = 4
MOST_BYTES = 32 << 20
_PNG = b"\x89PNG\r\n\x1a\n"


class Drawing(Struct, frozen=True):
    images: list[bytes] = []  # PNG.
    problem: str = ""  # Why some may be missing.


class _Request(Struct, frozen=True):
    course: str
    origin: str
    assignment: Assignment
    files: dict[str, bytes]
    part: PartResult
    folder: str
    confined: bool
    protect: list[str]


def draw_figures(
    course: Course,
    assignment: Assignment,
    files: dict[str, bytes],
    part: PartResult,
    *,
    sandbox: bool = True,
    protect: Sequence[Path] = (),
) -> Drawing:
    """In a process of its own. `sandbox` and `protect` are as for a pool of judges."""
    hidden = [str(Path(path).resolve()) for path in protect]
    with temporary_folder() as folder:
        folder.chmod(0o711)  # A child that becomes another user must reach its own scratch folder.
        request = _Request(
            str(course.root), str(course.origin), assignment, files, part, str(folder), sandbox, hidden
        )
        try:
            return ask_once(__name__, request, Drawing)
        except NoAnswer as how:
            return Drawing(problem=f"The process that draws figures {how}")


def main(connections: list[socket.socket]) -> None:
    answer_once(connections[0], _Request, _answer)


def _answer(request: _Request) -> Drawing:
    try:
        course = Course(Path(request.course), origin=Path(request.origin))
        protect = [*map(Path, request.protect)]
        launcher = make_launcher(course, request.assignment, Path(request.folder), request.confined, protect)
        if launcher.sandbox != "none":
            probe(launcher, request.assignment.limits)
        return _draw(course, launcher, request)
    except Exception as error:
        return Drawing(problem=described(error))


def _draw(course: Course, launcher: Launcher, request: _Request) -> Drawing:
    from grader.judge.conversation import Conversation, SolutionError
    from grader.judge.probing import ask

    part, work = request.part, Work(request.files)
    topic, name = course.topic(part.topic), part.name.removesuffix(MARKED)
    file = part.written.file if part.written else ""
    found = (
        Papers(request.files).find(template_of(course, topic.id), name, file) if topic.is_notebook else None
    )
    notebook = next((each for each in work.candidates if each.source.name == file), None)
    if not (found and found.positions and notebook):
        return Drawing(problem="This answer has no code that can be run.")
    handout = read_handout(topic, stub_notebook(course, topic.id))
    program = prepare_notebook(
        work, notebook, topic, handout, course.libraries(request.assignment), launcher.data
    )
    cells = [program.source.cell_of(step.line) - 1 for step in program.steps]
    own = [at for at, cell in enumerate(cells) if found.positions[0] <= cell <= found.positions[-1]]
    if not own:
        return Drawing(problem="This answer has no code that can be run.")
    # The child forgets its figures after each place, so the only place here is the answer's start.
    for at in own:
        program.steps[at] = replace(program.steps[at], follows_place=at == own[0])
    limits = request.assignment.limits
    limits = replace(
        limits, load_seconds=max(limits.load_seconds, SECONDS), memory_mb=TIMES_THE_MEMORY * limits.memory_mb
    )
    with Session(launcher, program, limits, is_scored=False) as session:
        try:
            session.go_to(own[-1] + 1)
            session.begin(Allowance(SECONDS, MOST_BYTES))
            drawn = ask(Conversation(topic, name, session), "pictures")
        except (Stopped, SolutionError) as error:
            return Drawing(problem=printable(f"Nothing could be drawn. {getattr(error, 'text', error)}", 400))
    images = (
        [each for each in drawn if isinstance(each, bytes) and each.startswith(_PNG)]
        if isinstance(drawn, list)
        else []
    )
    faults = [(step, f"{failure.kind}: {failure.text}") for step, failure in session.observed.failures]
    faults += [(step, stop.text) for step, stop in program.stops]
    # A fault further up matters only if it left nothing to show.
    faults = [fault for fault in faults if fault[0] in own] or [
        fault for fault in faults if fault[0] >= 0 and not images
    ]
    if faults:
        step, text = min(faults)
        return Drawing(images, printable(f"Cell {cells[step] + 1} failed. {text}", 400))
    return Drawing(images, "" if images else "The code ran, and drew no Matplotlib figure.")
