"""The one loop, and what drives it."""
