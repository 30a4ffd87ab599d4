"""Runs the checks on a solution, compares its answers and scores them."""
