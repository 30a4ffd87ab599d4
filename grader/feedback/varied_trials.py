"""Small calls that are like a task's scored ones, but are none of them. The whole class shares them."""

import random
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from operator import or_
from typing import Any
from warnings import catch_warnings, simplefilter
from zlib import crc32

import numpy as np

from grader.course.topic import Task
from grader.errors import GraderError
from grader.feedback.demands import MOST_BYTES, Demand, demand_on
from grader.feedback.preconditions import Inputs, Preconditions
from grader.feedback.scenarios import VARIED, Scenario, scenarios_in
from grader.feedback.structure import is_number, leaves, nodes, plain
from grader.feedback.variation import Variation, digits_in, effort
from grader.judge.collection import Case, raised_by
from grader.judge.compare import Difference
from grader.judge.conversation import Call, Conversation, SolutionError, Target
from grader.judge.cpu_limit import cpu_limit
from grader.judge.fixtures import CheckRun
from grader.judge.formatting import kind_of
from grader.judge.matchers import COMPARISONS, Comparisons
from grader.judge.suite import Suite
from grader.judge.trial import Recorded, Trial
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.sandbox.protocol.messages import Raised

TRIES = 500
TOTAL_EFFORT = 40_000  # Large inputs are slow to vary, so they get fewer tries.
MOST_CALLS = 200  # Of one family.
FEW_CALLS = 6  # With fewer, values may leave the range of the author's.
MOST_SEEDS = 40
MOST_PROBED = 3  # Calls of one check.
MOST_EFFORT = 120
REFERENCE_SECONDS = 0.5  # For one small call. One that is stopped ends the family's search.
_FILE_NAME = re.compile(r"[\w./\\-]*(/[\w.-]+|\.[a-z]\w{1,6})")


@dataclass(eq=False)
class VariedTrial(Trial):
    """Its reference has answered already."""

    answers: list[Call] = field(kw_only=True)
    scenario: Scenario = field(kw_only=True)

    def _reference_as_student(self) -> Target:
        return Recorded(self.answers)


@dataclass
class _Source:
    trial: Trial
    at: int
    scenario: Scenario

    @property
    def call(self) -> Call:
        return self.trial.baseline.calls[self.at]


class Family:
    """The author's calls of one function or method that return, or else those that raise one kind of error."""

    def __init__(self, suite: Suite, task: Task, error: str) -> None:
        self._suite, self._task, self._error = suite, task, error
        self.sources: list[_Source] = []
        self._made: list[VariedTrial] = []

    @cached_property
    def demand(self) -> Demand | None:
        """None where several answers may be right: then only an error shows that code is wrong."""
        known = [demand for demands in self._demands.values() for demand in demands]
        return reduce(or_, known) if known and self._task.name not in self._suite.equalities else None

    @cached_property
    def _demands(self) -> dict[str, list[Demand]]:
        """By check, from its calls with the longest answers."""
        by_check: dict[str, list[_Source]] = {}
        for source in sorted(self.sources, key=lambda source: -len(source.call.received)):
            by_check.setdefault(source.trial.case.check, []).append(source)
        return {
            check: [demand for each in sources[:MOST_PROBED] if (demand := demand_on(each.trial, each.at))]
            for check, sources in by_check.items()
        }

    def trials(self) -> Iterator[VariedTrial]:
        """The easiest first."""
        # A notebook's reference cannot come back to a question without running again.
        if self._suite.topic.is_notebook:
            self._made += self._unmade
        yield from self._made
        for trial in self._unmade:
            self._made.append(trial)
            yield trial

    @cached_property
    def _unmade(self) -> Iterator[VariedTrial]:
        return self._answered(self._scenarios())

    def _scenarios(self) -> list[Scenario]:
        # A check that accepts several answers may have inputs, such as ties, on which no one answer is right.
        like = (each for each in self.sources if not self.demand or self._demands[each.trial.case.check])
        cases = {_key(source.scenario): source.scenario for source in like}
        # A secret draw says what inputs are like, but nothing that is shown is made from it.
        open_ones = {
            _key(each.scenario) for each in self.sources if each.trial.is_open or not each.trial.has_drawn
        }
        seeds = [case for key, case in cases.items() if key in open_ones and not _names_a_file(case.inputs)]
        seeds = sorted(seeds, key=lambda seed: effort(seed.inputs))[:MOST_SEEDS]
        if not seeds:
            return []
        tries = int(min(TRIES, TOTAL_EFFORT * len(seeds) / (1 + sum(effort(seed.inputs) for seed in seeds))))
        preconditions = Preconditions([case.inputs for case in cases.values()])
        rng, secrets = random.Random(crc32(seeds[0].label.encode())), _secrets(self._suite)
        found: dict[Any, Scenario] = {}
        tried = set()
        for stretches in (False, True):
            variation = Variation(preconditions, rng, stretches=stretches)
            for number in range(tries if len(found) < FEW_CALLS else 0):
                seed = seeds[number % len(seeds)]
                with suppress(TypeError, ValueError, OverflowError):  # The container refuses such values.
                    varied = seed.given(inputs := variation.of(seed.inputs))
                    if (key := _key(varied)) in tried or effort(inputs) > MOST_EFFORT:
                        continue
                    tried.add(key)
                    if secrets.isdisjoint(_telling(varied)) and preconditions.allow(inputs):
                        found[key] = varied
        # Some of every size are kept, as a mistake may need several items to show.
        kept = list(found.values())[:MOST_CALLS]
        return sorted(kept, key=lambda each: len(each.steps) + effort(each.inputs))

    def _answered(self, scenarios: list[Scenario]) -> Iterator[VariedTrial]:
        like = self.sources[0].trial
        for number, scenario in enumerate(scenarios):
            try:
                answers, again = (self._ask_the_reference(scenario) for _ in range(2))
            except (Stopped, GraderError):
                return
            if answers and answers == again and self._is_usual(answers[-1]):
                yield self._trial(scenario, answers, f"{like.case.task}:{scenario.label}:{number}")

    def after(self, earlier: VariedTrial, trial: VariedTrial) -> VariedTrial:
        """The calls of both, for code that remembers something from one call to the next."""
        scenario = Scenario(earlier.scenario.steps + trial.scenario.steps)
        answers = self._ask_the_reference(scenario) or trial.answers
        return replace(
            self._trial(scenario, answers, f"{earlier.case.id} {trial.case.id}"), shows_every_call=True
        )

    def _trial(self, scenario: Scenario, answers: list[Call], name: str) -> VariedTrial:
        like, task, right = self.sources[0].trial, self._task, answers[-1]
        check = partial(self._check, scenario, right)

        def run(check_run: CheckRun) -> BaseException | None:
            return check_run.run(partial(raised_by, partial(check, check_run.student)), task, is_lazy=False)

        case = Case(name, VARIED, "Gives the right answer on a small input", task.name, Fraction(1), run)
        return VariedTrial(
            case,
            like.topic,
            like.reference,
            0,
            True,
            like.limits,
            like.memory,
            answers=answers,
            scenario=scenario,
        )

    def _ask_the_reference(self, scenario: Scenario) -> list[Call]:
        """Nothing if it fails or warns, which shows that the input is not what the task is meant for."""
        target = self.sources[0].trial.live_reference(Allowance(REFERENCE_SECONDS, 1 << 20))
        conversation = Conversation(self._suite.topic, self._task.name, target, watch=True)
        with catch_warnings(), np.errstate(divide="raise", invalid="raise"), cpu_limit(REFERENCE_SECONDS):
            simplefilter("error", RuntimeWarning)
            with suppress(SolutionError):
                scenario.play(conversation)
        is_whole = len(conversation.calls) == len(scenario.steps)
        return conversation.calls if is_whole and _error_of(conversation.calls[-1]) == self._error else []

    def _is_usual(self, answer: Call) -> bool:
        """Whether it is like the answers to the author's calls, without giving one of them away."""
        value = answer.value()
        kinds, scored = self._answers
        is_telling = len(singles := leaves(value)) > 3 or any(_is_rare(single) for _, single in singles)
        return _kind(value) in kinds and not (is_telling and plain(value) in scored)

    @cached_property
    def _answers(self) -> tuple[set[Any], set[Any]]:
        values = [(source.trial.is_open, source.call.value()) for source in self.sources]
        return {_kind(value) for _, value in values}, {
            plain(value) for is_open, value in values if not is_open
        }

    def _check(self, scenario: Scenario, right: Call, student: Conversation) -> None:
        demand, found = self.demand, None
        try:
            got = scenario.play(student)
        except SolutionError as error:
            is_due = self._error and len(student.calls) == len(scenario.steps)
            if is_due and not (demand and demand.minds_type and not _is_a(error, self._error)):
                return
            raise
        if demand and self._error:
            found = Difference(f"The code should raise {self._error} here, and does not.")
        elif demand:
            found = demand.unmet(got, right.value())
        is_watched = self.watches and not right.changed_arguments()
        if not found and is_watched and student.calls[-1].changed_arguments():
            found = Difference("The answer is right, but the arguments are not as they were.")
        COMPARISONS.get(Comparisons()).last = found
        if found:
            raise AssertionError

    @cached_property
    def watches(self) -> bool:
        is_script = not self._suite.topic.is_notebook
        return is_script and any(each.call.request.watch and not each.trial.is_open for each in self.sources)


def families(suite: Suite, task: Task) -> list[Family]:
    scored = [trial for trial in suite.scored[task.name] if not trial.fault]
    if not scored or suite.reference is None:
        return []
    remembered = scored[0].baseline.remembered
    if "families" not in remembered:
        drawn = [draw for trial in scored if trial.has_drawn for draw in suite.open_draws(trial)]
        found: dict[tuple[str, str], Family] = {}
        for trial in (*scored, *drawn, *filter(None, [suite.examples.get(task.name)])):
            for at, scenario in scenarios_in(trial.baseline.calls if not trial.fault else []).items():
                if _belongs(scenario, task) and len(trial.baseline.calls[at].received) < MOST_BYTES:
                    error = _error_of(trial.baseline.calls[at])
                    family = found.setdefault((scenario.label, error), Family(suite, task, error))
                    family.sources.append(_Source(trial, at, scenario))
        remembered["families"] = list(found.values())
    known: list[Family] = remembered["families"]
    return known


def varied_trials(suite: Suite, task: Task, most: int = 40) -> list[Trial]:
    """Some open trials of every size that right code passes, for a task whose checks may draw nothing."""
    trials = [trial for family in families(suite, task) for trial in family.trials()]
    return [*trials[:: max(1, len(trials) // most)]]


def _belongs(scenario: Scenario, task: Task) -> bool:
    """A check may call other tasks on its way, and their answers are not this one's to show."""
    return re.split(r"\W", scenario.label)[0] in task.answer_names


def _error_of(call: Call) -> str:
    reply = call.reply
    return reply.builtin if isinstance(reply, Raised) else ""


def _is_a(error: SolutionError, builtin: str) -> bool:
    return any(kind.__name__ == builtin for kind in type(error).__mro__)


def _kind(value: Any) -> tuple[str, bool]:
    return kind_of(value), any(is_number(single) and not abs(single) < 1e300 for _, single in leaves(value))


def _key(scenario: Scenario) -> Any:
    return tuple(
        (step.label, *map(plain, step.arguments.values())) for step in scenario.steps if step.is_call
    )


def _is_rare(value: Any) -> bool:
    """Whether nobody would guess it."""
    if is_number(value):
        return abs(value) < 1e300 and digits_in(value) > 3
    return isinstance(value, str) and len(value) > 20


def _telling(scenario: Scenario) -> Iterator[Any]:
    """What a report must not have in common with a scored call: the call, or any notable piece of its data."""
    yield _key(scenario)
    for path, argument in scenario.inputs:
        for _, value, is_single in nodes(argument, path):
            if _is_rare(value) if is_single else len(leaves(value)) > 3:
                yield plain(value)


def _secrets(suite: Suite) -> set[Any]:
    """Those of every task, as two tasks may be checked on the same data."""
    found: set[Any] = set()
    for trial in suite.scored_trials:
        remembered = trial.baseline.remembered
        if "telling" not in remembered:
            scenarios = scenarios_in(trial.baseline.calls).values()
            remembered["telling"] = {each for scenario in scenarios for each in _telling(scenario)}
        found |= remembered["telling"]
    return found


def _names_a_file(inputs: Inputs) -> bool:
    """The file may be private, and any call on it would tell of the scored answer."""
    values = (value for path, argument in inputs for _, value in leaves(argument, path))
    return any(
        hasattr(each, "__fspath__") or (type(each) is str and _FILE_NAME.fullmatch(each)) for each in values
    )
