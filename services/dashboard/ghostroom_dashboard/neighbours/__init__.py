"""The other services: which are there, and how they are asked and told."""
