"""The parent's dealings with the deck's cards, and the files that they come and go in."""
