"""Tells a student what happened while their file was loaded."""

from grader.files import printable
from grader.records import Note
from grader.sandbox.parent.program import Program
from grader.sandbox.parent.session import Observed
from grader.sandbox.protocol.messages import IN_A_MODULE

MAX_NOTES = 12
# Code can choose its paths by the scored inputs, so that each note could tell a little about them.
MAX_PATH_NOTES = 3
CHAINED = (
    "This line changes a copy, so the frame stays as it was. Assign in one step: "
    "df.loc[rows, column] = value, or df[column] = df[column].fillna(0)."
)


def load_notes(program: Program, observed: Observed) -> list[Note]:
    place = program.source.place
    notes = [
        Note(
            "repair",
            f"Left out this statement. {stop.text}",
            place(stop.top_line or program.steps[step].line),
        )
        for step, stop in program.stops[:MAX_NOTES]
    ]
    for name, line in sorted(observed.wrong_paths.items())[:MAX_PATH_NOTES]:
        text = f'This path does not exist where your work is graded, so {name} was opened. Write "{name}".'
        notes.append(Note("repair", text, place(line)))

    if where := place(observed.chained_line):
        notes.append(Note("advice", CHAINED, where))

    # After one failure, the undefined names that follow are the same accident.
    failures = observed.showable_failures
    causes = [pair for at, pair in enumerate(failures) if at == 0 or pair[1].builtin != "NameError"][
        :MAX_NOTES
    ]
    for number, (step, failure) in enumerate(causes, 1):
        cause = printable(f"{failure.kind}: {failure.text}".removesuffix(": "), 200)
        more = len(failures) - len(causes) if number == len(causes) else 0
        where = None if step == IN_A_MODULE else place(program.steps[step].line)
        what = "this statement" if where else "a statement of an imported file"
        text = f"Went on past {what}, which failed ({cause}){f', and past {more} more' if more else ''}."
        notes.append(Note("repair", text, where))
    return notes


def why_undefined(program: Program, observed: Observed) -> dict[str, tuple[str, int]]:
    """For each name whose statement could not be run to its end, the reason and the line."""
    steps = program.steps
    causes = [(step, each.error, each.line) for step, each in enumerate(program.statements) if each.error]
    causes += [(step, stop.text, stop.top_line or steps[step].line) for step, stop in program.stops]
    causes += [
        (step, f"{failure.kind}: {failure.text}", failure.line or steps[step].line)
        for step, failure in observed.showable_failures
        if step != IN_A_MODULE
    ]
    found: dict[str, tuple[str, int]] = {}
    for step, reason, line in sorted(causes):
        for name in program.statements[step].binds:
            # That a name is undefined is no news once an earlier statement has failed to define it.
            if not (name in found and reason.startswith(f"NameError: name '{name}'")):
                found[name] = (reason, line)
    return found
