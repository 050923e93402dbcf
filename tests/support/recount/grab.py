"""The figures of Geistesblitz Junior."""

from tests.support.recount.seats import seats, speaks_for

COLOURS = {"ghost": "white", "frog": "green", "chicken": "yellow", "piglet": "pink"}
INPUTS = ("touch", "mouse", "keyboard", "gamepad", "pad", "bot")


def figures(players, games):
    races = {
        player: [
            first_touches(game, played, seat)
            for game in games
            for seat in seats(game)
            if speaks_for(player, game, seat)
            for played in game["rounds"]
        ]
        for player in (None, *players)
    }
    touches = {player: [touch for race in races[player] for touch in race] for player in races}
    reactions = {player: [touch for race in races[player] if (touch := reaction(race))] for player in races}
    return {
        "accuracy": [
            {"player": player, "friend": friend, "touches": len(own), "right": sum(t["right"] for t in own)}
            for player in races
            for friend in (None, *COLOURS)
            if (own := [t for t in touches[player] if friend in (None, t["friend"])])
        ],
        "reaction_times": [
            {"input": how, "player": player, "friend": friend}
            | {"reactions": len(ms), "mean_ms": sum(ms) / len(ms)}
            for how in INPUTS
            for player in races
            for friend in (None, *COLOURS)
            if (
                ms := [
                    t["ms"] for t in reactions[player] if t["input"] == how and friend in (None, t["friend"])
                ]
            )
        ],
    }


def is_black(game, card):
    return game["options"]["advanced"] and card.get("ghost") == "black"


def is_right(game, card, friend):
    return not is_black(game, card) and card.get(friend) == COLOURS[friend]


def first_touches(game, played, seat):
    """The seat's first touch of each friend, and whether it was `right`."""
    first = {}
    for touch in played["touches"] + played.get("held", []):
        if touch["seat"] == seat and touch["friend"] not in first:
            first[touch["friend"]] = touch | {"right": is_right(game, played["card"], touch["friend"])}
    return list(first.values())


def reaction(touches):
    timed = (touch for touch in touches if touch["right"] and "ms" in touch)
    quickest = min(timed, key=lambda t: t["ms"], default=None)
    return quickest and quickest | {"ms": min(round(quickest["ms"] * 1000) / 1000, 60_000)}
