"""Statistics, kept up to date game by game, so that no request works through the history.

A finished game is reduced to a `GameOutcome`. `projection.py` adds it to the tallies, stores its feats for
the records, and stores each player's standing after it. `report.py`, `chronicle.py` and
`highlights.py` read those three. Games count in the order of their places (`storage/places.py`).
"""
