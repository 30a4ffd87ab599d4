from grader import close_to


def test_average_of_random_numbers(student, reference, rng):
    """Agrees on random numbers"""
    values = rng.normal(size=5).tolist()
    assert student.average(values) == close_to(reference.average(values))


def test_variance_of_random_numbers(student, reference, rng):
    """Agrees on random numbers"""
    values = rng.normal(size=5).tolist()
    assert student.variance(values) == close_to(reference.variance(values))
