"""The statistics as docs/api/statistics.md defines them, counted afresh from the parsed export.

It is a second opinion, so it imports nothing of Ghostroom's and does nothing for the sake of speed.
"""
