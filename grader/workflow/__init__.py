"""Whole jobs for staff: grading a class and keeping its outputs up to date."""
