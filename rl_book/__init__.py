"""The `rl-book` command."""
