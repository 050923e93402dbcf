from ghostroom_dashboard.history.games import finger, grab

TELLINGS = {"finger": finger.TELLING, "grab": grab.TELLING}
