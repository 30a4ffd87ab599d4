import json
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.similar_class import DISGUISES, disguised, honest_bodies, script, stub
from grader.insight.excerpts import definition
from grader.insight.fingerprint import fingerprint, fingerprint_of, shapes_in
from grader.insight.overview import Overview
from grader.insight.similarity import find_matches
from grader.insight.statements import read_blocks
from grader.records import Note
from tests.report.helpers import make_course, result, standing, task

RANDOM = Random(7)
REFERENCE = honest_bodies(RANDOM)
BODIES = {f"s{number}": honest_bodies(RANDOM) for number in range(60)}
HONEST = {student: fingerprint_of([script(bodies)]) for student, bodies in BODIES.items()}


def shapes(text):
    return shapes_in(fingerprint_of([text]))


def pairs(texts, others=HONEST, given=None):
    stored = others | {student: fingerprint_of([text]) for student, text in texts.items()}
    matches = find_matches(stored, fingerprint_of([given or stub()]), fingerprint_of([script(REFERENCE)]))
    return [(match.student, match.other) for match in matches]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("total = np.sum(x, axis=0)", "s=numpy.sum(\n  values,  # all\n  axis = 0,\n)"),
        ("if a: return b, 'x'", 'if (c):\n\treturn (d, "x")'),
        ("a = 1; b = a + \\\n 2", "q = 1\nr = q + 2"),
        ("self.total += x", "self.sum += y"),
        (
            "def f(x):\n  a = x + 1\n  b = x * 2",
            'def g(y: int) -> int:\n  """Doc."""\n  q = y * 2\n  p = y + 1',
        ),
    ],
)
def test_names_and_layout_do_not_matter(one, other):
    assert shapes(one) == shapes(other) != set()


@pytest.mark.parametrize(
    ("one", "other"),
    [("a - a.mean()", "a - b.mean()"), ("a.sum()", "a.mean()"), ("max(a)", "min(a)"), ("d['#a']", "d['#b']")],
)
def test_meaning_does(one, other):
    assert shapes(one) != shapes(other)


def test_a_notebook_has_the_fingerprint_of_its_script():
    text = script(REFERENCE)
    cells = [{"cell_type": "markdown", "source": "x = 1"}, {"cell_type": "code", "source": text}]
    files = {"work.py": json.dumps({"cells": cells}).encode(), "ungraded.py": b"y = 2"}
    assert fingerprint(result(task()), files) == fingerprint(
        result(task()), {"work.py": text.encode("utf-16")}
    )


def test_honest_work_matches_nothing():
    assert pairs({}) == []


@pytest.mark.parametrize("disguise", DISGUISES[:5])
def test_a_disguised_copy_is_found(disguise):
    assert pairs({"copy": disguised(BODIES["s5"], disguise, Random(1))}) == [("copy", "s5")]


def test_a_copy_with_a_syntax_error_and_padding_is_found():
    padding = "".join(f"\ndef extra{n}(a):\n    return a.step{n}(a + {n}) * 2\n" for n in range(20))
    text = "broken = (1 +\n" + script(BODIES["s5"]) + padding
    assert pairs({"copy": text}) == [("copy", "s5")]


def test_a_ring_is_listed_once_for_each_member_not_for_each_pair():
    found = pairs(
        {f"copy{number}": disguised(BODIES["s5"], "renamed", Random(number)) for number in range(6)}
    )
    assert len(found) == 6
    assert {student for pair in found for student in pair} == {"s5", *(f"copy{n}" for n in range(6))}


def test_teams_do_not_hide_a_copy_between_them():
    padded = script(BODIES["s5"]) + "\nprint(fit_line(a, b))"
    found = pairs({f"a{n}": padded for n in range(3)} | {f"b{n}": script(BODIES["s5"]) for n in range(3)})
    assert ("a0", "b0") in found


def test_a_leaked_reference_is_found_however_many_copy_it():
    copies = {f"copy{number}": disguised(REFERENCE, "all three", Random(number)) for number in range(30)}
    assert set(pairs(copies)) == {(student, None) for student in copies}


def test_what_much_of_the_class_shares_does_not_count():
    assert pairs({f"lecture{number}": script(BODIES["s5"]) for number in range(30)}) == []
    assert pairs({f"all{number}": script(REFERENCE) for number in range(30)}, others={}) == []


def test_the_stub_does_not_count():
    given = script(honest_bodies(Random(99)))
    assert pairs({"a": given, "b": given}) == [("a", "b")]
    assert pairs({"a": given, "b": given}, given=given) == []


def test_one_short_rare_answer_is_not_enough():
    short = "def f(x):\n    return np.einsum('i,i', x, x) / x.size"
    assert pairs({"a": short, "b": short}) == []


def test_the_order_of_the_class_changes_nothing():
    copies = {f"copy{number}": script(BODIES[f"s{number % 3}"]) for number in range(6)}
    assert pairs(copies) == pairs(dict(reversed(copies.items())), dict(reversed(HONEST.items()))) != []


def test_a_stored_fingerprint_spares_the_files_unless_it_is_outdated(tmp_path):
    course, graded, asked = make_course(tmp_path), result(task()), []
    overview = Overview(
        course, course.assignment("lines"), lambda own: asked.append(own) or {"work.py": b"x = 1"}
    )
    stored = overview.add(standing(graded), graded)
    assert overview.add(standing(graded), graded, stored) == stored and len(asked) == 1
    assert overview.add(standing(graded), graded, b"\xff" + stored[1:]) == stored and len(asked) == 2


def test_the_later_definition_is_the_one_shown():
    text = 'def f():\n    return 1\nlimit = 3\ndef f():\n    """Two\n    lines."""\n    return (2 +\n        3)\n'
    assert [line.number for line in definition("a.py", text, "f").lines] == [4, 7, 8]
    assert [line.text for line in definition("a.py", text, "limit").lines] == ["limit = 3"]


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*"()[]'\"\\\n #;:.=x1é\t", '"""', "def ", "if ", "\ud800"]), max_size=25).map(
        "".join
    )
)
def test_any_text_can_be_read(text):
    for block in read_blocks(text):
        assert all(1 <= each.first_line <= each.last_line <= text.count("\n") + 2 for each in block)


def test_a_team_is_no_pair_but_a_copy_of_its_work_is(tmp_path):
    course, work = make_course(tmp_path), fingerprint_of([script(honest_bodies(Random(1)))])
    overview = Overview(course, course.assignment("lines"), lambda _: {}, teams={"b": "a"})
    for student, stored in (HONEST | dict.fromkeys("abc", work)).items():
        graded = result(task(), student=student)
        overview.add(standing(graded), graded, stored)
    assert [(match.student, match.other) for match in overview.matches()] == [("a", "c")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_script_a_notebook_and_a_repaired_script_have_one_fingerprint(encoding):
    code = "def f(x):\n    y = x + 1\n    return y * y\nz = f(2)\n"
    cells = json.dumps({"cells": [{"cell_type": "code", "source": code}]})
    repair = [Note("repair", "Ran this line without %time.")]
    for text, notes in ((code, []), (cells, []), (code.replace("z =", "%time z ="), repair)):
        made = fingerprint(result(task(), notes=notes), {"work.py": text.encode(encoding)})
        assert made == fingerprint_of([code])
