"""Lessons whose numbers and figures come from running their own code."""
