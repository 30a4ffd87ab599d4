"""Moves assignments over from Otter and nbgrader."""
