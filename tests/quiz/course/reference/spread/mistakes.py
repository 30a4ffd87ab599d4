from grader import mistake

from . import solution


@mistake("average", says="That is the median.")
def median(values):
    values.sort()
    return values[len(values) // 2]


@mistake("variance", says="You divided by n - 1.")
def sample_variance(values):
    return solution.variance(values) * len(values) / (len(values) - 1)


@mistake("variance", says="That is the SD.")
def root_taken(values):
    return solution.variance(values) ** 0.5


@mistake("variance", says="One value has a variance too.")
def refuses_one_value(values):
    return solution.variance(values) if len(values) > 1 else None
