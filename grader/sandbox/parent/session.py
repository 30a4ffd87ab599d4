"""One student's program, loaded in a child that is replaced whenever it dies."""

import builtins
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache

from msgspec.structs import replace

from grader.course.config import Limits
from grader.sandbox.parent import incidents
from grader.sandbox.parent.incidents import Incident
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.load_budget import LoadBudget
from grader.sandbox.parent.loops import loops_in
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.supervision import Allowance, Stopped, Supervisor, out_of_memory
from grader.sandbox.protocol.messages import (
    BEFORE_ANY_STEP,
    IN_A_MODULE,
    Answer,
    CallBack,
    Forbidden,
    Load,
    Loaded,
    Noticed,
    Raised,
    Reply,
    Reran,
    Rerun,
    Returned,
    Run,
    StepStarted,
    Undefined,
    decode_order,
    decode_reply,
    encode,
)

IMPORT_SECONDS = 60.0
LOAD_REPLY_BYTES = 64 << 20
MAX_STOPPED_STATEMENTS = 8
MAX_OBSERVED = 400  # Of each kind. A child may send any number.

OnCallBack = Callable[[CallBack], Answer]
_NOT_STARTED = BEFORE_ANY_STEP - 1


@dataclass
class Observed:
    """What a session has seen besides answers."""

    # These come from loading, by step.
    failures: list[tuple[int, Raised]] = field(default_factory=list)
    showable_failures: list[tuple[int, Raised]] = field(default_factory=list)  # The same, for the student.
    load_incidents: list[tuple[int, Incident]] = field(default_factory=list)
    forbidden_calls: list[tuple[int, Noticed]] = field(default_factory=list)

    incidents: list[Incident] = field(default_factory=list)  # Of calls, since the list was last emptied.
    opened: set[str] = field(default_factory=set)  # The student's own files.
    wrong_paths: dict[str, int | None] = field(default_factory=dict)  # The file that was meant, and the line.
    downloads: set[str] = field(default_factory=set)  # Those that were refused.
    chained_line: int | None = None  # The first that assigned to a copy of a part of a frame.
    machine_fault: str = ""


class Session(ExitStack):
    """`helpers` replace the student's own definitions: each is a pickled value, or None for a function
    that `answer_helper` answers for. What happens in a session that is not scored may be shown to the student."""

    def __init__(
        self,
        launcher: Launcher,
        program: Program,
        limits: Limits,
        helpers: dict[str, bytes | None] | None = None,
        answer_helper: OnCallBack | None = None,
        *,
        is_scored: bool = True,
    ) -> None:
        super().__init__()
        self._launcher, self.program, self._limits = launcher, program, limits
        self.helpers, self._answer_helper = helpers or {}, answer_helper
        self._is_scored, self._lacks_passed_files = is_scored, False
        self.observed = Observed()
        self.child: Supervisor | None = None
        self.slowest_step = 0.0  # In seconds.
        self._step: int | None = None  # While loading.
        self._hopeless: Stopped | None = None
        self._offences: dict[tuple[str, str], Stopped | None] = {}  # By task and variable.
        self._until = len(program.steps)  # Checks are answered once this many steps have run.
        self._steps_run = 0
        # Once the child has seen scored inputs or the reference's values, its words are not passed on.
        self.knows_secrets = False
        self.callback(self._end_child)

    def go_to(self, place: int) -> None:
        """Has the next checks answered before that step. Going back means running the notebook again."""
        self._until = place
        if self.child and place < self._steps_run:
            self.child.end()
        if self._hopeless and self._hopeless.kind == "machine":
            self._hopeless = None

    def begin(self, allowance: Allowance) -> None:
        """Starts a check."""
        self._allowance = allowance
        try:
            if self._hopeless:
                raise self._hopeless
            if not (self.child and self.child.is_alive and self._steps_run == self._until):
                self._load()
        except Stopped as stop:
            self._hopeless = stop
            self._record(incidents.of_stop(stop))
            raise
        assert self.child
        self.child.allow(allowance)

    def ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        """The child's final reply: `Returned`, `Raised` or `Undefined`."""
        try:
            content = self._ask(request, on_call_back)
            if self.observed.forbidden_calls:
                self._require_allowed(request, content)
        except Stopped as stop:
            self._record(incidents.of_stop(stop))
            raise
        return content

    def rerun(self, order: Rerun, allowance: Allowance, on_call_back: OnCallBack | None) -> Reran:
        """Runs edited statements, on which the next checks are answered for as long as this child lives."""
        self.begin(allowance)
        assert self.child
        self.child.send(encode(order))
        reply, _ = self._next_reply(self.child, on_call_back)
        if not isinstance(reply, Reran):
            self.child.reject_reply()
        return reply

    def _ask(self, request: bytes, on_call_back: OnCallBack | None) -> bytes:
        child = self.child
        if not (child and child.is_alive):
            raise Stopped("crash", "The code ended the Python process.")
        if self._lacks_passed_files and self._may_pass_a_file(request):
            self._lacks_passed_files = False
            with _laying_out():
                self._launcher.add_passed_files(child.process)
        reply, content = self._exchange(child, request, on_call_back)
        if isinstance(reply, Raised) and reply.builtin == "MemoryError":
            child.stop(Stopped("memory", out_of_memory(self._limits), reply.line))
        elif isinstance(reply, Raised):
            self._record(incidents.of_error(reply, self._limits, self._launcher.is_short_of))
        elif isinstance(reply, Forbidden) and any(
            reply.name in task.forbid for task in self.program.topic.tasks
        ):
            child.stop(_forbidden(reply.name, reply.line))
        elif not isinstance(reply, Returned | Undefined):
            child.reject_reply()
        return content

    def _exchange(
        self, child: Supervisor, request: bytes, on_call_back: OnCallBack | None
    ) -> tuple[Reply, bytes]:
        child.send(request)
        return self._next_reply(child, on_call_back)

    def _may_pass_a_file(self, request: bytes) -> bool:
        """Until a call names one, or a folder of one, the code sees only the files that its author saw."""
        arguments = decode_order(request).arguments
        return any(part.encode() in arguments for name in self._launcher.passed for part in name.split("/"))

    def _next_reply(self, child: Supervisor, on_call_back: OnCallBack | None) -> tuple[Reply, bytes]:
        while True:
            reply, content = child.receive()
            if isinstance(reply, Noticed):
                self._take_notice(reply)
                continue
            if not isinstance(reply, CallBack):
                return reply, content
            # A helper is known by its name, and a function that was an argument by a number.
            answer = self._answer_helper if self._is_called_back(reply.target) else on_call_back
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

    def _is_called_back(self, name: str | int) -> bool:
        stand_ins = (self.helpers, *(step.lent for step in self.program.steps))
        return isinstance(name, str) and any(each.get(name, b"") is None for each in stand_ins)

    def _take_notice(self, notice: Noticed) -> None:
        """Only names that we know are kept, so that a child cannot write to a report."""
        observed, is_own = self.observed, notice.name in self.program.files
        if notice.kind == "opened" and is_own:
            observed.opened.add(notice.name)
        elif notice.kind == "wrong_path" and (is_own or notice.name in self._launcher.data):
            observed.wrong_paths.setdefault(notice.name, next(iter(notice.lines), None))
        elif notice.kind == "skipped":
            self.program.doubts.add("It needs a statement that was left out.")
        elif notice.kind == "chained":
            observed.chained_line = observed.chained_line or next(iter(notice.lines), None)
        elif notice.kind == "download":
            observed.downloads.update([notice.name][: MAX_OBSERVED - len(observed.downloads)])
            self._record(incidents.of_download(notice.name))
        elif notice.kind == "forbidden" and self._step is not None and self._step >= 0:
            observed.forbidden_calls += [(self._step, notice)][: MAX_OBSERVED - len(observed.forbidden_calls)]

    def _record(self, incident: Incident | None, step: int | None = None) -> None:
        observed, step = self.observed, self._step if step is None else step
        if incident is None:
            return
        if self.program.shares and incidents.may_be_for_want_of_memory(incident):
            self.program.doubts.add("It holds the shared results from the start, used or not.")
        if incident.kind == "machine":
            observed.machine_fault = incident.text
        elif step is None and len(observed.incidents) < MAX_OBSERVED:
            observed.incidents.append(incident)
        elif step is not None and len(observed.load_incidents) < MAX_OBSERVED:
            observed.load_incidents.append((step, incident))

    def _require_allowed(self, request: bytes, content: bytes) -> None:
        """A variable rests on a forbidden call if it is not the same when the statements that call are left out."""
        asked = decode_order(request)
        task, key = self.program.topic.task(asked.task), (asked.task, asked.target)
        if task is None or task.kind not in ("variable", "cells") or asked.target not in task.answer_names:
            return
        if key not in self._offences:
            start = self.program.spans[task.name].start if self.program.spans else 0
            calls = [
                (at, call)
                for at, call in self.observed.forbidden_calls
                if call.name in task.forbid and at >= start
            ]
            alone = encode(replace(asked, first=True))
            is_clean = not calls or _value(self._reply_without(calls, alone)) == _value(content)
            self._offences[key] = (
                None if is_clean else _forbidden(calls[0][1].name, [*calls[0][1].lines, None][0])
            )
        if offence := self._offences[key]:
            raise offence

    def _reply_without(self, calls: list[tuple[int, Noticed]], request: bytes) -> bytes | None:
        program = self.program.copy()
        for step, line in dict.fromkeys((step, [None, *call.lines][-1]) for step, call in calls):
            program.leave_out(step, line, within_loops=True)
        with Session(self._launcher, program, self._limits, self.helpers, self._answer_helper) as other:
            try:
                other.go_to(self._until)
                other.begin(self._allowance)
                return other._ask(request, None)
            except Stopped as stop:
                if stop.kind == "machine":
                    raise
                return None

    def _load(self) -> None:
        """Runs the top level. A statement that stops the child is left out, and the rest run again."""
        program = self.program
        for stops in range(1, 2 * MAX_STOPPED_STATEMENTS + 2):
            try:
                return self._run_steps(
                    self.child if self.child and self.child.is_alive else self._start_child()
                )
            except Stopped as stop:
                step, last = self._step, stop
                assert step is not None or stop.kind == "machine"
                if step is None or step == _NOT_STARTED or stop.kind == "machine":
                    text = (
                        stop.text
                        if stop.kind == "machine"
                        else "The code's process ended before any of it ran."
                    )
                    raise Stopped("machine", text) from None
                if step >= 0:
                    self._leave_out(step, stop)
                elif program.imports:
                    # Run them as the statements that they are, to find the one at fault.
                    program.imports = []
                    program.steps = [replace(each, is_quick=False) for each in program.steps]
                if stops == MAX_STOPPED_STATEMENTS:
                    self._leave_out_the_rest(step)
            finally:
                self._step = None
        raise last

    def _start_child(self) -> Supervisor:
        with _laying_out():
            process = self._launcher.launch(self.program.imports, self.program.folder, self.program.shares)
        self._lacks_passed_files = self._is_scored and bool(self._launcher.passed)
        program, limits, observed = self.program, self._limits, self.observed
        loops = loops_in(program.statements)
        self.child = child = Supervisor(process, limits, program.source.name, loops=loops)
        observed.failures, observed.showable_failures = [], []
        observed.load_incidents, observed.forbidden_calls = [], []
        self._budget, self._steps_run, self._step = LoadBudget(program, limits), 0, _NOT_STARTED
        load = Load(
            program.source.name,
            program.imports,
            program.files,
            program.modules,
            list(self._launcher.data),
            self.helpers,
            {task.name: task.forbid for task in program.topic.tasks if task.forbid},
            limits.memory_mb,
            limits.file_mb,
            undoes_checks=program.topic.is_notebook,
            downloads=program.topic.downloads,
            records=program.records,
            loops=loops,
        )
        child.allow(Allowance(IMPORT_SECONDS, LOAD_REPLY_BYTES))
        child.send(encode(load))
        return child

    def _end_child(self) -> None:
        if self.child:
            if self._launcher.free_bytes() < incidents.NO_ROOM_BYTES:
                self.observed.machine_fault = incidents.DISK_IS_FULL
            self.child.end()

    def _run_steps(self, child: Supervisor) -> None:
        first, budget = self._steps_run, self._budget
        self._step = BEFORE_ANY_STEP if self._step is None else self._step
        child.allow(Allowance(IMPORT_SECONDS, LOAD_REPLY_BYTES))
        child.send(encode(Run(first, self.program.steps[first : self._until])))
        while True:
            reply, _ = self._next_reply(child, None)
            if self._step >= 0:
                budget.spend(self._step, seconds := child.cpu_used)
                self.slowest_step = max(self.slowest_step, seconds)
            if isinstance(reply, Loaded):
                break
            if not (isinstance(reply, StepStarted) and self._step < reply.step < self._until):
                child.reject_reply()
            self._step = reply.step
            if reply.step >= 0:
                child.allow(Allowance(budget.seconds_for(reply.step), LOAD_REPLY_BYTES))
        if self._step == _NOT_STARTED:
            child.stop(Stopped("machine", incidents.DISK_IS_FULL))
        self._steps_run = self._until
        self._note_failures(reply.failures[: MAX_OBSERVED - len(self.observed.failures)], first)

    def _note_failures(self, failures: list[tuple[int, Raised]], first: int) -> None:
        # Trying the disk writes a lot, and these failures all arrive at one moment.
        is_short_of = cache(self._launcher.is_short_of)
        for step, failure in failures:
            if IN_A_MODULE <= step < self._until:
                self._record(incidents.of_error(failure, self._limits, is_short_of), step)
                self.observed.failures.append((step, failure))
                if self.knows_secrets:
                    failure = Raised(_known_class(failure), _known_class(failure), "", failure.line)
                self.observed.showable_failures.append((step, failure))
        for step, stop in self.program.stops:
            if first <= step < self._until:
                self._record(incidents.of_stop(stop), step)

    def _leave_out(self, step: int, stop: Stopped) -> None:
        self.program.stops.append((step, Stopped(stop.kind, stop.text, top_line=stop.top_line)))
        self.program.leave_out(step, stop.top_line)

    def _leave_out_the_rest(self, after: int) -> None:
        for step, statement in enumerate(self.program.statements):
            if step > after and not (statement.is_stateless or statement.is_definition):
                self._leave_out(step, Stopped("time", "Too many statements before it had to be stopped."))


@contextmanager
def _laying_out() -> Iterator[None]:
    try:
        yield
    except ConnectionError:
        raise  # The fork server has died, and the pool starts another.
    except OSError as error:
        raise Stopped("machine", f"The code's folder could not be laid out: {error.strerror}.") from None


def _known_class(failure: Raised) -> str:
    return failure.builtin if isinstance(getattr(builtins, failure.builtin, None), type) else "Exception"


def _forbidden(name: str, line: int | None) -> Stopped:
    return Stopped("forbidden", f"The code calls {name}, which this task does not allow.", line)


def _value(content: bytes | None) -> bytes | None:
    reply = content and decode_reply(content)
    return reply.value if isinstance(reply, Returned) else None
