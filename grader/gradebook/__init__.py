"""Stored attempts, raw results and staff decisions. Grades are derived from them on each read."""
