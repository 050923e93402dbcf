"""The figures of Don't Point the Finger."""

from collections import Counter
from math import sqrt

from tests.support.recount.seats import player_at, speaks_for


def figures(players, games):
    rounds = [(game, played) for game in games for played in game["rounds"]]
    chances = [chance for game in games for chance in chances_in(game)]
    return {
        "tasks": with_something([tasks(player, rounds) for player in (None, *players)]),
        "jokers": with_something([jokers(player, rounds) for player in (None, *players)]),
        "cards": cards(rounds),
        "unwanted": unwanted(players, rounds),
        "picks_by_seat": [
            {"seat": seat} | picks(own)
            for seat in range(8)
            if (own := [chance for chance in chances if chance["seat"] == seat])
        ],
        "picks_by_player": [
            {"player": player} | picks(own)
            for player in players
            if (own := [chance for chance in chances if chance["player"] == player])
        ],
    }


def with_something(rows):
    return [row for row in rows if any(value for field, value in row.items() if field != "player")]


def performer(played):
    return played["active"] if played["joker_to"] is None else played["joker_to"]


def performed_by(player, rounds):
    return [played for game, played in rounds if speaks_for(player, game, performer(played))]


def tasks(player, rounds):
    own = [(played["task"], played["result"]) for played in performed_by(player, rounds)]
    return {
        "player": player,
        "truths": sum(task == "truth" for task, _ in own),
        "truths_done": own.count(("truth", "done")),
        "dares": sum(task == "dare" for task, _ in own),
        "dares_done": own.count(("dare", "done")),
    }


def jokers(player, rounds):
    own = [
        (game, played)
        for game, played in rounds
        if played["joker_to"] is not None and speaks_for(player, game, played["active"])
    ]
    return {
        "player": player,
        "played": len(own),
        "done": sum(played["result"] == "done" for _, played in own),
        "won": sum(played["active"] in game["winners"] for game, played in own),
    }


def cards(rounds):
    moves = performed_by(None, rounds)
    swapped = Counter(card for played in moves for card in played["swapped"])
    refused = Counter(played["card"] for played in moves if played["result"] == "refused")
    ranked = sorted(swapped + refused, key=lambda card: (-swapped[card] - refused[card], card))
    return [{"card": card, "swapped": swapped[card], "refused": refused[card]} for card in ranked[:10]]


def unwanted(players, rounds):
    rows = []
    for player in players:
        moves = performed_by(player, rounds)
        dealt = Counter(card for played in moves if played["joker_to"] is None for card in played["swapped"])
        dealt += Counter(played["card"] for played in moves)
        kept = Counter(played["card"] for played in moves if played["result"] != "refused")
        rows += [
            {"player": player, "card": card, "dealt": dealt[card], "avoided": avoided}
            for card, avoided in (dealt - kept).items()
            if avoided >= 3 and avoided > kept[card]
        ]
    return sorted(rows, key=lambda row: (-row["avoided"], row["player"], row["card"]))[:100]


def chances_in(game):
    """One for each seat that was due, in each round."""
    lap = set()
    for played in game["rounds"]:
        if "fair_turns" not in game["options"]["house_rules"] or lap.issuperset(played["playing"]):
            lap = set()
        due = played.get("due") or set(played["playing"]) - lap
        lap.add(played["active"])
        for seat in due:
            picked = seat == played["active"]
            yield {"seat": seat, "player": player_at(game, seat), "p": 1 / len(due), "picked": picked}


def picks(chances):
    return {
        "picked": sum(chance["picked"] for chance in chances),
        "expected": sum(chance["p"] for chance in chances),
        "spread": sqrt(sum(chance["p"] * (1 - chance["p"]) for chance in chances)),
    }
