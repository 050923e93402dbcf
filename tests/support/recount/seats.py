"""When an exported game was played, and whom each of its seats stands for."""

from datetime import datetime, timedelta


def local_start(game, zone):
    return datetime.fromisoformat(game["started"]).astimezone(zone).replace(tzinfo=None, microsecond=0)


def evening_of(game, zone):
    local = local_start(game, zone)
    return (local.date() - timedelta(days=1 if local.hour < 4 else 0)).isoformat()


def is_team(game):
    return "together" in game["options"]["house_rules"]


def player_at(game, seat):
    return game["players"][seat]["id"]


def is_stand_in(game, seat):
    """A bot in a real game."""
    return game["players"][seat].get("bot", False) and not game["simulated"]


def can_be_listed(game, seat):
    return not is_stand_in(game, seat) and not game["players"][seat].get("forgotten", False)


def speaks_for(player, game, seat):
    """Whether the seat's moves belong in that player's row. None is everybody."""
    return not is_stand_in(game, seat) if player is None else player_at(game, seat) == player


def seats(game):
    return range(len(game["players"]))


def final_scores(game):
    """By player. Whoever a merge has left in two seats has the higher score."""
    return {
        player: max(game["scores"][seat] for seat in seats(game) if player_at(game, seat) == player)
        for player in (player_at(game, seat) for seat in seats(game))
    }


def has_won(player, game):
    return any(player_at(game, seat) == player for seat in game["winners"])


def games_of(player, games):
    return [game for game in games if any(player_at(game, seat) == player for seat in seats(game))]
