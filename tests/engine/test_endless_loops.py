"""A task whose helper loops is hurried, and a slow answer loses nothing by that."""

import pytest

from tests.engine.helpers import FULL, scores, script, task
from tests.engine.test_as_a_plain_run import BURN

# Above the quarter of a second that a hurried check gets, and below the limit.
SLOW = "burn(0.3)"
UNNEEDED = "print(np.arange(3).sum())"


def test_a_slow_answer_keeps_its_points_where_a_skipped_statement_would_use_up_its_time(grade):
    # A child's first random number is 0.84, and its second 0.76.
    centre = "return burn(0.3 if random.random() > 0.8 else 99) or x - x.mean()"
    result = grade(script(f"import random\n{BURN}\nprint(random.random())", centre=centre))
    assert scores(result) == FULL


def test_a_slow_answer_after_a_loop_keeps_its_points_where_a_skipped_statement_would_spoil_it(grade):
    centre = f"return {SLOW} or (x - x.mean()) * (random.random() > 0.8)"
    before = f"import random\n{BURN}\nprint(random.random())"
    assert scores(grade(script(before, mean="while True: pass", centre=centre))) == FULL | {"mean": 0}


@pytest.mark.parametrize("before", ["", UNNEEDED])
@pytest.mark.parametrize("centre", ["x - mean(x)", f"{SLOW} or x - x.mean()"])
def test_a_task_whose_helper_loops_keeps_its_points(grade, before, centre):
    result = grade(script(f"{BURN}\n{before}", mean="while True: pass", centre=f"return {centre}"))
    assert scores(result) == FULL | {"mean": 0}
    assert task(result, "centre").follow_through == ["mean"] * ("mean(x)" in centre)
