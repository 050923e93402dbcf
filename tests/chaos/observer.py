"""Holds what people did and were shown against the log.

It reads the rules service's file with SQLite alone, as plain JSON, and trusts no code of the room's.
"""

import json
import sqlite3
from collections import Counter
from typing import Any, Literal, NamedTuple

from ghostroom_dashboard.play.screens import Screen
from ghostroom_dashboard.play.views import Views
from ghostroom_rules.archive import read_rows
from tests.chaos.faulty_room import FaultyRoom

Json = dict[str, Any]

Kind = Literal[
    "lost",  # shown or confirmed, and not in the log
    "doubled",  # in the log more often than it was made
    "went back",  # a screen was given an older state after a newer one
    "changed",  # stock order, jokers or the pending task, with no move to change them
    "cards",  # not conserved
    "second draw",
    "second race",
    "seat",  # not with the screen that joined, or without its name
    "unanswered",  # a tap was given up on in a room that worked
    "stuck",
    "stale screen",
    "history",
    "score sheet",
    "deck",
    "error",  # a handler raised
]

UNTAPPED = ("dealt", "shuffled", "spun", "grabbed", "open_table", "close_table", "change_audience")
COUNTED = {"sit_down": "latecomers", "sit_out": "players leaving or returning", "last_round": "last rounds"}
COUNTED |= {"change_audience": "changes of age"}


class Violation(NamedTuple):
    kind: Kind
    detail: str


class Move(NamedTuple):
    position: int
    entry: Json
    command: Json
    table: Json | None  # the private state after it

    @property
    def answer(self) -> Json:
        answer: Json = self.command["action"].get("answer", {})
        return answer


class Observer:
    def __init__(self, room: FaultyRoom, rules_file: sqlite3.Connection) -> None:
        self.log: dict[int, Move] = {}
        self.latest: dict[str, Move] = {}  # by table
        self.closed: dict[str, int] = {}  # with how many messages had been sent by then
        self.violations: dict[Violation, None] = {}  # each once, in order
        self.under_faults: Counter[str] = Counter()  # what happened in a game while they lasted
        self.moved_at = room.clock.now()
        self.given_up_at = 0.0
        self._room = room
        self._file = rules_file
        self._taps: Counter[str] = Counter()
        self._counted: set[object] = set()
        self._presses: set[tuple[str, int, str]] = set()
        self._positions: dict[Screen, float] = {}
        room.on_commit = lambda name: self._read_on() if name == "rules" else None
        room.on_error = lambda name, error: self.report("error", f"{name} raised {error!r:.200}")

    def report(self, kind: Kind, detail: str) -> None:
        if (violation := Violation(kind, detail)) not in self.violations:
            self.violations[violation] = None
            self._room.note(f"VIOLATION, {kind}: {detail}")

    def tapped(self, table: str, tap: Json) -> None:
        if tap["kind"] in ("act", "join"):
            self._taps[_tap_key(table, tap.get("action", {"kind": "sit_down"}), tap.get("player"))] += 1

    def pressed(self, race: str, seat: int, friend: str) -> None:
        self._presses.add((race, seat, friend))

    def told(self, browser: str, notice: str) -> None:
        self._room.note(f"{browser} is told: {notice}")
        if "not answering" in notice:
            self.given_up_at = self._room.clock.now()

    def shown(self, screen: Screen, position: int | None, views: Views | None) -> None:
        before = self._positions.get(screen, 0)
        if position is None or views is None:
            if before and screen.table not in self.closed:
                self.report("lost", f"{screen.browser} was shown that an open table is gone")
            self._positions[screen] = before and float("inf")
            return
        if position < before:
            self.report("went back", f"{screen.browser} was shown position {position} after a later one")
        self._positions[screen] = position
        if position != before and not shows_move(self.log.get(position), views):
            self.report("lost", f"{screen.browser} was shown a position {position} that the log has not")

    def rereads_the_same(self) -> bool:
        rows = [
            (at, json.loads(entry), json.loads(sent)) for at, entry, sent in read_rows(self._file.execute)
        ]
        return rows == [move[:3] for move in self.log.values()]

    def _read_on(self) -> None:
        for position, entry, command in list(read_rows(self._file.execute, len(self.log))):
            state = self._file.execute("SELECT state FROM states WHERE position = ?", [position]).fetchone()
            move = Move(position, json.loads(entry), json.loads(command), state and json.loads(state[0]))
            self._room.note(f"move {position}: {json.dumps(move.command['action']):.150}")
            self.log[position] = self.latest[move.entry["table"]] = move
            self.moved_at = self._room.clock.now()
            if move.command["action"]["kind"] == "close_table":
                self.closed[move.entry["table"]] = len(self._room.network.traffic)
            self._count(move)
            if (
                self._room.has_faults
                and move.entry["game"]
                and (kind := move.command["action"]["kind"]) in COUNTED
            ):
                self.under_faults[COUNTED[kind]] += 1

    def _count(self, move: Move) -> None:
        action, answer = move.command["action"], move.answer
        once = [("command", move.command["id"])]
        if answer:
            voter = move.command["by"]["player"] if answer["kind"] == "voted" else "anybody"
            once.append((f"the answer of {voter} to", action["prompt"]))
        if action["kind"] == "undo":
            once.append(("the undoing of", action["verdict"]))
        for touch in answer.get("touches", ()):
            once.append((f"seat {touch['seat']}'s touch of {touch['friend']} in", action["prompt"]))
            if (action["prompt"], touch["seat"], touch["friend"]) not in self._presses:
                self.report("doubled", f"move {move.position} has a touch that was not made in its race")
        for what, which in once:
            if (what, which) in self._counted:
                self.report("doubled", f"move {move.position} counts {what} {which} again")
                return
            self._counted.add((what, which))
        if answer.get("kind", action["kind"]) not in UNTAPPED:
            tap = _tap_key(move.command["table"], action, move.command["by"]["player"])
            self._taps[tap] -= 1
            if self._taps[tap] < 0:
                self.report("doubled", f"move {move.position} has no tap of its own")


def shows_move(move: Move | None, views: Views) -> bool:
    if not move or not move.table:
        return False
    match = move.table["match"]
    game, logged = views.game, move.entry["game"]
    shown = game and [game.id, game.board, list(game.scores), game.rounds, game.undone, bool(game.ending)]
    fields = ("id", "board", "scores", "rounds", "undone")
    is_vote = game and game.question and game.question.kind == "vote"
    return (
        shown == (logged and [*(logged[field] for field in fields), bool(logged["ending"])])
        and move.table["setup"] == views.table.setup.as_json()
        and (not is_vote or set(map(int, match["votes"])) & set(match["playing"]) == views.game.voted)
    )


def _tap_key(table: str, action: Json, player: str | None) -> str:
    return repr((table, player, [action.get(part) for part in ("kind", "prompt", "verdict", "seat", "out")]))
