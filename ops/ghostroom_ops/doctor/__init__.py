"""`ghostroom doctor`: the health page's checks from outside the room, and those that a closed room needs.

It is for when things are broken, so it relies on no part of the room, and makes or changes no file.
"""
