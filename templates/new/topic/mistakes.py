"""Wrong methods, with what to tell a student whose work behaves like one:

from grader import mistake


@mistake("spread", says="You return the largest value. Subtract the smallest from it.")
def largest_only(x):
    return x.max()
"""
