"""Playing at a table: who sits where, what each screen shows, and what its taps do.

A move passes through these files:

    routes.py         the page's socket
    taps.py           reads the tap, vouches for its sender, and sends rules the command
    screens.py        hears the table's new state, and marks the table's screens as outdated
    view_builder.py   gathers what a screen may know, as the views in views.py
    regions.py        renders each region whose inputs have changed, from templates/ and games/NAME/

The show is narrator.py (with occasions.py, commentary.py and script.py), cup.py and applause.py.

For a new button, add its message and a case to taps.py; a remote and a gamepad then reach it by themselves.
For something new on a page, add a field to a view, fill it in view_builder.py, and call `Screens.refresh`
when it changes. `Play` in feature.py holds the parts.
"""
