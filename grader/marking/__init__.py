"""Marking by people: who is given which answer, and every rule about marks, rubrics and regrade requests."""
