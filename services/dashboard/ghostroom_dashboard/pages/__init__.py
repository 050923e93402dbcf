"""Turns templates into pages, in each language."""
