"""Proves a notebook topic's checks, by grading notebooks whose right grade is known."""

import ast
import json
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

import numpy as np
from msgspec import structs

from grader.authoring import disturbing
from grader.authoring.findings import Finding
from grader.authoring.mutation import Mutant, mutants
from grader.authoring.proof import faulty_rules, why_unnamed
from grader.authoring.stability import LEAST_EXPONENT, advised_tolerance, drift
from grader.course.checks_file import ChecksFile
from grader.course.config import Limits
from grader.course.folder import Course
from grader.course.master import Cell
from grader.course.notebook_handout import private_files
from grader.course.notebook_stubs import written_out
from grader.course.notebook_topic import declared_seed
from grader.course.secret import Secret
from grader.course.stubs import solution_notebook, stub_notebook
from grader.course.topic import Task
from grader.engine.notebook_grading import NotebookGrader
from grader.feedback.diagnosis import diagnose
from grader.feedback.explaining import task_result
from grader.judge.collection import Case
from grader.judge.compare import Tolerance, difference, numbers_of
from grader.judge.notebook_suite import NotebookSuite
from grader.judge.outcome import Outcome
from grader.judge.scoring import replacing
from grader.judge.suite import TrialOutcomes
from grader.judge.trial import Trial
from grader.records import format_points
from grader.sandbox.parent.incidents import Incident
from grader.sandbox.parent.launcher import Launcher
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Session
from grader.sandbox.parent.supervision import Allowance, Stopped
from grader.submission.picking import Work
from grader.submission.source import read_source
from grader.submission.statements import examine

_DISTURBING = "_disturbing"  # The name under which a child imports that module.
_NOWHERE = "Put it beside the notebook, and add it to `files` in # ASSIGNMENT CONFIG."
_INSTALL = "Install it beside the grader."
_STORE = "Run: grader verify --store-downloads"
_SHORT_DIGITS = 10  # A number with no more was typed or rounded, so every right method gives it exactly.


class _Found(NamedTuple):
    subject: str
    detail: str
    kind: Literal["problem", "advice"] = "problem"


class NotebookProof:
    def __init__(self, course: Course, topic_id: str, cases: list[Case], launcher: Launcher) -> None:
        self._course, self._launcher = course, launcher
        self._topic, self._master = course.topic(topic_id), course.master(topic_id)
        self._tasks = self._topic.checked_tasks
        self._cases = [case for case in cases if self._topic.task(case.task) in self._tasks]
        self._solution = solution_notebook(course, topic_id)
        self._suite = self._new_suite(0)

    def findings(self, seeds: int) -> Iterator[Finding]:
        """Each once, though many seeds may show it."""
        seen: set[str] = set()
        for number, (subject, detail, kind) in self._found(seeds):
            if subject not in seen:
                seen.add(subject)
                yield Finding(kind, f"{subject}{f' (seed {number})' if number else ''}. {detail}".strip())

    def mutants(self) -> Iterator[tuple[Mutant, bool]]:
        """Each small change to a solution, with its cell's number as the line, and whether checks notice it."""
        for task in self._tasks if self._topic.has_solution else ():
            for cell in self._master.cells:
                for mutant in (
                    mutants(cell.solution or "") if cell.question == task.name and _is_python(cell) else ()
                ):
                    if mutant.line in cell.secret:
                        text = self._variant({cell.id: mutant.source})
                        by_trial = self._put(self._suite.program_of(text), [task])[task.name]
                        yield mutant._replace(line=cell.number), not _passes(by_trial)

    def _found(self, seeds: int) -> Iterator[tuple[int, _Found]]:
        suite = self._suite
        if not self._topic.has_solution:
            # Cells fail for want of the answers. A file or a download that is missing would fail everyone.
            yield from ((0, each) for each in chain(self._failing_cells(), self._without_a_solution()))
            return
        # A missing file fails every check after it, so those are not worth naming.
        found = list(self._failing_cells())
        if not any(each.kind == "problem" for each in found):
            found += self._unsteady_or_faulty()
        if any(each.kind == "problem" for each in found):
            yield from ((0, each) for each in found)
            return
        rules = (_Found(*each) for each in faulty_rules(self._topic))
        others = (
            self._prompts(),
            rules,
            self._lucky_draws(),
            self._tight_checks(),
            self._under_one_secret(suite),
        )
        yield from ((0, each) for each in chain(found, *others))
        if any(trial.has_drawn for trial in suite.scored_trials):
            for number in range(1, seeds):
                yield from ((number, each) for each in self._under_one_secret(self._new_suite(number)))

    def _failing_cells(self) -> Iterator[_Found]:
        """Runs the solution to its end, beside only the files that students get."""
        program = self._suite.program_of(self._solution)
        with Session(self._launcher, program, self._limits) as session:
            try:
                session.begin(Allowance(self._limits.cpu_seconds, 0))
            except Stopped as stop:
                yield _Found("The solution does not run", stop.text)
        observed, by_id = session.observed, {cell.id: cell for cell in self._master.cells}
        cells = [by_id.get(saved["id"]) for saved in json.loads(self._solution)["cells"]]
        causes = {step: f"It raises {error.kind}: {error.text[:200]}" for step, error in observed.failures}
        causes |= {step: stop.text for step, stop in program.stops}
        causes |= {step: each.error for step, each in enumerate(program.statements) if each.error}
        lacks = {
            step: lack
            for step, incident in reversed(observed.load_incidents)
            if (lack := self._lack(incident))
        }
        has_failed = lacks_a_download = False
        told: set[tuple[str, str]] = set()
        for step in sorted(step for step in {*causes, *lacks} if step >= 0):
            place = program.source.place(program.steps[step].line)
            cell = cells[place.cell - 1] if place and place.cell else None
            if not (place and cell) or "raises-exception" in cell.tags:
                continue
            if step in lacks:
                what, remedy = lacks[step]
                # A file that is nowhere may be one that the download would have brought.
                if lacks[step] not in told and not (lacks_a_download and remedy == _NOWHERE):
                    # With no solution, the file may be one that a student's answer writes.
                    is_unsure = remedy == _NOWHERE and not self._topic.has_solution
                    yield _Found(f"Cell {cell.number} {what}", remedy, "advice" if is_unsure else "problem")
                told.add(lacks[step])
                lacks_a_download |= remedy in (_STORE, _INSTALL)
            # A name that is missing after a failure is the same accident.
            elif self._topic.has_solution and not (has_failed and "NameError" in causes[step]):
                remedy = "Correct it, or tag the cell raises-exception if it is meant to fail."
                is_graded = cell.is_answer and self._topic.task(cell.question) in self._tasks
                detail = f"{causes[step].rstrip('.')}. {remedy}"
                yield _Found(
                    f"Cell {cell.number} fails at `{place.code}`",
                    detail,
                    "problem" if is_graded else "advice",
                )
            has_failed = True

    def _lack(self, incident: Incident) -> tuple[str, str] | None:
        """What the solution wants that students will not have, and the remedy."""
        private = private_files(self._course, self._topic.id)
        if incident.kind == "missing_file":
            names = [name for name in private if PurePosixPath(name).name == incident.text]
            remedy = f"Add {names[0]} to `files` in # ASSIGNMENT CONFIG." if names else _NOWHERE
            return f"opens {incident.text}, which students do not get", remedy
        if incident.kind == "missing_library":
            for name in (
                name for name in private if name.partition("/")[0].removesuffix(".py") == incident.text
            ):
                return (
                    f"imports {name}, which students do not get",
                    "Add it to `files` in # ASSIGNMENT CONFIG.",
                )
            return f"needs the library {incident.text}, which this machine lacks", _INSTALL
        if incident.kind == "missing_download":
            return (
                f"makes a{incident.text[1:].rstrip('.')}, of which there is no stored copy",
                _STORE,
            )
        return None

    def _unsteady_or_faulty(self) -> Iterator[_Found]:
        """Hands the solution in as a student would, and compares it with the first run."""
        suite, program = self._suite, self._suite.program_of(self._solution)
        trials = {task.name: suite.scored[task.name] for task in self._tasks}
        with Session(self._launcher, program, self._limits) as session:
            for task in self._tasks:
                session.go_to(program.spans[task.name].end)
                again: TrialOutcomes = {trial: trial.put_to(session) for trial in trials[task.name]}
                faulty = [trial for trial in again if trial.fault]
                if name := next(filter(None, (_changed_name(*pair) for pair in again.items())), None):
                    is_harmless = _passes(again) and not faulty
                    yield _Found(
                        f"{task.name} gives another {name} on each run",
                        "It is unseeded, or it reads the clock. Give its generator a seed, as in default_rng(1)"
                        + (", unless its checks allow for every value." if is_harmless else "."),
                        "advice" if is_harmless else "problem",
                    )
                    continue
                yield from (_Found(f"{trial.case.id} is at fault", trial.fault) for trial in faulty)
                for trial, outcome in again.items():
                    if outcome and not outcome.passed and not trial.fault:
                        yield _Found(
                            f"solution.ipynb fails {trial.case.id}", f"{outcome.problem} {outcome.check_line}"
                        )

    def _lucky_draws(self) -> Iterator[_Found]:
        """A seed that only the grader sets makes a random answer look fixed."""
        program = self._suite.program_of(self._solution)
        undeclared = {
            task.seed
            for task, question in zip(self._topic.tasks, self._master.questions, strict=True)
            if declared_seed(self._master, question) is None
        } - {None}
        program.steps = [
            structs.replace(step, seed=step.seed ^ 1) if step.seed in undeclared and step.seed else step
            for step in program.steps
        ]
        failed: set[str] = set()
        for name, by_trial in self._put(program, self._tasks).items() if undeclared else ():
            if not _passes(by_trial):
                if failed.isdisjoint(self._topic.helpers_of(name)):
                    yield _Found(
                        f"{name} is unseeded, and fails its checks on other random numbers",
                        "A student who draws in another order would lose points. Check a range that holds for any "
                        "draws, or give the question a `seed` and tell students exactly how to draw.",
                    )
                failed.add(name)

    def _tight_checks(self) -> Iterator[_Found]:
        module = {f"{_DISTURBING}.py": Path(disturbing.__file__).read_bytes()}
        for salt in range(2):
            work = Work({f"{self._topic.id}.ipynb": self._disturbed(salt).encode(), **module})
            notebook = next(each for each in work.candidates if each.path.suffix == ".ipynb")
            for name, by_trial in self._put(self._suite.program(work, notebook), self._tasks).items():
                for trial, outcome in by_trial.items():
                    moved = outcome and drift(trial, outcome)
                    if moved and moved[0] > LEAST_EXPONENT:
                        options = advised_tolerance(*moved)
                        yield _Found(
                            f"{trial.case.check} is tighter than the reference is stable",
                            f"With other rounding errors, or its optimiser taken further, {name} moves by up to "
                            f"1e{moved[0]} and fails. Compare with close_to(..., {options}).",
                        )
                    elif moved and _has_long_numbers(trial.baseline):
                        yield _Found(
                            f"{trial.case.check} asks for every last bit of a computed number",
                            "Another right method rounds otherwise. Compare with close_to(...).",
                        )

    def _prompts(self) -> Iterator[_Found]:
        """A question that is left alone earns nothing, but one keystroke has its checks run."""
        suite, stub = self._suite, self._suite.program_of(stub_notebook(self._course, self._topic.id))
        on_stub = self._put(stub, self._tasks)
        for task in self._tasks:
            by_trial = on_stub[task.name]
            cells = [cell for cell in self._master.cells if cell.question == task.name]
            blanks = {name for cell in cells for name in _blank_names(cell)}
            read = {call.request.target for trial in by_trial for call in trial.baseline.calls}
            if (
                task.has_prompt
                and self._topic.has_solution
                and blanks.isdisjoint(read)
                and not _passes(by_trial)
            ):
                # Its checks may be failing only for want of earlier answers.
                text = self._variant({cell.id: cell.prompt for cell in cells})
                by_trial = self._put(suite.program_of(text), [task])[task.name]
            points = task_result(suite, task, by_trial).score
            if points and (points == task.points or task.name in stub.attempted):
                remedy = "Add a check that only real work passes."
                if not task.has_prompt:
                    remedy = "It marks no solution: add # SOLUTION to the lines that students must write."
                passing = "Every check" if points == task.points else "A check"
                yield _Found(f"{passing} of {task.name} passes on its prompt", remedy)
            elif points:
                free = ", ".join(
                    dict.fromkeys(
                        t.case.check
                        for t, outcome in by_trial.items()
                        if outcome and outcome.credit and t.case.weight
                    )
                )
                yield _Found(
                    f"Any try at {task.name} earns {format_points(points)} of {format_points(task.points)} points",
                    f"Its prompt passes {free}. Tighten that, or give it @pytest.mark.weight(0).",
                    "advice",
                )

    def _without_a_solution(self) -> Iterator[_Found]:
        yield from (each._replace(kind="advice") for each in self._prompts())
        for case in self._cases:
            if case.check.rpartition(".")[2] in self._users_of_reference:
                yield _Found(
                    f"{case.check} uses `reference`, and there is no solution",
                    "Compare with a value instead.",
                )

    @cached_property
    def _users_of_reference(self) -> set[str]:
        checks = ChecksFile(self._course.checks_path(self._topic.id)).checks
        return {
            check.node.name
            for check in checks
            if any(each.arg == "reference" for each in check.node.args.args)
        }

    def _under_one_secret(self, suite: NotebookSuite) -> Iterator[_Found]:
        grader = NotebookGrader(suite, self._launcher, follow_through=True)
        scored = suite.scored_trials
        faults = [_Found(f"{trial.case.id} is at fault", trial.fault) for trial in scored if trial.fault]
        yield from faults or chain(self._alternatives(grader), self._mistakes(suite))

    def _alternatives(self, grader: NotebookGrader) -> Iterator[_Found]:
        """Each is a filled handout. Follow-through stands in for the questions that it leaves out."""
        for path in sorted(self._master.path.parent.glob("alternative*.ipynb")):
            work = Work({path.name: path.read_bytes()})
            if not work.candidates:
                yield _Found(" ".join(work.unreadable).rstrip("."), "Save it again from Jupyter.")
                continue
            graded = grader.grade(work, work.candidates[0]).tasks
            tried = [result for result in graded if result.status not in ("not_attempted", "unmarked")]
            if not tried:
                yield _Found(f"{path.name} answers no question", "Fill in a copy of the handout.")
            for check in (check for result in tried for check in result.checks if check.status != "passed"):
                yield _Found(
                    f"{path.name} fails {check.name}",
                    check.evidence.explanation if check.evidence else check.problem,
                )

    def _mistakes(self, suite: NotebookSuite) -> Iterator[_Found]:
        for mistake in suite.mistakes:
            task = self._topic.task(mistake.task)
            assert task
            replaced, scored = replacing(task, mistake.function), suite.scored[task.name]
            by_trial: TrialOutcomes = {trial: trial.put_to_local(mistake, replaced) for trial in scored}
            subject = f"The mistake {mistake.name} of {task.name}"
            if _passes({trial: outcome for trial, outcome in by_trial.items() if trial.case.weight}):
                yield _Found(
                    f"{subject} loses no points",
                    "Add a check that it fails, or return a name that one reads.",
                )
                continue
            shown = (each for trial in scored for each in suite.showable_draws(trial))
            by_trial |= {trial: trial.put_to_local(mistake, replaced) for trial in shown}
            if (named := diagnose(suite, task, by_trial)) != mistake:
                cause = f"It is taken for {named.name}" if named else why_unnamed(by_trial)
                yield _Found(f"{subject} is not diagnosed as itself", f"{cause}.")

    @cached_property
    def _limits(self) -> Limits:
        return self._suite.run_reference()

    def _new_suite(self, number: int) -> NotebookSuite:
        assignment, secret = self._course.assignment_of(self._topic.id), Secret(str(number).encode())
        return NotebookSuite(self._course, assignment, self._topic.id, self._cases, secret, self._launcher)

    def _put(self, program: Program, tasks: Collection[Task]) -> dict[str, TrialOutcomes]:
        """Runs the checks of some questions, whether or not the notebook attempts them."""
        found = {}
        with Session(self._launcher, program, self._limits) as session:
            for task in tasks:
                session.go_to(program.spans[task.name].end)
                found[task.name] = self._suite.run(task, session)
        return found

    def _variant(self, sources: dict[str, str | None], first: str = "") -> str:
        """The solution with other sources for some cells, by their ids, and perhaps a cell above all."""
        cells = [replace(cell, solution=sources.get(cell.id, cell.solution)) for cell in self._master.cells]
        cells += [Cell(0, "first", "code", None, first)] if first else []
        return written_out(replace(self._master, cells=cells), self._topic.id, solved=True)

    def _disturbed(self, salt: int) -> str:
        """The solution, with each value nudged that a cell assigns or a function returns."""
        sources: dict[str, str | None] = {}
        for cell in filter(_is_python, self._master.cells):
            tree = ast.parse(cell.solution or "")
            for node in (*tree.body, *(part for part in ast.walk(tree) if isinstance(part, ast.Return))):
                if isinstance(node, ast.Assign | ast.AnnAssign | ast.Return) and node.value:
                    node.value = ast.Call(
                        ast.Name(f"{_DISTURBING}.nudged"), [node.value, ast.Constant(salt)], []
                    )
            sources[cell.id] = ast.unparse(tree)
        further = f"\n{_DISTURBING}.take_optimisers_further(globals())"
        return self._variant(sources, f"import {_DISTURBING}{further * salt}")


def _passes(by_trial: TrialOutcomes) -> bool:
    return all(outcome and outcome.passed for outcome in by_trial.values())


def _blank_names(cell: Cell) -> set[str]:
    """Those that its prompt leaves without a value, whatever came before."""
    if cell.type != "code":
        return set()
    statements = examine(read_source("prompt.py", f"pass\n{cell.prompt or ''}".encode()))
    return {name for statement in statements if statement.is_stub for name in statement.binds}


def _is_python(cell: Cell) -> bool:
    """Without any magic, so that it can be rewritten."""
    try:
        return cell.type == "code" and bool(ast.parse(cell.solution or "").body)
    except SyntaxError:
        return False


def _changed_name(trial: Trial, again: Outcome | None) -> str | None:
    """The first name whose value, or whose answer to one call, is not the same in two runs."""
    for first, second in zip(trial.baseline.calls, again.calls if again else (), strict=False):
        if first.sent != second.sent:
            break
        if first.received != second.received and difference(second.value(), first.value(), Tolerance()):
            return first.request.target if isinstance(first.request.target, str) else "answer"
    return None


def _has_long_numbers(outcome: Outcome) -> bool:
    for call in outcome.calls:
        numbers = numbers_of(call.value())
        sample = () if numbers is None else numbers.real[np.isfinite(numbers)][:1000]
        if any(float(f"{number:.{_SHORT_DIGITS}g}") != number for number in sample):
            return True
    return False
