"""An endless loop pays its time limit once, and a slow answer loses nothing by that."""

import pytest

from tests.engine.helpers import FULL, scores, script, task
from tests.engine.test_as_a_plain_run import BURN

# Above the quarter of a second that a hurried check gets, and below the limit.
SLOW = "burn(0.3)"
UNNEEDED = "print(np.arange(3).sum())"


def test_a_slow_answer_keeps_its_points_where_statements_are_skipped(grade):
    result = grade(script(f"{BURN}\n{UNNEEDED}", mean=f"return {SLOW} or x.mean()"))
    assert scores(result) == FULL


def test_a_slow_answer_keeps_its_points_where_a_skipped_statement_would_spoil_it(grade):
    # A child's first random number is 0.84, and its second 0.76.
    centre = f"return {SLOW} or (x - x.mean()) * (random.random() > 0.8)"
    result = grade(script(f"import random\n{BURN}\nprint(random.random())", centre=centre))
    assert scores(result) == FULL


@pytest.mark.parametrize("before", ["", UNNEEDED])
@pytest.mark.parametrize("centre", ["x - mean(x)", f"{SLOW} or x - x.mean()"])
def test_a_task_whose_helper_loops_keeps_its_points(grade, before, centre):
    result = grade(script(f"{BURN}\n{before}", mean="while True: pass", centre=f"return {centre}"))
    assert scores(result) == FULL | {"mean": 0}
    assert task(result, "centre").follow_through == ["mean"] * ("mean(x)" in centre)
