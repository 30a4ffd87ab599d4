"""The term's arithmetic agrees with a plain model of the syllabus, on random terms in a real gradebook."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from itertools import combinations
from math import ceil
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.course.folder import Course
from grader.gradebook.accommodations import accommodation
from grader.gradebook.ledger import Ledger
from grader.gradebook.ledgers import Ledgers
from grader.gradebook.stored import WHOLE_COURSE, Change
from grader.gradebook.syllabus import Score, category_share, letter_for, rounded
from grader.gradebook.term import Term
from grader.intake.roster import parse_roster
from tests.gradebook.helpers import CONDITIONS, marked, term_totals, work, write_course

START = datetime(2026, 1, 5, 12, tzinfo=UTC)
NOW = START + timedelta(days=40)
LETTERS = {"A": Decimal(90), "B": Decimal("62.5"), "C": Decimal(40), "F": Decimal(0)}


def best_mean(scores, drop):
    """Tries every way to drop. A score is a weight, a share, and whether it is extra credit."""
    regular = [each for each in scores if not each[2]]
    extra = sum(weight * share for weight, share, is_extra in scores if is_extra)
    return max(
        (
            (extra + sum(weight * share for weight, share, _ in kept)) / sum(each[0] for each in kept)
            for kept in combinations(regular, max(1, len(regular) - drop))
        ),
        default=None,
    )


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            st.integers(1, 30).map(Fraction),
            st.integers(0, 12).map(lambda points: Fraction(points, 12)),
            st.sampled_from([False, False, False, True]),
        ),
        max_size=8,
    ),
    st.integers(0, 5),
)
def test_the_best_scores_to_drop_are_found(scores, drop):
    share, dropped = category_share([Score(str(place), *each) for place, each in enumerate(scores)], drop)
    assert share == best_mean(scores, drop)
    assert share == best_mean([each for place, each in enumerate(scores) if str(place) not in dropped], 0)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.sampled_from(list(LETTERS.values())[:3]), st.integers(-200, 200))
def test_a_rounded_total_has_the_letter_of_the_exact_one(boundary, steps):
    percent = Fraction(boundary) + Fraction(steps, 10_000)
    shown = rounded(percent, LETTERS)
    assert abs(shown - percent) < Fraction(1, 100) and (100 * shown).denominator == 1
    assert letter_for(shown, LETTERS) == letter_for(percent, LETTERS)
    assert (LETTERS[letter_for(percent, LETTERS)] == boundary) == (steps >= 0)


def random_term(random):
    choice = random.choice
    categories = {
        name: SimpleNamespace(weight=random.randint(1, 60), drop=choice([0, 1, 2]), extra=name == "bonus")
        for name in ("homework", "exams", "bonus")
    }
    assignments = [
        SimpleNamespace(
            name=f"a{number}",
            category=category,
            extra=number > 2 and random.random() < 0.2,
            weight=choice([0, 1, 1, 2, 5]),
            due=choice([0, 2, 2, 3, 5, 9, 60]),
            section_b=choice([0, 0, 1, 4]),
            percent=choice([0, 10, 10, 35]),
            cap=choice([100, 100, 30]),
            most_slip_days=choice([None, None, 0, 1]),
            closes_after=choice([None, 3]),
            attempt=choice(["last", "best"]),
        )
        for number, category in enumerate([*categories, *random.choices(list(categories), [4, 2, 1], k=4)])
    ]
    term = SimpleNamespace(slip_days=choice([0, 2, 4]), categories=categories, assignments=assignments)
    term.students = [random_student(random, f"s{number}", assignments) for number in range(6)]
    return term


def random_student(random, name, assignments):
    choice = random.choice
    student = SimpleNamespace(
        id=name, section=choice("AB"), more_days=choice([0, 0, 2]), more_slip_days=choice([0, 0, 1])
    )
    student.work = {
        each.name: SimpleNamespace(
            # Hours after the class's deadline, and points of 10. None is a grader error.
            attempts=[
                (hours, None if random.random() < 0.02 else random.randint(0, 10))
                for hours in sorted(
                    random.sample(
                        [-9, 0, 1, 24, 25, 49, 72, 73, 97, 150], choice([0, 1, 1, 1, 2]) or name == "s0"
                    )
                )
            ],
            decision=choice([None] * 12 + ["excuse", "override"]),
        )
        for each in assignments
    }
    return student


def own_due(rules, student):
    return rules.due + rules.section_b * (student.section == "B") + student.more_days


def model_grade(rules, student, slip_days):
    """Points or a word, and the slip days that are spent."""
    own, due = student.work[rules.name], own_due(rules, student)
    if own.decision:
        return "excused" if own.decision == "excuse" else Fraction(7), 0
    if not own.attempts:
        return (Fraction(0) if due < 40 else "not due"), 0
    options, too_late = [], []
    for hours, points in own.attempts:
        late = max(0, ceil(Fraction(hours, 24) + rules.due - due))
        if rules.closes_after and late > rules.closes_after:
            too_late.append((None if points is None else Fraction(0), 0))
            continue
        most = 99 if rules.most_slip_days is None else rules.most_slip_days
        used = min(late, slip_days, most) if rules.percent else 0
        kept = 1 - Fraction(min((late - used) * rules.percent, rules.cap), 100)
        options.append((None if points is None else points * kept, used))
    options = options or too_late
    known, unknown = ([each for each in options if (each[0] is None) == is_error] for is_error in (0, 1))
    chosen = options[-1]
    if rules.attempt == "best" and known:
        best = max(known, key=lambda each: (each[0], -each[1]))
        chosen = unknown[-1] if unknown and best[0] < 10 else best
    return "unsettled" if chosen[0] is None else chosen[0], chosen[1]


def model_total(term, student):
    left, grades = term.slip_days + student.more_slip_days, {}
    for rules in sorted(term.assignments, key=lambda each: own_due(each, student)):
        grades[rules.name], used = model_grade(rules, student, left)
        left -= used
    counted = [each for each in term.assignments if each.weight]
    regular, bonus = [], Fraction(0)
    for name, category in term.categories.items():
        scores = [
            (each.weight, grades[each.name] / 10, each.extra and not category.extra)
            for each in counted
            if each.category == name and isinstance(grades[each.name], Fraction)
        ]
        if (share := best_mean(scores, category.drop)) is None:
            continue
        if category.extra:
            bonus = (
                share
                * category.weight
                / sum(each.weight for each in term.categories.values() if not each.extra)
            )
        else:
            regular.append((category.weight, share, False))
    is_known = regular and all(grades[each.name] != "unsettled" for each in counted)
    percent = 100 * (best_mean(regular, 0) + bonus) if is_known else None
    letter = next((name for name, lowest in LETTERS.items() if is_known and percent >= lowest), "")
    return percent, letter, left, grades


def course_for(term, folder):
    def day(number):
        return (START + timedelta(days=number)).isoformat()

    lines = ["[term]", f"slip_days = {term.slip_days}"]
    lines += [f"letters.{name} = {lowest}" for name, lowest in LETTERS.items()]
    for name, each in term.categories.items():
        lines += [f"[categories.{name}]", f"weight = {each.weight}", f"drop_lowest = {each.drop}"]
        lines += ["extra_credit = true"] * each.extra
    for each in term.assignments:
        lines += [f"[assignments.{each.name}]", 'topics = ["sums"]', f'category = "{each.category}"']
        lines += [f"weight = {each.weight}", f'attempt = "{each.attempt}"']
        lines += [f"late_percent_per_day = {each.percent}", f"late_percent_max = {each.cap}"]
        lines += ["extra_credit = true"] * each.extra
        lines += [f"max_slip_days = {each.most_slip_days}"] * (each.most_slip_days is not None)
        for table, due in (("", each.due), ("sections.B.", each.due + each.section_b)):
            lines += [f"{table}deadline = {day(due)}"]
            lines += [f"{table}closes = {day(due + each.closes_after)}"] if each.closes_after else []
    write_course(folder)
    (folder / "course.toml").write_text("\n".join(lines))
    return Course(folder)


def store(term, book):
    rows = "".join(f"{each.id},Student {each.id},{each.section}\n" for each in term.students)
    book.set_roster(WHOLE_COURSE, parse_roster("class.csv", f"id,name,section\n{rows}".encode()), "staff")
    lines = []
    for student in term.students:
        for kind, amount in (("days", student.more_days), ("slip_days", student.more_slip_days)):
            lines += [accommodation(None, student.id, kind, Fraction(amount), "staff")] * bool(amount)
        for rules in term.assignments:
            own = student.work[rules.name]
            for hours, points in own.attempts:
                time = (START + timedelta(days=rules.due, hours=hours)).isoformat()
                attempt = book.add_attempt(rules.name, work(student.id, time, time))
                parts = (None, 0) if points is None else (min(points, 4), max(points - 4, 0))
                book.store_result(attempt, marked(student.id, *parts), CONDITIONS)
            if own.decision:
                details = {"score": Fraction(7), "newest_attempt": attempt.id}
                lines += [
                    Change(
                        kind=own.decision, assignment=rules.name, student=student.id, who="staff", **details
                    )
                ]
    book.record(*lines)


@pytest.mark.parametrize("seed", range(12))
def test_a_term_is_what_the_syllabus_says(book, tmp_path, seed):
    term = random_term(Random(seed))
    course = course_for(term, tmp_path / "course")
    store(term, book)
    for student, total in zip(term.students, term_totals(book, course, NOW), strict=True):
        percent, letter, left, grades = model_total(term, student)
        for name, standing in total.standings.items():
            if student.work[name].attempts:
                assert standing.score == (grades[name] if isinstance(grades[name], Fraction) else None), name
        assert (total.percent, total.letter, total.slip_days_left) == (percent, letter, left)
        assert total.section == student.section
    # A student's pages read only that student, and an export only its assignment. They must not differ.
    assert Term(Ledgers(book, course, student.id), NOW).total(total.person) == total
    for name, standing in total.standings.items():
        assert Ledger(book, course, course.assignment(name), student.id).standing(student.id) == standing
