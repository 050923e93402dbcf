"""An evening's cup, and the personal bests and first wins of one game."""

from tests.support.recount.answer import counted, names_of, who_can_be_listed
from tests.support.recount.careers import wins
from tests.support.recount.chronicle import kind_of
from tests.support.recount.records import every_feat, feats_of, is_lowest
from tests.support.recount.seats import (
    evening_of,
    final_scores,
    games_of,
    has_won,
    is_team,
    player_at,
    seats,
)


def points_in(player, game):
    if has_won(player, game):
        return 3
    others = [score for who, score in final_scores(game).items() if not has_won(who, game)]
    return 2 if final_scores(game)[player] == max(others) and not is_team(game) else 1


def recount_cup(export, now, date, simulated):
    games, _ = counted(export, simulated)
    games = [game for game in games if evening_of(game, now.tzinfo) == date and game["ended"] != "stopped"]
    points = {
        who: sum(points_in(who, game) for game in games_of(who, games)) for who in who_can_be_listed(games)
    }
    ranked = sorted(points, key=lambda who: (-points[who], who))
    return {
        "date": date,
        "games": len(games),
        "players": [
            wins(who, games)
            | {"points": points[who], "place": 1 + sum(each > points[who] for each in points.values())}
            for who in ranked
        ],
        "names": names_of(ranked, games),
    }


def recount_bests(export, game):
    games, _ = counted(export, game["simulated"])
    if game not in games:
        return {"bests": [], "first_wins": []}
    earlier = [each for each in games[: games.index(game)] if each["game"] == game["game"]]
    found = [best for seat in seats(game) for best in new_bests(game, seat, earlier)]
    winners = [who for who in sorted(who_can_be_listed([game])) if has_won(who, game)]
    return {
        "bests": [best for *_, best in sorted(found)],
        "first_wins": [who for who in winners if wins(who, games)["wins"] == 1],
    }


def new_bests(game, seat, earlier):
    """Replays the game, a round more each time."""
    before, told = every_feat(player_at(game, seat), earlier), {}
    for number in range(1, len(game["rounds"]) + 1):
        for name, value in feats_of(game | {"rounds": game["rounds"][:number], "winners": []}, seat):
            kind, old = kind_of(name), [feat for feat in before if feat["name"] == name]
            is_told = kind["friend"] or name in ("longest_run", "most_truths", "most_dares")
            if not is_told or len({(feat["game_id"], feat["seat"]) for feat in old}) < 3:
                continue
            previous = told.get(name, (min if is_lowest(name) else max)(feat["value"] for feat in old))
            if value < previous if is_lowest(name) else value > previous and name not in told:
                told[name] = value
                yield (
                    number,
                    seat,
                    name,
                    kind | {"value": value, "seat": seat, "round": number, "previous": previous},
                )
