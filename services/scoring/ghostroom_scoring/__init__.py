"""Owns the score sheet, awards, head starts and statistics. All of it can be rebuilt from the log."""
