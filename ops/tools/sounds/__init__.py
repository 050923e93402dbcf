"""Renders every sound and piece of music offline in Chromium, and measures it."""
