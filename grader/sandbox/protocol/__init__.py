"""The messages and values that pass between a judge and its children. Both sides load this."""
