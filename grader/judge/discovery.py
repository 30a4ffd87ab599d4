"""Finds the checks of a course for plain pytest."""
