"""An author's tools: making a course, proving it sound, and releasing its handouts."""
