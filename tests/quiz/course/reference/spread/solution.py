"""Spread

How far numbers lie from their mean.
"""

from grader import task


@task(points=1, hints=["Add them up.", "Then divide by how many there are."])
def average(values):
    """The mean of a list of numbers."""
    return sum(values) / len(values)


@task(points=2, uses=["average"], hints=["Average the squared deviations."])
def variance(values):
    """The mean squared deviation from the mean."""
    centre = average(values)
    return average([(value - centre) ** 2 for value in values])
