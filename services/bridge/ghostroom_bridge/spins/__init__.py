"""Drawing a seat, and pointing at it."""
