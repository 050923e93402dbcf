"""The Ghost Hands and grab-pads, as the pages show them."""
