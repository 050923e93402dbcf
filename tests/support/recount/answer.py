"""Which games count, who is listed, and the whole answer."""

from collections import Counter
from datetime import datetime, timedelta

from tests.support.recount import finger, grab
from tests.support.recount.careers import careers, head_to_head, pair, wins, without_a_win
from tests.support.recount.records import records
from tests.support.recount.seats import can_be_listed, games_of, player_at, seats


def counted(export, simulated):
    """The games that count, real or simulated, and which of the two."""
    games = list(filter(counts, export))
    if simulated is None:
        simulated = bool(games) and all(each["simulated"] for each in games)
    return [each for each in games if each["simulated"] == simulated], simulated


def counts(game):
    return game.get("counts", True) and (game["rounds"] or game["ended"] == "won")


def recount(export, now, game=None, preset="classic", simulated=None, player=None, other=None, per=None):
    """`now` is in the room's time zone. Cards' words are not exported, so `wordings` has only their ids."""
    everything, simulated = counted(export, simulated)
    games = [
        each for each in everything if game in (None, each["game"]) and preset in ("all", preset_of(each))
    ]
    listable = who_can_be_listed(games)
    players = sorted(listable, key=lambda each: (-len(games_of(each, games)), each))[:12]
    players = list(dict.fromkeys([*players, *(each for each in (player, other) if each in listable)]))
    per = per or ("month" if len(grouped(games, "month", now.tzinfo)) >= 3 else "evening")
    sizes = Counter((each["game"], preset_of(each), each["simulated"]) for each in filter(counts, export))
    contests, rated = games, None if preset == "together" else preset
    if preset == "all":
        contests = [each for each in games if preset_of(each) not in ("stopped", "together")]
        played = Counter(map(preset_of, contests))
        rated = min(played, key=lambda each: (-played[each], each), default=None)
    by_kind = {
        kind: [each for each in games if each["game"] == kind]
        for kind in sorted({each["game"] for each in games})
    }
    answer = {
        "scope": {"game": game, "preset": preset, "simulated": simulated},
        "scopes": [
            {"game": scope[0], "preset": scope[1], "simulated": scope[2], "games": sizes[scope]}
            for scope in sorted(sizes)
        ],
        "games": len(games),
        "rounds": sum(len(each["rounds"]) for each in games),
        "time": time_of(games),
        "timed_evenings": len(grouped(timed(games), "evening", now.tzinfo)),
        "time_by_game": [
            {"game": kind, "round_seconds": round_seconds(own)} | time_of(own)
            for kind, own in by_kind.items()
        ],
        "rated": rated,
        "players": careers(players, games, contests, [each for each in games if preset_of(each) == rated]),
        "more_players": len(listable) > len(players),
        "without_a_win": without_a_win(players, contests),
        "per": per,
        "periods": periods(players, grouped(games, per, now.tzinfo)),
        "evening": evening(games, everything, now),
        "head_to_head": head_to_head(players, games),
        "pair": pair(player, other, games) if len({player, other} & listable) == 2 else [],
        "records": records(player, games),
    }
    for kind, figures in (("finger", finger.figures), ("grab", grab.figures)):
        answer[kind] = figures(players, by_kind[kind]) if kind in by_kind else None
    cards = answer["finger"]["cards"] if answer["finger"] else []
    rows = answer["players"] + (answer["evening"]["players"] if answer["evening"] else []) + answer["records"]
    names = names_of([row["player"] for row in rows], games)
    return answer | {"names": names, "wordings": sorted(row["card"] for row in cards)}


def timed(games):
    return [game for game in games if "duration_seconds" in game]


def time_of(games):
    return {"games": len(timed(games)), "seconds": sum(game["duration_seconds"] for game in timed(games))}


def round_seconds(games):
    rounds = sum(len(game["rounds"]) for game in timed(games))
    return time_of(games)["seconds"] / rounds if rounds >= 30 else None


def preset_of(game):
    house_rules = game["options"]["house_rules"]
    if game["ended"] == "stopped":
        return "stopped"
    if "together" in house_rules:
        return "together"
    if "head_start" in house_rules:
        return "head_start"
    if set(house_rules) - {"goal", "audience_votes"}:
        return "family"
    return "house_rules" if house_rules or game["ended"] == "last_round" else "classic"


def who_can_be_listed(games):
    return {player_at(game, seat) for game in games for seat in seats(game) if can_be_listed(game, seat)}


def period_of(local, per):
    evening = local.date() - timedelta(days=1 if local.hour < 4 else 0)
    return {"evening": evening.isoformat(), "month": f"{local:%Y-%m}", "year": f"{local:%Y}"}[per]


def grouped(games, per, zone):
    groups = {}
    for game in games:
        groups.setdefault(
            period_of(datetime.fromisoformat(game["started"]).astimezone(zone), per), []
        ).append(game)
    return groups


def periods(players, groups):
    return [
        {
            "name": name,
            "games": len(groups[name]),
            "time": time_of(groups[name]),
            "players": [wins(player, groups[name]) for player in players if games_of(player, groups[name])],
        }
        for name in sorted(groups)[-12:]
    ]


def evening(games, everything, now):
    evenings, tonight = grouped(games, "evening", now.tzinfo), period_of(now, "evening")
    date = max((date for date in evenings if date <= tonight), default=None)
    if date is None:
        return None
    standings = [wins(player, evenings[date]) for player in who_can_be_listed(evenings[date])]
    standings.sort(key=lambda row: (-row["wins"], -row["games"], row["player"]))
    return {
        "date": date,
        "is_tonight": date == tonight,
        "games": len(evenings[date]),
        "other_games": len(grouped(everything, "evening", now.tzinfo)[date]) - len(evenings[date]),
        "time": time_of(evenings[date]),
        "players": standings[:12],
    }


def names_of(players, games):
    given = {each["id"]: each["name"] for game in games for each in game["players"]}
    seen, told_apart = Counter(), {}
    for player in dict.fromkeys(players):
        name = given[player]
        seen[name] += 1
        told_apart[player] = name if seen[name] == 1 else f"{name} ({seen[name]})"
    return told_apart
