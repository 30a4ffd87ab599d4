"""A topic's checks on one secret: the scored trials, and the open ones that may be shown."""

import os
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import groupby
from pathlib import PurePath
from typing import Any
from zlib import crc32

import numpy as np

from grader.course.config import Assignment
from grader.course.decorators import Equality, Mistake, Picture, labels_in
from grader.course.folder import Course
from grader.course.secret import Secret
from grader.course.topic import Task
from grader.errors import CourseError, did_you_mean
from grader.judge.collection import Case
from grader.judge.compare import numbers_of
from grader.judge.conversation import Call, Opaque, Target
from grader.judge.docstrings import docstring_case
from grader.judge.formatting import is_pandas
from grader.judge.outcome import Outcome
from grader.judge.trial import MemoryBudget, Trial
from grader.records import PartResult
from grader.sandbox.protocol import wire

OPEN_DRAWS = 3
SHORT_LIST = 8  # A shorter list of whole numbers or words is a setting, not data.

TrialOutcomes = dict[Trial, Outcome | None]  # None for a trial that was not run.


class Suite:
    def __init__(
        self,
        course: Course,
        assignment: Assignment,
        topic_id: str,
        cases: list[Case],
        secret: Secret,
        draw: int = 0,
    ) -> None:
        """Each `draw` has scored inputs of its own."""
        self.topic = course.topic(topic_id)
        self.limits, self._memory = assignment.limits, MemoryBudget()
        solution = course.load(topic_id, "solution")
        self.reference = vars(solution) if solution else None
        module = course.load(topic_id, "mistakes")
        self.mistakes = labels_in(module, Mistake)
        self.equalities = {label.task: label.function for label in labels_in(module, Equality)}
        self.pictures = {label.task: label.function for label in labels_in(module, Picture)}
        names = [task.name for task in self.topic.tasks]
        labels: list[Mistake | Equality | Picture] = [
            *self.mistakes,
            *labels_in(module, Equality),
            *labels_in(module, Picture),
        ]
        for label in labels:
            if label.task not in names:
                line = getattr(getattr(label.function, "__code__", None), "co_firstlineno", None)
                remedy = did_you_mean(label.task, names) or " Name one of the topic's tasks."
                raise CourseError(module and module.__file__, line, f"there is no task {label.task}.{remedy}")
        self.examples = {
            task.name: self._trial(case, 0, is_open=True)
            for task in self.topic.tasks
            if not self.topic.is_notebook and (case := docstring_case(task))
        }
        self.scored: dict[str, list[Trial]] = {name: [] for name in names}
        for case in cases:
            seed = secret.seed("check", assignment.name, topic_id, case.id, *([str(draw)] if draw else []))
            self.scored[case.task].append(self._trial(case, seed, is_open=False))
        if self.reference is None:
            self.scored |= {name: [trial] for name, trial in self.examples.items()}
        self.full_points: dict[str, PartResult] = {}
        self._open: dict[Trial, list[Trial]] = {}

    @property
    def scored_trials(self) -> list[Trial]:
        return [trial for trials in self.scored.values() for trial in trials]

    def run(self, task: Task, target: Target, *, hurried: bool = False) -> TrialOutcomes:
        """Puts a task's scored trials to a solution. `hurried` treats it as if it had timed out once already."""
        by_trial: TrialOutcomes = dict.fromkeys(self.scored[task.name])
        overruns = int(hurried)
        for trial in by_trial:
            if trial.fault:
                by_trial[trial] = Outcome(grader_error=trial.fault)
            elif overruns < 2:
                by_trial[trial] = outcome = trial.put_to(target, hurried=overruns > 0)
                stop = outcome.stopped.kind if outcome.stopped else None
                overruns += {"time": 1, "memory": 1, "waiting": 2, "forbidden": 2, "machine": 2}.get(
                    stop or "", 0
                )
        return by_trial

    def batch_groups(self, tasks: list[Task]) -> Iterator[list[Task]]:
        """Runs of tasks whose calls a child may have at once, since the inputs of one cannot answer another."""

        def stands_alone(task: Task) -> bool:
            return all(trial.stands_alone for trial in self.scored[task.name])

        for may_share, neighbours in groupby(tasks, stands_alone):
            group = list(neighbours)
            yield from [group] if may_share else ([task] for task in group)

    def only_requests(self, tasks: list[Task]) -> list[bytes | None]:
        """The `only_request` of each trial that `run` puts to a solution."""
        return [trial.only_request for task in tasks for trial in self.scored[task.name] if not trial.fault]

    def open_draws(self, scored: Trial) -> list[Trial]:
        """The same case on small, public draws."""
        if scored not in self._open:
            seeds = (crc32(f"{scored.case.id} {draw}".encode()) for draw in range(OPEN_DRAWS))
            self._open[scored] = [self._trial(scored.case, seed, is_open=True) for seed in seeds]
        return self._open[scored]

    def showable_draws(self, scored: Trial) -> Iterator[Trial]:
        """Those that share no call and no data with any scored trial. A hand-built case has none."""
        for trial in self.open_draws(scored):
            if not trial.fault and self._scored_inputs.isdisjoint(_inputs(trial.baseline)):
                yield trial

    def has_fixed_inputs(self, task: str) -> bool:
        """Whether some scored call of a task does not depend on the secret, so that a student could make it."""
        return any(next(self.showable_draws(trial), None) is None for trial in self.scored[task])

    @cached_property
    def _scored_inputs(self) -> set[bytes]:
        return {key for trial in self.scored_trials for key in _inputs(trial.baseline)}

    def _trial(self, case: Case, seed: int, *, is_open: bool) -> Trial:
        return Trial(case, self.topic, self.reference, seed, is_open, self.limits, self._memory)


def _inputs(baseline: Outcome) -> set[bytes]:
    if "inputs" not in baseline.remembered:
        keys = (key for call in baseline.calls for key in _input_keys(call))
        baseline.remembered["inputs"] = {blake2b(key, digest_size=12).digest() for key in keys}
    inputs: set[bytes] = baseline.remembered["inputs"]
    return inputs


def _input_keys(call: Call) -> Iterator[bytes]:
    """What identifies a call whose answer could be hard-coded, and each piece of data in it."""
    args, kwargs = call.arguments(shown=True)
    request, values = call.request, [*args, *kwargs.values()]
    if (isinstance(request.target, str) or values) and not isinstance(call.value(), Opaque):
        yield wire.encode([request.target, values], lambda other: crc32(repr(other).encode()))
    yield from (wire.encode(piece, lambda other: 0) for value in values for piece in _data_in(value))


def _data_in(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _data_in(part)
    if type(value) is str and len(value) > 5 * SHORT_LIST:
        yield value
    elif isinstance(value, str | PurePath) and "data" in PurePath(value).parts and os.path.exists(value):  # noqa: PTH110
        yield str(value)  # A file of the course's is data too, and may be one that students never get.
    elif (
        isinstance(value, list)
        or (isinstance(value, np.ndarray) and value.ndim)
        or is_pandas(value, "Series")
    ):
        numbers = numbers_of(value)
        has_fractions = numbers is not None and numbers.size > 1 and bool((numbers.real % 1 > 0).any())
        if has_fractions or (len(value) if numbers is None else numbers.size) >= SHORT_LIST:
            yield value
    elif is_pandas(value, "DataFrame"):
        yield value
