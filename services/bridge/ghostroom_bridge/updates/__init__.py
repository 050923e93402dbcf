"""Signed releases, and their way onto a unit."""
