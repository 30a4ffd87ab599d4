"""Explains a score that is already settled: named mistakes, failing examples and the line at fault."""
