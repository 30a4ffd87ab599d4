"""Makes a notebook into a program that stops at each question's place."""

from collections.abc import Collection
from dataclasses import replace

from msgspec.structs import replace as changed

from grader.course.topic import Task, Topic
from grader.sandbox.parent.program import Program, prepare
from grader.submission.picking import Candidate, Work
from grader.submission.places import Handout, Notebook, Span


def read_handout(topic: Topic, text: str) -> Handout:
    (candidate,) = Work({f"{topic.id}.ipynb": text.encode()}).candidates
    return Handout(topic, Notebook.of(candidate.source, candidate.statements, topic))


def prepare_notebook(
    work: Work,
    candidate: Candidate,
    topic: Topic,
    handout: Handout,
    libraries: Collection[str],
    data: Collection[str],
) -> Program:
    notebook = Notebook.of(candidate.source, candidate.statements, topic)
    program = prepare(work, replace(candidate, statements=notebook.statements), topic, libraries, data)
    program.spans = handout.spans(notebook)
    cells, steps = notebook.cell_numbers, program.steps
    places = {place for span in program.spans.values() for place in span}
    # A script has no cells, but its places part it as cells would.
    breaks = {0, len(steps), *places, *(at for at in range(1, len(steps)) if cells[at] != cells[at - 1])}
    for at, step in enumerate(steps):
        steps[at] = changed(
            step, follows_place=at in places, starts_cell=at in breaks, ends_cell=at + 1 in breaks
        )
    for task in topic.tasks:
        if span := program.spans.get(task.name):
            program.attempted |= {task.name} if handout.is_attempted(task, notebook, span) else set()
            _leave_out_spare_prompts(program, span)
            if task.seed is not None and span.end > span.start:
                first = _first_needed(task, notebook, span)
                steps[first] = changed(steps[first], seed=task.seed)
    return program


def _leave_out_spare_prompts(program: Program, span: Span) -> None:
    """A prompt such as `total = ...` that was left below the answer would wipe it out."""
    answered: set[str] = set()
    for index in range(*span):
        statement = program.statements[index]
        if not statement.is_stub:
            answered |= statement.binds
        elif statement.binds <= answered:
            program.steps[index] = changed(program.steps[index], code=b"", replaces=[], is_quick=True)


def _first_needed(task: Task, notebook: Notebook, span: Span) -> int:
    """Where the seed is set: at the first cell that the answer rests on, so that trials above it change nothing."""
    first, needed = None, task.answer_names
    modules = {name for each in notebook.statements if each.is_import for name in each.binds}
    for index in reversed(range(*span)):
        statement = notebook.statements[index]
        changes = statement.binds | statement.alters | statement.looks_into
        if not (statement.is_stub or statement.is_import or needed.isdisjoint(changes)):
            first, needed = index, ((needed - statement.binds) | statement.reads) - modules
    if first is None:
        return span.start
    return max(span.start, notebook.start_of(notebook.cell_numbers[first]))
