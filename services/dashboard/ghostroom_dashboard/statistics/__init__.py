"""Scoring's figures, made ready for the parent's page and the API."""
