"""One player's own figures, and one year's, as docs/api/players.md defines them."""

from collections import Counter

from tests.support.recount import finger, grab
from tests.support.recount.answer import counted, grouped, names_of, time_of, who_can_be_listed
from tests.support.recount.careers import wins
from tests.support.recount.courses import course_of_means, course_of_shares
from tests.support.recount.records import RECORDS, best_of, every_feat, records
from tests.support.recount.seats import evening_of, games_of, has_won, local_start, player_at, seats

FIRSTS = {"finger": ("game", "win", "dare"), "grab": ("game", "win", "black_ghost")}
BESTS = {
    "finger": RECORDS["finger"],
    "grab": (
        *RECORDS["grab"],
        *(f"quickest_{how}_{friend}" for how in grab.INPUTS for friend in grab.COLOURS),
    ),
}


def in_year(year, games, zone):
    return [game for game in games if year in (None, int(evening_of(game, zone)[:4]))]


def years_of(games, zone):
    return sorted({int(evening_of(game, zone)[:4]) for game in games})


def recount_year(export, now, year=None, simulated=None):
    zone, (ever, simulated) = now.tzinfo, counted(export, simulated)
    this_year = int(evening_of({"started": now.isoformat()}, zone)[:4])
    year = year or max((each for each in years_of(ever, zone) if each <= this_year), default=this_year)
    games = in_year(year, ever, zone)
    players = sorted(who_can_be_listed(games), key=lambda each: (-len(games_of(each, games)), each))[:12]
    held = records(None, games)
    return {
        "year": year,
        "years": years_of(ever, zone),
        "simulated": simulated,
        "games": len(games),
        "games_by_name": dict(Counter(game["game"] for game in games)),
        "rounds": sum(len(game["rounds"]) for game in games),
        "time": time_of(games),
        "evenings": [
            {"date": date, "games": len(own), "time": time_of(own)}
            for date, own in sorted(grouped(games, "evening", zone).items())
        ],
        "players": [wins(player, games) for player in players],
        "records": held,
        "names": names_of(players + [record["player"] for record in held], games),
    }


def recount_player(export, now, player, year=None, simulated=None):
    zone, (ever, simulated) = now.tzinfo, counted(export, simulated)
    ever = games_of(player, ever) if player in who_can_be_listed(ever) else []
    games = in_year(year, ever, zone)
    answer = wins(player, games) | {
        "simulated": simulated,
        "year": year,
        "years": years_of(ever, zone),
        "evenings": len(grouped(games, "evening", zone)),
        "time": time_of(games),
        "firsts": [first for first in firsts(player, ever, zone) if year in (None, int(first["date"][:4]))],
        "bests": bests(player, games, zone),
    }
    for kind, figures in ("finger", finger_figures), ("grab", grab_figures):
        own = [game for game in games if game["game"] == kind]
        answer[kind] = figures(rounds_of(player, own, zone)) if own else None
    cards = answer["finger"]["cards"] if answer["finger"] else []
    return answer | {"wordings": sorted({row["card"] for row in cards})}


def rounds_of(player, games, zone):
    """Each with its month, its game and the player's seat."""
    return [
        (evening_of(game, zone)[:7], game, played, seat)
        for game in games
        for seat in seats(game)
        if player_at(game, seat) == player
        for played in game["rounds"]
    ]


def firsts(player, games, zone):
    def has(name, game):
        rounds = rounds_of(player, [game], zone)
        match name:
            case "dare":
                return any((each["task"], each["result"]) == ("dare", "done") for _, each in tasks_in(rounds))
            case "black_ghost":
                return any(black_ghosts_in(rounds))
        return name == "game" or has_won(player, game)

    by_date = sorted(games, key=lambda game: (local_start(game, zone), game["id"]))
    found = [
        (name, first)
        for kind, names in FIRSTS.items()
        for name in names
        if (first := next((game for game in by_date if game["game"] == kind and has(name, game)), None))
    ]
    return [
        {"name": name, "game": game["game"], "game_id": game["id"], "date": evening_of(game, zone)}
        for name, game in sorted(found, key=lambda each: local_start(each[1], zone))
    ]


def kind_of(name):
    """`quickest_touch_frog` is a `quickest` with an input and a friend."""
    _, how, friend, *_ = (*name.split("_"), None, None)
    if how in grab.INPUTS:
        return {"name": "quickest", "input": how, "friend": friend}
    return {"name": name, "input": None, "friend": None}


def bests(player, games, zone):
    return [
        kind_of(feat["name"])
        | {field: feat[field] for field in ("value", "game", "game_id")}
        | {"date": evening_of(feat, zone)}
        for feat in best_of(every_feat(player, games), BESTS)
    ]


def tasks_in(rounds):
    return [
        (month, each) for month, _, each, seat in rounds if finger.performer(each) == seat and each["task"]
    ]


def finger_figures(rounds):
    tasks = tasks_in(rounds)
    done = Counter((each["card"], each["task"]) for _, each in tasks if each["result"] == "done")
    favourites = sorted((key for key in done if done[key] >= 2), key=lambda key: (-done[key], key))[:5]
    dared = [(month, (each["task"], each["result"]) == ("dare", "done")) for month, each in tasks]
    return {
        "truths": sum(each["task"] == "truth" for _, each in tasks),
        "truths_done": sum(times for (_, task), times in done.items() if task == "truth"),
        "dares": sum(each["task"] == "dare" for _, each in tasks),
        "dares_done": sum(times for (_, task), times in done.items() if task == "dare"),
        "daring": course_of_shares(dared, fewest=5),
        "cards": [{"card": card, "task": task, "done": done[card, task]} for card, task in favourites],
    }


def black_ghosts_in(rounds):
    """For each that they met, whether they kept still."""
    return [
        not grab.first_touches(game, played, seat)
        for _, game, played, seat in rounds
        if seat in played["present"] and grab.is_black(game, played["card"])
    ]


def grab_figures(rounds):
    touches, reactions = {}, {}
    for month, game, played, seat in rounds:
        waits = bool({"everyone_scores", "together"} & set(game["options"]["house_rules"]))
        own = [touch for touch in grab.first_touches(game, played, seat) if "ms" in touch]
        for touch in own:
            touches.setdefault((touch["input"], waits), []).append((month, touch["right"]))
        if quickest := grab.reaction(own):
            reactions.setdefault((quickest["input"], waits), []).append((month, round(quickest["ms"])))
    growth = [
        {"input": kind[0], "everyone_scores": kind[1]}
        | {
            "reaction_ms": course_of_means(reactions.get(kind, [])),
            "accuracy": course_of_shares(touches[kind]),
        }
        for kind in sorted(touches, key=lambda kind: (-len(touches[kind]), kind))
    ]
    return {
        "growth": [each for each in growth if each["accuracy"]["months"]],
        "tricks": tricks(rounds),
        "black_ghosts": len(black_ghosts_in(rounds)),
        "black_ghosts_resisted": sum(black_ghosts_in(rounds)),
    }


def tricks(rounds):
    shown = [
        (friend, colour, any(touch["friend"] == friend for touch in grab.first_touches(game, played, seat)))
        for _, game, played, seat in rounds
        if seat in played["present"] and not grab.is_black(game, played["card"])
        for friend, colour in played["card"].items()
        if colour != grab.COLOURS[friend]
    ]
    rows = [
        {"friend": friend, "colour": colour, "shown": len(own), "touched": sum(own)}
        for friend in (None, *sorted(grab.COLOURS))
        for colour in (None, "black", "green", "pink", "white", "yellow")
        if (friend or colour)
        and len(own := [fell for f, c, fell in shown if friend in (None, f) and colour in (None, c)]) >= 10
        and any(own)
    ]
    return sorted(rows, key=lambda row: -row["touched"] / row["shown"])
