"""The trusted side: runs the checks, compares, diagnoses and makes the result."""
