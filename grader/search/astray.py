"""Finds the first value that goes astray, where no small edit mends the code.

A value that the reference lacks may just be another way to the answer. So a statement is blamed only if the code
passes every check once one of the reference's values takes the place of what that statement works out.
"""

import ast
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple

from grader.judge.compare import Tolerance, difference
from grader.judge.conversation import Call, answer_with, call_back_arguments
from grader.judge.cpu_limit import cpu_limit
from grader.judge.follow_through import data_only
from grader.judge.trial import Trial
from grader.sandbox.parent.supervision import Stopped
from grader.sandbox.protocol.messages import PROBE, Answer, CallBack
from grader.search.bench import RUN_SECONDS, Bench
from grader.search.data_flow import only_convert
from grader.search.scope import Scope
from grader.search.trees import Edit, Function, Slot, name, read_names, root_of, set_names, statement, walk

MOST_LINES_BLAMED = 3
MOST_WATCHED_TRIALS = 3
ANSWER = "<answer>"

Stage = tuple[ast.stmt, str]  # A statement, and a variable that it sets.
Values = dict[str, Any]  # What the reference works out on its way, with its result under ANSWER.


class Astray(NamedTuple):
    statements: list[ast.stmt]  # The slip is in one of these.
    value: str  # Which of the reference's mends the code.


def first_astray(
    bench: Bench, scope: Scope, failing: list[Trial], values_for: Callable[[bytes], Values]
) -> Astray | None:
    """`values_for` gives the reference's values for a request, or for top-level code."""
    body, values_for = scope.editable, cache(values_for)
    stages = [(node, each) for node in body for each in _results(node, node is body[-1])]
    if len({node for node, _ in stages}) < 2:
        return None
    seen = _watch(bench, scope, stages, failing[:MOST_WATCHED_TRIALS], values_for)
    doubts: dict[str, list[ast.stmt]] = {}  # For each variable, the statements that may have made it wrong.
    before: tuple[Stage, list[str]] | None = (
        None  # The last stage, if it is in doubt, and what might replace it.
    )
    for number, stage in enumerate(stages):
        node, variable = stage
        runs = [(own[number], theirs) for own, theirs in seen if number in own]
        is_known = bool(runs) and all(
            any(_is_same(own, each) for each in theirs.values()) for own, theirs in runs
        )
        inputs = {*read_names(node), *([] if isinstance(node, ast.Assign) else [variable])}
        blamed = {node, *(each for source in inputs for each in doubts.get(source, []))}
        # A loop that starts from the right result may keep it, however wrong the loop is.
        is_a_start = any(
            later == variable and hasattr(block, "body") for block, later in stages[number + 1 :]
        )
        model = seen[0][1] if seen and not is_a_start else {}
        answers = [key for key in model if _is_the_answer(model[key], model.get(ANSWER))]
        keys = [
            key
            for key in ([ANSWER] * (ANSWER in model) if variable == ANSWER else model)
            if not (key in answers and is_known and node is not body[-1])
            if not (runs and all(_is_same(own, theirs.get(key)) for own, theirs in runs))
        ]
        tries = [{stage: key} for key in keys]
        alike = [key for key in keys if runs and not is_known and _form(model[key]) == _form(runs[0][0])]
        if before and before[0][1] not in inputs - {
            variable
        }:  # One slip is often made twice, as in two limits.
            tries += [{before[0]: one, stage: other} for one in before[1] for other in alike if one != other]
        for swaps in tries:
            if _mends(bench, scope, swaps, failing, values_for):
                blamed.update(each for _, name in swaps if name != variable for each in doubts[name])
                # The answer itself would also make up for a way out that was wrongly not taken.
                if swaps[stage] in answers:
                    blamed.update(filter(_may_leave, body[: body.index(node)]))
                    # Or for later steps that are wrong, or for one that was left out after a loop.
                    readers = [each for each in body[body.index(node) + 1 :] if variable in read_names(each)]
                    blamed.update(readers if hasattr(node, "body") or not only_convert(readers) else ())
                is_narrow = len(blamed) <= MOST_LINES_BLAMED + len(swaps) - 1 and len(blamed) < len(body)
                return Astray([each for each in body if each in blamed], swaps[stage]) if is_narrow else None
        is_fixed = isinstance(node, ast.Assign) and not set(read_names(node)) & set(scope.names)
        doubts[variable] = [] if (is_known and not is_fixed) or _is_empty(node, body) else list(blamed)
        before = (stage, alike) if alike and doubts[variable] else None
    return None


def traced(function: Function, namespace: dict[str, Any]) -> Callable[[bytes], Values]:
    """Runs a function of the reference on a check's own arguments, and keeps the values that it goes through."""
    function = deepcopy(function)
    function.decorator_list = []
    scope = Scope(function, [*function.body], [], set(), [], None, [])
    for number, site in enumerate(scope.values):
        if site.slot.parent is not function.args and isinstance(
            site.node, ast.Call | ast.BinOp | ast.Subscript | ast.Compare | ast.UnaryOp
        ):
            site.slot.set(_probe(ast.Constant(str(number)), site.node))
    function.body = [
        each
        for at, node in enumerate(function.body)
        for each in (node, *(_noted(f"{at} {each}", each) for each in _results(node, False)))
    ]
    code = compile(ast.fix_missing_locations(ast.Module([function], [])), "<reference>", "exec")

    def values_for(request: bytes) -> Values:
        values: Values = {}
        repeated: set[str] = set()

        def note(key: str, value: Any) -> Any:
            if key in values:
                repeated.add(key)
            elif not callable(value):
                with suppress(Exception):
                    values[key] = deepcopy(value)
            return value

        scratch = {**namespace, PROBE: note}
        with suppress(Exception, Stopped), cpu_limit(RUN_SECONDS):
            exec(code, scratch)
            args, kwargs = (call := Call(request, b"")).arguments()
            if call.request.target == function.name and call.request.times is None:
                values |= {
                    f"argument {at}": deepcopy(each) for at, each in enumerate((*args, *kwargs.values()))
                }
                values[ANSWER] = scratch[function.name](*args, **kwargs)
        return {key: value for key, value in values.items() if key not in repeated and ANSWER in values}

    return values_for


def _watch(
    bench: Bench,
    scope: Scope,
    stages: list[Stage],
    trials: list[Trial],
    values_for: Callable[[bytes], Values],
) -> list[tuple[dict[int, Any], Values]]:
    """For each call in some trials, the student's values by stage, and the reference's."""
    seen: dict[bytes, dict[int, Any]] = {}

    def note(call: CallBack) -> Answer:
        def perform() -> None:
            (number, value), _ = call_back_arguments(call)
            seen[bench.request][number] = value

        seen.setdefault(bench.request, {})
        with suppress(Exception):  # A value that is not data stays unknown.
            perform()
        return answer_with(lambda: None, data_only)

    block: list[ast.stmt] = [ast.Expr(_probe())]
    for node in scope.owner.body:
        if isinstance(node, ast.Return) and node.value and node is stages[-1][0]:
            block.append(ast.Expr(_probe(ast.Constant(len(stages) - 1), node.value)))
        else:
            block += [node, *(_noted(at, stage[1]) for at, stage in enumerate(stages) if stage[0] is node)]
    bench.on_probe = note
    with _in_place(scope, block):
        for trial in trials if bench.load() else ():
            bench.put(trial)
    return [(own, values_for(request)) for request, own in seen.items() if values_for(request)]


def _mends(
    bench: Bench,
    scope: Scope,
    swaps: dict[Stage, str],
    failing: list[Trial],
    values_for: Callable[[bytes], Values],
) -> bool:
    """Whether the code passes with some of the reference's values, by their keys, at some stages."""

    def value(call: CallBack) -> Any:
        (key,), _ = call_back_arguments(call)
        return values_for(bench.request)[key if key in swaps.values() else ""]

    block: list[ast.stmt] = []
    for node in scope.owner.body:
        given = {variable: key for (each, variable), key in swaps.items() if each is node}
        is_plain = ANSWER in given or (isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name))
        block += [] if given and is_plain else [node]
        for variable, key in given.items():
            block.append(statement(f"{'return' if variable == ANSWER else f'{variable} ='} {PROBE}({key!r})"))
    bench.on_probe = lambda call: answer_with(lambda: value(call), data_only)
    with _in_place(scope, block):
        return bench.load() and all(map(bench.passes, (failing, bench.trials))) and bench.passes(bench.fresh)


def _in_place(scope: Scope, body: list[ast.stmt]) -> AbstractContextManager[None]:
    return Edit("", 0, [scope.editable[0]], [(Slot(scope.owner, "body"), body)]).applied()


def _form(value: Any) -> object:
    return len(value) if isinstance(value, list | tuple | dict) else getattr(value, "shape", ())


def _is_empty(node: ast.stmt, body: list[ast.stmt]) -> bool:
    """Whether it only makes room for what is to come, as `rows = []` does, and `total = 0` before a sum."""
    match node:
        case ast.Assign([ast.Name(variable)], ast.Constant(0)):
            updates = (each for each in walk(*body) if isinstance(each, ast.AugAssign))
            return any(isinstance(each.op, ast.Add) and set_names(each) == [variable] for each in updates)
        case ast.Assign(value=ast.List([]) | ast.Tuple([]) | ast.Dict([]) | ast.Constant(None)):
            return True
    return False


def _results(node: ast.stmt, is_last: bool) -> list[str]:
    """The variables that a statement sets or changes, apart from those that it counts with."""
    if isinstance(node, ast.Return):
        return [ANSWER] * bool(is_last and node.value)
    found: list[ast.AST] = []
    for part in walk(node) if not isinstance(node, Function) else ():
        match part:
            case ast.Assign(targets):
                found += [each for target in targets for each in getattr(target, "elts", [target])]
            case ast.AugAssign(target) | ast.AnnAssign(target):
                found.append(target)
            case ast.Expr(ast.Call(ast.Attribute(owner))):
                found.append(owner)
    # To put a value in place of a loop's own variable would make up for a later line that wrongly uses it.
    counters = {each for part in walk(node) if isinstance(part, ast.For) for each in set_names(part.target)}
    changed = (root.id for root in map(root_of, found) if isinstance(root, ast.Name))
    return [each for each in dict.fromkeys(changed) if each not in counters]


def _may_leave(node: ast.stmt) -> bool:
    return any(isinstance(part, ast.Return) for part in walk(node)) and not isinstance(node, Function)


def _probe(*arguments: ast.expr) -> ast.expr:
    return ast.Call(name(PROBE), [*arguments], [])


def _noted(key: int | str, variable: str) -> ast.stmt:
    """The variable may be one that a branch or loop has not set."""
    return statement(f"try: {PROBE}({key!r}, {variable})\nexcept Exception: pass")


def _is_the_answer(value: Any, answer: Any) -> bool:
    with suppress(Exception):
        return set(value) == answer if isinstance(answer, set) else _is_same(value, answer)
    return False


def _is_same(own: Any, theirs: Any) -> bool:
    with suppress(Exception):
        return theirs is not None and difference(own, theirs, Tolerance()) is None
    return False
