"""The parent's PIN."""
