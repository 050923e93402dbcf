"""Who grabbed what, and when."""
