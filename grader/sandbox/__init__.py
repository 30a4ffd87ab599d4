"""Runs students' code in other processes. Only `child` and `protocol` are ever loaded beside that code."""
