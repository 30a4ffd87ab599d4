"""Looks for the cause of a failed task: a helper, then a line, then the first value that goes astray."""

import ast
import dataclasses
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, cached_property
from hashlib import blake2b

from msgspec.structs import replace

from grader.course.config import Limits
from grader.course.topic import Task
from grader.feedback.varied_trials import varied_trials
from grader.judge.conversation import Conversation, SolutionError
from grader.judge.follow_through import ReferenceHelpers
from grader.judge.notebook_suite import NotebookSuite
from grader.judge.proxies import Handle, Solution
from grader.judge.suite import Suite
from grader.judge.trial import MemoryBudget, Trial
from grader.records import Finding, PartResult, Unexplained
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.search.astray import ANSWER, Values, first_astray, traced
from grader.search.bench import BUDGET_SECONDS, MOST_CPU_SECONDS, Bench, Budget, GiveUp
from grader.search.causes import cause_of
from grader.search.draft import Draft
from grader.search.mending import Mend, Mender
from grader.search.scope import words_in
from grader.search.suspect import Suspect
from grader.search.trees import Edit, line_of, read_names

MOST_NODES = 3000  # More code than this has too many edits to try.
MOST_VARIED = 100
FULL_DRAWS = 3  # Of the size that is scored: about this many, and at least one for each case.
MOST_EITHER = 2  # Where more lines than this would each serve, none says much.
_VALUE_BYTES = 16 << 20

Found = tuple[Finding, str]  # With the mended lines.


class Searcher:
    """For one topic. `reference` is its solution."""

    def __init__(self, suite: Suite, launcher: Launcher, limits: Limits, reference: Program) -> None:
        self._suite, self._launcher, self._limits, self._reference = suite, launcher, limits, reference
        self._topic = suite.topic
        self._fresh, self._model = cache(self._fresh_trials), cache(self._model_of)
        self._variables = cache(self._reference_variables)

    def marked(self, part: PartResult, program: Program) -> PartResult:
        """Notes, while grading, what is to be searched afterwards."""
        with suppress(RecursionError):
            suspect = self._suspect(part, program)
            if 0 < len(suspect.nodes) <= MOST_NODES and not _is_only_written_down(suspect):
                code = suspect.digest(part.behaviour)
                return replace(part, unexplained=Unexplained(program.source.name, code, suspect.places()))
        return part

    def explained(self, part: PartResult, program: Program, parts: list[PartResult]) -> PartResult:
        """`parts` are all of the same submission."""
        failed = {each.name for each in parts if each.topic == part.topic and each.status != "passed"}
        with suppress(GiveUp, Stopped, RecursionError):
            if found := self._search(self._suspect(part, program), self._followed(part), failed):
                return replace(part, cause=replace(cause_of(part, found[0]), edit=found[1]))
        return part

    def _search(self, suspect: Suspect, followed: list[str], failed: set[str]) -> Found | None:
        task, budget = suspect.task, Budget()
        used = {name for each in suspect.statements.values() for name in each.binds}
        helpers = [
            each
            for each in self._topic.checked_tasks
            if each is not task and each.name not in followed and used & self._lendable(each, suspect)
        ]
        wrong = [each.name for each in helpers if each.name in failed]
        # Another task's variable is the same whoever uses it, so one that passed is right.
        helpers = [
            each
            for each in helpers
            if each.name in wrong or not self._lendable(each, suspect) <= suspect.data
        ]

        def passes_with(*stand_ins: Task) -> bool:
            names = [*followed, *(each.name for each in stand_ins)]
            with self._bench(suspect, task, names, failed, budget) as bench:
                return bench.load() and bench.passes(bench.trials)

        # Earlier tasks come first, as a later helper may only pass on their fault.
        for helper in helpers if helpers and passes_with(*helpers) else ():
            if helpers[1:] and not passes_with(helper):
                continue
            line = None
            with suppress(GiveUp), self._bench(suspect, helper, followed, failed, budget) as bench:
                line = self._in_the_code(bench, helper)
            definitions = [
                each.node for each in suspect.statements.values() if each.binds & helper.answer_names
            ]
            nodes = [suspect.number_of(node) for node in definitions[-1:] if node]
            finding, edit = line or (Finding(kind="helper", key=_key(helper.name), nodes=nodes), "")
            return replace(finding, helper=self._topic.part(helper).title), edit
        with self._bench(suspect, task, [*followed, *wrong], failed, budget) as bench:
            found = self._in_the_code(bench, task)
        titles = [self._topic.part(each).title for each in helpers if each.name in wrong]
        return found and (replace(found[0], mended_first=titles), found[1])

    def _in_the_code(self, bench: Bench, task: Task) -> Found | None:
        if not (failing := list(bench.failures())):
            return None  # The failure rests on something that was left out.
        suspect = bench.draft.suspect
        bench.put_first(
            failing,
            [draw for trial in failing[:2] if trial.has_drawn for draw in self._suite.open_draws(trial)],
        )
        if mend := Mender(bench).mend(failing, 0.15 * BUDGET_SECONDS):
            return (
                (_finding(mend, suspect), mend.lines)
                if mend.needs_all or len(mend.edits) <= MOST_EITHER
                else None
            )
        for scope in (scopes := bench.draft.scopes()):
            values_for: Callable[[bytes], Values]
            if isinstance(scope.owner, ast.Module) and task.kind != "function":
                values_for = lambda request: self._variables(task.name)  # noqa: E731
            elif scope.model_function and scope.model_function.name == task.name and self._suite.reference:
                values_for = traced(scope.model_function, self._suite.reference)
            else:
                continue
            if task is suspect.task and (astray := first_astray(bench, scope, failing, values_for)):
                # The slip may as well be in a function of the student's own that those statements call.
                called = read_names(*astray.statements)
                helpers = (each.owner for each in scopes if each is not scope)
                blamed = [
                    *(each for each in helpers if getattr(each, "name", "") in called),
                    *astray.statements,
                ]
                nodes = sorted({suspect.number_of(node) for node in blamed})
                kind = "block" if any(hasattr(node, "body") for node in blamed) else "astray"
                key = _key("astray", astray.value)
                return Finding(kind=kind, key=key, relation="among" if nodes[1:] else "one", nodes=nodes), ""
        return None

    @contextmanager
    def _bench(
        self, suspect: Suspect, edited: Task, stand_ins: list[str], failed: set[str], budget: Budget
    ) -> Iterator[Bench]:
        """An edit to a helper must also pass the helper's own checks, and break no task that shares its code."""
        task, others = suspect.task, (each for each in self._topic.tasks if each is not edited)
        beyond = {name for each in others for name in each.answer_names} - edited.answer_names
        draft = Draft(suspect, self._model(task.name, edited.name), edited.answer_names, beyond)
        names = dict.fromkeys([task.name] if self._topic.is_notebook else [task.name, edited.name])
        trials = [trial for name in names for trial in self._suite.scored[name]]
        sharers = list(self._sharers(draft, edited, failed))
        kept = [trial for each in sharers for trial in self._suite.scored[each.task.name]]

        def confirming() -> list[Trial]:
            return [*kept, *(each for name in names for each in self._fresh(name))]

        with self._session(suspect, stand_ins, sharers) as session:
            yield Bench(session, draft, trials, confirming, budget)

    def _sharers(self, draft: Draft, edited: Task, failed: set[str]) -> Iterator[Suspect]:
        """A script's functions that passed, and use some of the code which may be edited, but not the task itself."""
        own_names = edited.answer_names | draft.suspect.task.answer_names
        for other in () if self._topic.is_notebook else self._topic.checked_tasks:
            if other.kind != "function" or other.name in failed:
                continue
            theirs = Suspect(draft.suspect.program, other, self._asked[other.name], ())
            used = theirs.statements.values()
            shares_code = any(each.is_definition and each.node in draft.tree.body for each in used)
            if shares_code and all(own_names.isdisjoint(each.binds) for each in used):
                yield theirs

    @contextmanager
    def _session(self, suspect: Suspect, stand_ins: list[str], sharers: list[Suspect]) -> Iterator[Session]:
        """Nothing that its child says is shown to anyone."""
        program, suite = suspect.alone(*sharers), self._suite
        with ExitStack() as stack:
            reference = stack.enter_context(Session(self._launcher, self._reference.copy(), self._limits))
            answers, helpers = ReferenceHelpers(reference, self._topic, self._limits), None
            if isinstance(suite, NotebookSuite):
                reference.go_to(self._reference.spans[suspect.task.name].end)
                for name in stand_ins:
                    program.lend(program.spans[name].end, suite.lendable[name])
            else:
                helpers = answers.stand_ins(stand_ins)
            yield stack.enter_context(Session(self._launcher, program, self._limits, helpers, answers.answer))

    def _suspect(self, part: PartResult, program: Program) -> Suspect:
        task = self._task(part.name)
        return Suspect(program, task, self._asked[task.name], self._followed(part))

    def _model_of(self, task: str, edited: str) -> Suspect:
        return Suspect(self._reference, self._task(task), self._asked[task] | self._asked[edited], ())

    @cached_property
    def _asked(self) -> dict[str, set[str]]:
        """The names that each task's checks ask for."""
        return {
            task.name: task.answer_names
            | {
                target
                for trial in self._suite.scored[task.name]
                for call in trial.baseline.calls
                if isinstance(target := call.request.target, str)
            }
            for task in self._topic.tasks
        }

    def _followed(self, part: PartResult) -> list[str]:
        return [
            task.name for task in self._topic.tasks if self._topic.part(task).title in part.follow_through
        ]

    def _lendable(self, helper: Task, suspect: Suspect) -> set[str]:
        """The names for which the reference can stand in."""
        if not isinstance(self._suite, NotebookSuite):
            return {helper.name} if helper.kind != "class" else set()
        span = suspect.program.spans.get(helper.name)
        return set(self._suite.lendable.get(helper.name, ())) if span and span.end < suspect.end else set()

    def _fresh_trials(self, task: str) -> list[Trial]:
        """Other draws; or, where the checks draw nothing, inputs that are varied from theirs."""
        suite = self._suite
        drawn = [trial for trial in suite.scored[task] if trial.has_drawn]
        draws = [draw for trial in drawn for draw in suite.open_draws(trial)[: 1 if drawn[2:] else None]]
        # A notebook's reference would have to run again for each.
        for number in range(1, 0 if self._topic.is_notebook or not drawn else 2 + FULL_DRAWS // len(drawn)):
            draws += [
                dataclasses.replace(trial, seed=trial.seed + number, memory=MemoryBudget(0))
                for trial in drawn
            ]
        trials = draws if drawn else varied_trials(suite, self._task(task), MOST_VARIED)
        return [trial for trial in trials if not trial.fault]

    def _reference_variables(self, name: str) -> Values:
        task, model, values = self._task(name), self._model(name, name), {}
        with Session(self._launcher, model.alone(), self._limits) as session:
            session.go_to(model.end)
            for variable in sorted(model.data):
                with suppress(SolutionError, Stopped):
                    session.begin(Allowance(MOST_CPU_SECONDS, _VALUE_BYTES))
                    value = getattr(Solution(Conversation(self._topic, name, session)), variable)
                    if not (isinstance(value, Handle) or callable(value)):
                        values[ANSWER if task.answer_names == {variable} else variable] = value
        return values

    def _task(self, name: str) -> Task:
        task = self._topic.task(name)
        assert task
        return task


def needs_a_search(part: PartResult) -> bool:
    """Whether it has failed, and nothing says why."""
    is_explained = part.mistake or (part.example and part.example.gives_cause)
    return part.status in ("failed", "partial") and not is_explained


def _is_only_written_down(suspect: Suspect) -> bool:
    """Of `answer = 3`, the sort of slip could only give the answer away."""
    return not any(each.reads or each.is_definition for each in suspect.statements.values())


def _finding(mend: Mend, suspect: Suspect) -> Finding:
    first, *others = sorted(mend.edits, key=lambda edit: min(map(line_of, edit.blames)))  # As they are shown.
    blamed = {line_of(node): node for edit in mend.edits for node in edit.blames}
    return Finding(
        kind=first.kind,
        key=_key(*sorted(_gist(edit) for edit in (mend.edits if mend.needs_all else mend.edits[:1]))),
        relation="all" if mend.needs_all else "either" if mend.edits[1:] else "one",
        nodes=[suspect.number_of(blamed[line]) for line in sorted(blamed)],
        other_kinds=[edit.kind for edit in others],
    )


def _gist(edit: Edit) -> str:
    """Equal for edits that make the same change to different students' code."""
    words: Counter[str] = Counter()
    for slot, new in edit.changes:
        words.update(words_in(new))
        words.subtract(words_in(slot.get()))
    return f"{edit.kind} {sorted(word for word in words.items() if word[1])}"


def _key(*facts: str) -> str:
    return blake2b(ascii(facts).encode(), digest_size=6).hexdigest()
