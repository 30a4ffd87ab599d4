"""Random terms of marking give the grades that a few dictionaries do."""

import random
from datetime import UTC, datetime
from fractions import Fraction

import pytest

from grader.marking.typed import Stale
from tests.marking.helpers import HOW, WHY

STUDENTS = ("ann", "bo", "cy", "di")
TEXTS = ("", "rain", "wind")
WORTH = {WHY: 4, HOW: 2}
START = {WHY: 0, HOW: 2}


class Model:
    def __init__(self, best):
        self.best = best
        self.work = {}  # Each student's attempts: their checked points and their answers.
        self.items = {WHY: {"Names the cause": 3, "Gives an example": 1}}
        self.items[HOW] = {"No units": -1, "Wrong method": Fraction(-3, 2)}
        self.deleted = set()
        self.marks = {}  # By part, text and student: a number from a sheet, or items and an adjustment.

    def points(self, part, text, student):
        mark = self.marks.get((part, text, student), self.marks.get((part, text, None)))
        if not isinstance(mark, tuple):
            return mark
        total = START[part] + mark[1] + sum(self.items[part][each] for each in mark[0] - self.deleted)
        return min(max(total, 0), WORTH[part])

    def totals(self, student, unmarked):
        """Of each attempt that may count, if what is unmarked earns that share of its points."""
        return [
            checked
            + sum(
                WORTH[part] * unmarked if (got := self.points(part, text, student)) is None else got
                for part, text in answers.items()
            )
            for checked, answers in (self.work[student] if self.best else self.work[student][-1:])
        ]


def hand_in(room, model, rng):
    student, checked = rng.choice(STUDENTS), rng.randrange(5)
    answers = {part: rng.choice(TEXTS) for part in WORTH}
    room.hand_in(student, *answers.values(), checked=checked)
    model.work.setdefault(student, []).append((checked, answers))


def pick(room, model, rng):
    """A student, a part, and their answer to it in the attempt that counts."""
    student, part = rng.choice(list(model.work)), rng.choice(list(WORTH))
    room.marking().overview()
    return student, part, model.work[student][room.ledger().standing(student).attempt_number - 1][1][part]


def mark(room, model, rng):
    student, part, text = pick(room, model, rng)
    owner, who = student if rng.random() < 0.2 else None, rng.choice(["mia", "noa"])
    items = {each for each in model.items[part] if rng.random() < 0.5} - model.deleted
    adjustment = Fraction(rng.randint(-2, 2), 2)
    room.mark(part, text, *items, adjustment=adjustment, who=who, student=owner, comment=str(rng.random()))
    if rng.random() < 0.2:
        room.marking(who).undo(part)
        return
    model.marks[part, text, owner] = (items, adjustment)


def edit_rubric(room, model, rng):
    part = rng.choice(list(WORTH))
    editor, text = room.marking().rubric(part), rng.choice(list(model.items[part]))
    item, points = room.items(part)[text], Fraction(rng.randint(-6, 6), 3)
    if text in model.deleted:
        with pytest.raises(Stale):
            editor.edit(item.id, "Other words", points, item.version)
        editor.restore(item.id)
        model.deleted.remove(text)
    elif (choice := rng.random()) < 0.3:
        editor.delete(item.id)
        model.deleted.add(text)
    elif choice < 0.5:
        model.items[part][editor.add(f"Item {rng.random()}", points).text] = points
    else:
        editor.edit(item.id, text, points, item.version)
        model.items[part][text] = points


def read_a_row(room, model, rng):
    student, part, text = pick(room, model, rng)
    points = Fraction(rng.randint(0, 8), 4)
    if points == model.points(part, text, student):
        return
    ledger = room.ledger()
    counted = {each: model.work[each][ledger.standing(each).attempt_number - 1][1] for each in model.work}
    is_alone = [each for each in counted if counted[each][part] == text] == [student]
    room.sheet(f"{student},{part},{float(points)},")
    if (is_alone or (part, text, None) not in model.marks) and (text or not points):
        model.marks.pop((part, text, student), None)
        model.marks[part, text, None] = points
    else:
        model.marks[part, text, student] = points


@pytest.mark.parametrize("seed", range(6))
def test_grades_are_the_models_and_students_see_no_mark_before_release(room, seed):
    rng, model = random.Random(seed), Model(best=seed % 2)
    room.set_rules('attempt = "best"' * model.best)
    hand_in(room, model, rng)
    graded = 0
    for step in rng.choices([hand_in, mark, edit_rubric, read_a_row], [2, 6, 2, 2], k=60):
        step(room, model, rng)
        ledger = room.ledger()
        for standing in ledger.standings():
            least, most = (model.totals(standing.student, share) for share in (0, 1))
            if standing.score is None:
                assert least != most
            else:  # No mark that is still to come can change it.
                assert standing.score == max(least) == max(most)
                graded += 1
            shown = ledger.shown_standing(standing.student, datetime.now(UTC))
            checked = [points for points, _ in model.work[standing.student]]
            assert (shown.score, shown.marks, shown.part_scores) == (None, {}, {})
            assert shown.score_so_far == (max(checked) if model.best else checked[-1])
    assert graded > 20
