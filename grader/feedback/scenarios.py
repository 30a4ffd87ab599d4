"""The calls that lead to one answer, lifted out of a check so that they can be made again with other arguments."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from grader.feedback.preconditions import Inputs
from grader.judge.conversation import Call, Conversation, Opaque
from grader.sandbox.protocol.arguments import Unpacker

PRINTED = "<printed>"
VARIED = "<varied>"  # Stands for the name of the check, where a scenario is played with other arguments.
MOST_SENT_BYTES = 100_000


class _Result(NamedTuple):
    """Among the arguments, the object that an earlier step gave."""

    step: int


class _NotRepeatable(Exception):
    pass


@dataclass(frozen=True)
class Step:
    number: int  # Its position in the check.
    on: str | int  # A global name, or the number of the step that gave the object.
    label: str  # The same for the same function or method in any check.
    attribute: str | None
    is_call: bool
    fixed: tuple[Any, ...]  # Arguments that come first and are no data.
    arguments: dict[int | str, Any]  # By position or keyword.

    @property
    def needs(self) -> set[int]:
        used = (each.step for each in (*self.fixed, *self.arguments.values()) if isinstance(each, _Result))
        return {*used, *([self.on] if isinstance(self.on, int) else [])}


@dataclass(frozen=True)
class Scenario:
    steps: tuple[Step, ...]

    @property
    def label(self) -> str:
        return self.steps[-1].label

    @property
    def inputs(self) -> Inputs:
        return [((step.label, name), value) for step in self.steps for name, value in step.arguments.items()]

    def given(self, inputs: Inputs) -> "Scenario":
        values = (value for _, value in inputs)
        return Scenario(
            tuple(
                replace(step, arguments={name: next(values) for name in step.arguments})
                for step in self.steps
            )
        )

    def play(self, conversation: Conversation) -> Any:
        """The last answer."""
        results: dict[int, Any] = {}

        def resolved(value: Any) -> Any:
            return results[value.step] if isinstance(value, _Result) else value

        for step in self.steps:
            args = (*step.fixed, *(value for name, value in step.arguments.items() if isinstance(name, int)))
            kwargs = {
                name: resolved(value) for name, value in step.arguments.items() if isinstance(name, str)
            }
            results[step.number] = conversation.ask(
                "call" if step.is_call else "read",
                step.on if isinstance(step.on, str) else results[step.on]._number,
                step.attribute,
                (tuple(map(resolved, args)), kwargs) if step.is_call else None,
                lazy=False if step is self.steps[-1] else None,
            )
        return results[self.steps[-1].number]


def scenarios_in(calls: list[Call]) -> dict[int, Scenario]:
    """For each call that gave data or raised, by its position. They end where chance or a service comes in."""
    steps: list[Step] = []
    makers: list[int] = []  # The step that gave each handle.
    found = {}
    for number, call in enumerate(calls):
        try:
            steps.append(step := _step(number, call, steps, makers))
        except (_NotRepeatable, IndexError):
            break
        if isinstance(call.value(), Opaque):
            makers.append(number)
        elif (scenario := _leading_to(step, steps)).inputs:
            found[number] = scenario
    return found


def _step(number: int, call: Call, steps: list[Step], makers: list[int]) -> Step:
    def resolve(kind: str, at: int) -> Any:
        if kind == "seed":
            raise _NotRepeatable
        return _Result(makers[at]) if kind == "handle" else call.callbacks[at]

    request = call.request
    is_service = str(request.target).startswith("<")
    if request.times or len(call.sent) > MOST_SENT_BYTES or (is_service and request.target != PRINTED):
        raise _NotRepeatable
    args, kwargs = Unpacker(request.arguments, resolve).load() if request.arguments else ((), {})
    on = request.target if isinstance(request.target, str) else makers[request.target]
    fixed, args = args[:is_service], args[is_service:]
    named = fixed[0] if fixed else on if isinstance(on, str) else _Result(on)
    label = named if isinstance(named, str) else steps[named.step].label
    is_call = request.action == "call"
    label += f".{request.attribute}" * bool(request.attribute) + "()" * is_call + " prints" * is_service
    return Step(number, on, label, request.attribute, is_call, fixed, dict(enumerate(args)) | kwargs)


def _leading_to(last: Step, steps: list[Step]) -> Scenario:
    """The steps that it needs, and all that was done in between to the objects that those made."""

    def needed(step: Step) -> set[int]:
        return {step.number}.union(*(needed(steps[at]) for at in step.needs))

    kept = needed(last)
    objects = {at for at in kept if steps[at].is_call and at != last.number}
    for step in steps if objects else ():
        if step.is_call and not objects.isdisjoint(needed(step)):
            kept |= needed(step)
    return Scenario(tuple(steps[at] for at in sorted(kept)))
