"""The course server. Routes parse, call and show; the rules about grades are the gradebook's."""
