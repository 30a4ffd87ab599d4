"""Finds the helper, value or line at fault in wrong code, by running it with small changes."""
