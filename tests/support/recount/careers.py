"""Wins, streaks, ratings and meetings."""

from itertools import groupby, permutations
from math import exp, sqrt

from tests.support.recount.seats import final_scores, games_of, has_won, is_team

NEWCOMER = (25.0, 25 / 3)
BETA, TAU, KAPPA = 25 / 6, 25 / 300, 0.0001


def wins(player, games):
    own = games_of(player, games)
    return {"player": player, "games": len(own), "wins": sum(has_won(player, game) for game in own)}


def careers(players, games, contests, rated):
    """`contests` are the games that make streaks, and `rated` those that make ratings."""
    skills = skills_after_each(rated)
    return [
        wins(player, games)
        | streaks([has_won(player, game) for game in games_of(player, contests)])
        | ratings(skills.get(player))
        for player in players
    ]


def without_a_win(players, contests):
    return [
        {"game": kind, "player": player, "games": waited}
        for kind in sorted({game["game"] for game in contests})
        for player in players
        if (
            lost := [not has_won(player, game) for game in games_of(player, contests) if game["game"] == kind]
        )
        and lost[-1]
        and (waited := runs(lost)[-1]) >= 10
    ]


def pair(player, other, games):
    rows = []
    for kind in sorted({game["game"] for game in games}):
        both = [game for game in games_of(player, games_of(other, games)) if game["game"] == kind]
        met, *_ = *head_to_head([player, other], both), {"games": 0, "ahead": 0, "behind": 0}
        team = wins(player, list(filter(is_team, both)))
        if both:
            against = {field: met[field] for field in ("games", "ahead", "behind")}
            rows.append({"game": kind, **against, "together": team["games"], "won_together": team["wins"]})
    return rows


def runs(truths):
    """The lengths of the unbroken runs of True."""
    return [len(list(run)) for truth, run in groupby(truths) if truth]


def streaks(won):
    return {"streak": runs(won)[-1] if won and won[-1] else 0, "longest_streak": max(runs(won), default=0)}


def ratings(skills):
    if not skills:
        return {"mu": None, "sigma": None, "rating": None, "ratings": []}
    shown = [round(1000 + 10 * (mu - 3 * sigma)) for mu, sigma in skills]
    return {"mu": skills[-1][0], "sigma": skills[-1][1], "rating": shown[-1], "ratings": shown[-30:]}


def skills_after_each(games):
    """By player, mu and sigma after each of their games."""
    skills = {}
    for game in games:
        scores = final_scores(game)
        before = {player: skills.get(player, [NEWCOMER])[-1] for player in scores}
        punctual = {each["id"]: scores[each["id"]] for each in game["players"] if "joined" not in each}
        for player in scores:
            after = (
                rated(player, before, punctual)
                if player in punctual and not is_team(game)
                else before[player]
            )
            skills.setdefault(player, []).append(after)
    return skills


def rated(i, before, scores):
    """The manual's formula rather than the library, so that the manual is tested too."""
    if len(scores) == 1:
        return before[i]
    mu = {j: before[j][0] for j in scores}
    v = {j: before[j][1] ** 2 + TAU**2 for j in scores}
    c = sqrt(sum(v[j] + BETA**2 for j in scores))
    omega = delta = 0
    for q in scores:
        if scores[q] >= scores[i]:
            p = exp(mu[i] / c) / sum(exp(mu[j] / c) for j in scores if scores[j] <= scores[q])
            t = list(scores.values()).count(scores[q])
            omega += ((q == i) - p) / t
            delta += p * (1 - p) / t
    return mu[i] + omega * v[i] / c, sqrt(v[i] * max(1 - delta * v[i] ** 1.5 / c**3, KAPPA))


def head_to_head(players, games):
    results = [final_scores(game) for game in games if not is_team(game)]
    return [
        {
            "player": player,
            "other": other,
            "games": len(met),
            "ahead": sum(scores[player] > scores[other] for scores in met),
            "behind": sum(scores[player] < scores[other] for scores in met),
        }
        for player, other in permutations(players, 2)
        if (met := [scores for scores in results if player in scores and other in scores])
    ]
