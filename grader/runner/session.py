"""One student's program, loaded in a child that is replaced whenever it dies."""

import time
from collections.abc import Callable
from types import TracebackType

from msgspec.structs import replace

from grader.course.config import Limits
from grader.course.topic import Topic
from grader.files import printable
from grader.records import Note
from grader.runner.launcher import Launcher
from grader.runner.program import Program
from grader.runner.protocol import (
    IN_A_MODULE,
    Answer,
    CallBack,
    Forbidden,
    Load,
    Loaded,
    Progress,
    Raised,
    Reply,
    Returned,
    Undefined,
    encode,
)
from grader.runner.supervision import Allowance, Stopped, Supervisor, out_of_memory

IMPORT_SECONDS = 60.0
LOAD_REPLY_BYTES = 64 << 20
MAX_STOPPED_STATEMENTS = 8
MAX_LOAD_NOTES = 12

OnCallBack = Callable[[CallBack], Answer]


class Session:
    """`helpers` replace the student's own definitions: each is a pickled value, or None for a function
    that `answer_helper` answers for."""

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        topic: Topic,
        limits: Limits,
        helpers: dict[str, bytes | None] | None = None,
        answer_helper: OnCallBack | None = None,
    ) -> None:
        self._launcher, self._program, self._topic, self._limits = launcher, program, topic, limits
        self._helpers, self._answer_helper = helpers or {}, answer_helper
        self._child: Supervisor | None = None
        self._notes: dict[object, Note] = {}
        self._hopeless: Stopped | None = None

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if self._child:
            self._child.end()

    @property
    def notes(self) -> list[Note]:
        return list(self._notes.values())

    def begin(self, allowance: Allowance) -> None:
        """Starts a check."""
        if not (self._child and self._child.is_alive):
            self._load()
        assert self._child
        self._child.allow(allowance)

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        """The child's final reply: `Returned`, `Raised` or `Undefined`."""
        child = self._child
        if not (child and child.is_alive):
            raise Stopped("crash", "The code ended the Python process.")
        child.send(request)
        reply, content = self._next_reply(child, on_call_back)
        if isinstance(reply, Raised):
            self._tell_staff(reply)
            if reply.builtin == "MemoryError":
                child.stop(Stopped("memory", out_of_memory(self._limits), reply.line))
        elif isinstance(reply, Forbidden) and any(reply.name in task.forbid for task in self._topic.tasks):
            child.stop(
                Stopped(
                    "forbidden", f"The code calls {reply.name}, which this task does not allow.", reply.line
                )
            )
        elif not isinstance(reply, Returned | Undefined):
            child.reject_reply()
        return content

    def _next_reply(self, child: Supervisor, on_call_back: OnCallBack | None) -> tuple[Reply, bytes]:
        while True:
            reply, content = child.receive()
            if not isinstance(reply, CallBack):
                return reply, content
            answer = (
                self._answer_helper if self._helpers.get(str(reply.target), b"") is None else on_call_back
            )
            if answer is None:
                return reply, content
            started = time.process_time()
            try:
                message = encode(answer(reply))
            except BaseException:
                child.end()  # It would wait for ever.
                raise
            child.charge(time.process_time() - started)
            child.send(message)

    def _load(self) -> None:
        """Runs the top level. A statement that stops the child is struck out, and the rest run again."""
        if self._hopeless:
            raise self._hopeless
        program, struck = self._program, 0
        while True:
            self._child = child = Supervisor(self._launcher.launch(program.imports), self._limits)
            self._step = -1
            try:
                return self._run_steps(child)
            except Stopped as stop:
                struck += 1
                if self._step >= 0:
                    self._strike(self._step, stop.text)
                elif program.imports:
                    # Run them as the statements that they are, to find the one at fault.
                    program.imports = []
                    program.steps = [replace(step, is_quick=False) for step in program.steps]
                if struck == MAX_STOPPED_STATEMENTS:
                    for index, statement in enumerate(program.statements):
                        if index > self._step and not (statement.is_stateless or statement.is_definition):
                            self._strike(index, "Too many statements before it had to be stopped.")
                elif struck > 2 * MAX_STOPPED_STATEMENTS:
                    self._hopeless = stop
                    raise

    def _run_steps(self, child: Supervisor) -> None:
        program, budget = self._program, self._limits.load_seconds
        variables = {task.name for task in self._topic.tasks if task.kind == "variable"}
        load = Load(
            program.source.name,
            program.steps,
            program.imports,
            program.files,
            program.modules,
            program.own_files,
            self._helpers,
            {task.name: task.forbid for task in self._topic.tasks if task.forbid},
            {
                at: name
                for at, line in enumerate(program.statements)
                for name in sorted(line.binds & variables)
            },
        )
        child.allow(Allowance(IMPORT_SECONDS, LOAD_REPLY_BYTES))
        child.send(encode(load))
        first_struck = min(program.struck, default=len(program.steps))
        while True:
            reply, _ = self._next_reply(child, None)
            if isinstance(reply, Loaded):
                return self._note_failures(reply)
            if not (isinstance(reply, Progress) and self._step < reply.step < len(program.steps)):
                child.reject_reply()
            budget -= child.cpu_used if self._step >= 0 else 0
            self._step = reply.step
            # After one statement has spent the budget, each later one gets a share of a new one.
            share = self._limits.load_seconds / 5
            seconds = (
                max(budget, share / 10) if reply.step < first_struck else min(max(budget, share / 10), share)
            )
            child.allow(Allowance(seconds, LOAD_REPLY_BYTES))

    def _strike(self, index: int, reason: str) -> None:
        program = self._program
        program.steps[index] = replace(program.steps[index], code=b"", is_quick=True)
        program.struck.append(index)
        program.failures |= dict.fromkeys(
            program.statements[index].binds, (reason, program.steps[index].line)
        )
        if len(program.struck) <= MAX_LOAD_NOTES:
            place = program.source.place(program.steps[index].line)
            program.notes.append(Note("repair", f"Left out this statement. {reason}", place))

    def _note_failures(self, loaded: Loaded) -> None:
        """No input has reached this child yet, so what it says gives nothing away."""
        program = self._program
        failures = [
            (at, failure) for at, failure in loaded.failures if IN_A_MODULE <= at < len(program.steps)
        ]
        for at, failure in failures:
            self._tell_staff(failure)
            if at != IN_A_MODULE:
                why = (f"{failure.kind}: {failure.text}", failure.line or program.steps[at].line)
                program.failures |= dict.fromkeys(program.statements[at].binds, why)
        # After one failure, the undefined names that follow are the same accident.
        causes = [pair for at, pair in enumerate(failures) if at == 0 or pair[1].builtin != "NameError"]
        causes = causes[:MAX_LOAD_NOTES]
        for number, (at, failure) in enumerate(causes, 1):
            cause = printable(f"{failure.kind}: {failure.text}".removesuffix(": "), 200)
            more = len(failures) - len(causes) if number == len(causes) else 0
            place = None if at == IN_A_MODULE else program.source.place(program.steps[at].line)
            what = "this statement" if place else "a statement of an imported file"
            text = f"Went on past {what}, which failed ({cause}){f', and past {more} more' if more else ''}."
            self._notes[text, place] = Note("repair", text, place)

    def _tell_staff(self, failure: Raised) -> None:
        if len(self._notes) > 3 * MAX_LOAD_NOTES:
            return
        if failure.missing_module:
            note = Note("missing_library", printable(failure.missing_module.partition(".")[0], 80))
            self._notes[note] = note
        elif failure.builtin == "PermissionError":
            note = Note("refused", printable(failure.text, 120))
            self._notes[note] = note
