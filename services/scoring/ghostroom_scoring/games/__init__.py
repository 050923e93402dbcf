from ghostroom_scoring.game import Game
from ghostroom_scoring.games import finger, grab

GAMES = {"finger": finger.GAME, "grab": grab.GAME}


def game_named(name: str) -> Game:
    """A game that is not listed here still has its score sheet and the general statistics."""
    return GAMES.get(name, Game())
