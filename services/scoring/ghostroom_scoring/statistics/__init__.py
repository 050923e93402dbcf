"""Nothing here is worked out from the history when it is asked for.

A finished game is boiled down to an outcome. That is added to tallies, offers its feats for the records, and
leaves each player's standing after it. `books.py` keeps the three in step, and `report.py` reads them.
"""
