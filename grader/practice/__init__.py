"""Learning without an instructor: checking your own work, hints, quizzes, and what to do next."""
