"""Reading a student's files without running them: which file, which cells, and repairs."""
