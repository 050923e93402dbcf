"""The checks and their words, for the health page and `ghostroom doctor` alike.

Whoever asks gathers a `Case`. The checks only judge it, and each fault that they find has its remedy.
"""
