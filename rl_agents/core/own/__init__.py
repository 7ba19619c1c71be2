"""Runs a user's own `act`, `update` and `predict`."""
