"""The bridge to Numba: objects whose methods run in Python or compiled."""
