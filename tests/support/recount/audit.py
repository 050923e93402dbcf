"""Holds a room's statistics against the recount of its export, and corrects its past at random."""

import json
import re
from collections import Counter
from datetime import timedelta
from itertools import combinations, islice, product
from math import isclose

from tests.support.recount.answer import recount
from tests.support.recount.chronicle import recount_player, recount_year
from tests.support.recount.highlights import recount_bests, recount_cup
from tests.support.recount.seats import evening_of

PRESETS = ("all", "classic", "family", "head_start", "together", "house_rules", "stopped")
SCOPES = [
    {"game": game, "preset": preset, "simulated": simulated}
    for game, preset, simulated in product((None, "finger", "grab"), PRESETS, (False, True))
]


def leaves(value, path=()):
    """Every value in it, by its path. An empty list or object is a value."""
    if not (value and isinstance(value, dict | list)):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {at: leaf for key, part in parts for at, leaf in leaves(part, (*path, key)).items()}


def agree(told, counted):
    """Only fractions may differ, and by no more than adding them in another order does."""
    if isinstance(told, float) and isinstance(counted, float):
        return isclose(told, counted, rel_tol=1e-9, abs_tol=1e-12)
    return type(told) is type(counted) and told == counted


def unnumbered(answer):
    """The export does not say which of two namesakes has the newer profile, so either may be the second."""
    if "names" not in answer:
        return answer
    given = {player: re.sub(r" \(\d+\)$", "", name) for player, name in answer["names"].items()}
    return answer | {"names": {"given": given, "shown": sorted(answer["names"].values())}}


def differences(answer, recounted):
    """A field that only one of the two has is a difference."""
    cards = {"wordings": sorted(answer["wordings"])} if "wordings" in answer else {}
    told = leaves(unnumbered(answer) | cards)
    counted = leaves(unnumbered(recounted))
    return {
        path: (told.get(path, ...), counted.get(path, ...))
        for path in told | counted
        if not agree(told.get(path, ...), counted.get(path, ...))
    }


class StatisticsAudit:
    def __init__(self, parent, zone, luck):
        self.parent, self.zone, self.luck = parent, zone, luck

    @property
    def now(self):
        return self.parent.room.clock.wall().astimezone(self.zone)

    def export(self):
        response = self.parent.get("/api/games/export", params={"format": "jsonl"})
        return [json.loads(line) for line in response.raise_for_status().text.splitlines()]

    def statistics(self, path="", **query):
        given = {name: value for name, value in query.items() if value is not None}
        return self.parent.api("GET", f"/statistics{path}", params=given)

    def check(self, queries):
        """The answers, all of which equal the recount."""
        export = self.export()
        return [self._equal("", query, recount(export, self.now, **query)) for query in queries]

    def _equal(self, path, query, recounted):
        answer = self.statistics(path, **query)
        found = differences(answer, recounted)
        assert not found, f"{path} {query}: {len(found)} differ (told, counted): {list(found.items())[:8]}"
        return answer

    def check_players_and_years(self, sample=4):
        """Of the busiest players, and of some others, years, cups and games. The answers, by schema."""
        export, now = self.export(), self.now
        seated = Counter(
            each["id"]
            for game in export
            for each in game["players"]
            if not each.get("forgotten") and not each.get("bot")
        )
        busiest = [player for player, _ in seated.most_common(sample)]
        games = self.luck.sample(export, sample)
        years = [
            {},
            *(
                {"year": int(evening_of(game, self.zone)[:4]), "simulated": game["simulated"]}
                for game in games
            ),
        ]
        players = [
            *product(busiest, years[:2]),
            *zip(self.luck.sample(list(seated), sample), years, strict=False),
        ]
        cups = [{"date": evening_of(game, self.zone), "simulated": game["simulated"]} for game in games]
        with_a_first_win = (game for game in export if recount_bests(export, game)["first_wins"])
        return {
            "NamedYear": [self._equal("/year", query, recount_year(export, now, **query)) for query in years],
            "NamedPlayerFigures": [
                self._equal(f"/players/{player}", query, recount_player(export, now, player, **query))
                for player, query in players
            ],
            "NamedCup": [self._equal("/cup", query, recount_cup(export, now, **query)) for query in cups],
            "GameBests": [
                self._equal(f"/bests/{game['id']}", {}, recount_bests(export, game))
                for game in (*islice(with_a_first_win, 1), *games)
            ],
        }

    def check_every_scope(self):
        """Each as it comes, and each again with somebody in focus and a period chosen."""
        sitters = [each["id"] for game in self.export() for each in game["players"]]
        focused = [
            scope
            | dict(zip(("player", "other"), self.luck.sample(sitters, 2), strict=True))
            | {"per": self.luck.choice(("evening", "month", "year"))}
            for scope in SCOPES
        ]
        return self.check([{}, *SCOPES, *focused])

    def log(self, started):
        """Of some of the first regulars, and somebody new."""
        regulars = self.parent.api("GET", "/players?limit=4")["players"]
        people = self.luck.sample(regulars, self.luck.randint(1, len(regulars)))
        players = [{"id": each["id"], "score": self.luck.randrange(70)} for each in people]
        players.append({"name": f"Guest {self.luck.randrange(10**6)}", "score": self.luck.randint(1, 70)})
        entered = {"game": self.luck.choice(("finger", "grab")), "started": started.isoformat()}
        return self.parent.api("POST", "/games", 201, json=entered | {"players": players})

    def delete(self, game):
        self.parent.api("DELETE", f"/games/{game['id']}", 204)

    def redate(self, game, started):
        self.parent.api("PATCH", f"/games/{game['id']}", json={"started": started.isoformat()})

    def let_count(self, game, counts):
        self.parent.api("PATCH", f"/games/{game['id']}", json={"counts": counts})

    def merge(self, player, into):
        self.parent.api("POST", f"/players/{player}/merge", json={"into": into})

    def forget(self, player):
        self.parent.api("DELETE", f"/players/{player}", 204)

    def correct_at_random(self, kind):
        export = self.export()
        tables = [
            [each["id"] for each in game["players"] if not each.get("bot") and not each.get("forgotten")]
            for game in export
        ]
        people = list(dict.fromkeys(player for table in tables for player in table))
        match kind:
            case "log":
                self.log(self.now - timedelta(hours=self.luck.uniform(0, 10_000)))
            case "delete":
                self.delete(self.luck.choice(export))
            case "discount":
                self.let_count(self.luck.choice(export), False)
            case "redate":
                self.redate(
                    self.luck.choice(export), self.now + timedelta(hours=self.luck.uniform(-20_000, 500))
                )
            case "merge":
                strangers = [
                    two for two in combinations(people, 2) if not any(set(two) <= set(t) for t in tables)
                ]
                self.merge(*self.luck.sample(self.luck.choice(strangers), 2))
            case "forget":
                self.forget(self.luck.choice(people))
