"""Turns a Submission into a Result: in this process, on every core, or on a cluster."""
