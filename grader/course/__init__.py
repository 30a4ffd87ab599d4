"""A course on disk: `course.toml`, topics, tasks, stubs and the secret."""
