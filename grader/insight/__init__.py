"""What a class's results say together: item analysis, groups of like answers, and similarity."""
