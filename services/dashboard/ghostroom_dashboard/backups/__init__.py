"""Backups, as the parent's pages need them."""
