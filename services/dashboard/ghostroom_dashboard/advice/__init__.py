"""Things for a parent to act on, gathered from the statistics, the card library and the devices."""
