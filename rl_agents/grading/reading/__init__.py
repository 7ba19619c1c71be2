"""From a file or a Python object to an entry per state, or per state and action."""
