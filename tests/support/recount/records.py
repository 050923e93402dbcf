"""The best that one seat has done in one game."""

from itertools import pairwise

from tests.support.recount.careers import runs
from tests.support.recount.finger import performer
from tests.support.recount.grab import INPUTS, first_touches, reaction
from tests.support.recount.seats import can_be_listed, is_team, player_at, seats

OF_BOTH = ("highest_score", "widest_win", "greatest_comeback")
RECORDS = {
    "finger": (*OF_BOTH, "quickest_win", "most_truths", "most_dares"),
    "grab": (*OF_BOTH, "longest_run", *(f"quickest_{how}" for how in INPUTS)),
}


def records(focus, games):
    held = best_of(every_feat(focus, games), RECORDS)
    return [{field: value for field, value in feat.items() if field != "seat"} for feat in held]


def every_feat(focus, games):
    return [
        {"game": game["game"], "name": name, "value": value, "seat": seat}
        | {"player": player_at(game, seat), "game_id": game["id"], "started": game["started"]}
        for game in games
        for seat in seats(game)
        if can_be_listed(game, seat) and focus in (None, player_at(game, seat))
        for name, value in feats_of(game, seat)
        if value > 0 or is_lowest(name)
    ]


def best_of(feats, names_by_game):
    # Of equal values min and max give the first, which is the earlier game and then the lower seat.
    return [
        (min if is_lowest(name) else max)(rivals, key=lambda feat: feat["value"])
        for kind, names in names_by_game.items()
        for name in names
        if (rivals := [feat for feat in feats if (feat["game"], feat["name"]) == (kind, name)])
    ]


def is_lowest(name):
    return name.startswith("quickest")


def feats_of(game, seat):
    scores, rounds, has_won = game["scores"], game["rounds"], seat in game["winners"]
    own_rounds = rounds[game["players"][seat].get("joined", 0) :]
    if not is_team(game):
        yield "highest_score", scores[seat]
    if has_won and not is_team(game):
        yield "widest_win", scores[seat] - max(scores[other] for other in seats(game) if other != seat)
        for played in own_rounds:
            yield "greatest_comeback", max(played["scores"]) - played["scores"][seat]
    if game["game"] == "finger":
        if has_won and rounds and game["ended"] == "won" and game["options"].get("goal", 6) >= 6:
            yield "quickest_win", len(rounds)
        done = [
            played["task"] for played in rounds if performer(played) == seat and played["result"] == "done"
        ]
        yield "most_truths", done.count("truth")
        yield "most_dares", done.count("dare")
    else:
        totals = [0, *(played["scores"][seat] for played in own_rounds)]
        for run in runs(after > before and not is_team(game) for before, after in pairwise(totals)):
            yield "longest_run", run
        for played in rounds:
            touches = first_touches(game, played, seat)
            if all(touch["right"] for touch in touches) and (quickest := reaction(touches)):
                yield f"quickest_{quickest['input']}", round(quickest["ms"])
                yield f"quickest_{quickest['input']}_{quickest['friend']}", round(quickest["ms"])
