"""Files for other systems: grades, feedback and quiz banks."""
