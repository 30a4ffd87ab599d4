"""Results as people read them: HTML reports, the class page and the terminal."""
