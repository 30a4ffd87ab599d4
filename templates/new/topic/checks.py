"""Hidden checks, besides those that `inputs=` in solution.py gives. They are ordinary pytest:

from grader import close_to


def test_spread_of_negative_values(student, reference, rng):
    "Copes with negative values"
    x = rng.normal(-50, 10, rng.size(4, 40))
    assert student.spread(x) == close_to(reference.spread(x))
"""
