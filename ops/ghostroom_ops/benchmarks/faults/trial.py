"""One seed: a family plays through a storm, the storm ends, they finish their game, and all is checked."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass
from hashlib import sha256
from itertools import chain
from random import Random

from ghostroom_dashboard.dashboard import Dashboard
from ghostroom_ops.benchmarks.faults import audit
from ghostroom_ops.benchmarks.faults.family import Family
from ghostroom_ops.benchmarks.faults.rig import fresh_folder, rigged, short_games
from ghostroom_ops.benchmarks.faults.storm import Storm
from ghostroom_ops.benchmarks.faults.witness import Violation, Witness, is_picture_of

FULL_LENGTH_EVERY = 250  # seeds; the others play with a few cards
REBUILD_EVERY = 5
STORM_SECONDS = 60
STUCK_SECONDS = 30  # longer than any race
MOST_MOVES = 2000
SETTLE_SECONDS = 1.7  # every repetition has come round


@dataclass(frozen=True)
class Trial:
    seed: int
    violations: list[Violation]
    counts: Counter[str]
    diary: list[tuple[float, str]]
    digest: str  # of every message


def play(seed: int) -> Trial:
    luck = Random(seed)
    is_full_length = seed % FULL_LENGTH_EVERY == 0
    with fresh_folder() as settings, closing(sqlite3.connect(settings.data_dir / "rules.db")) as rules_file:
        storm = Storm(settings, luck)
        witness = Witness(storm, rules_file)
        with rigged(storm, luck), nullcontext() if is_full_length else short_games(luck):
            family = Family(storm, witness, luck, luck.choice(("finger", "grab")))
            _weather(storm, witness, family, luck, length=5 if is_full_length else 1)
            found = [
                _of_screens(storm, witness, family),
                audit.of_traffic(storm.network.traffic, witness.log, witness.closed),
                audit.of_cards(witness.log),
                audit.of_followers(witness.log, settings.data_dir),
            ]
            for violation in chain(*found):
                witness.report(*violation)
            if not witness.rereads_the_same():
                witness.report("lost", "the log has been rewritten")
            if seed % REBUILD_EVERY == 0 and not witness.violations:
                with fresh_folder() as empty:
                    for violation in audit.of_rebuild(witness.log, settings.data_dir, empty.data_dir):
                        witness.report(*violation)
    facts = Counter(fact["kind"] for move in witness.log.values() for fact in move.entry["facts"])
    counts = storm.counts + Counter(moves=len(witness.log), games=facts["game_ended"], undos=facts["undone"])
    digest = sha256(b"".join(path.encode() + payload for path, payload in storm.network.traffic)).hexdigest()
    return Trial(seed, list(witness.violations), counts, storm.diary, digest)


def _weather(storm: Storm, witness: Witness, family: Family, luck: Random, length: int) -> None:
    clock = storm.clock

    def has_ended() -> bool:
        move = witness.latest.get(family.table or "")
        return bool(move and move.table and move.entry["game"] and move.entry["game"]["ending"])

    def is_stuck() -> bool:
        return clock.now() > max(witness.moved_at, calm_at) + STUCK_SECONDS or len(witness.log) > MOST_MOVES

    def has_settled() -> bool:
        return (
            has_ended() and clock.now() > max(witness.moved_at, storm.last_arrival, calm_at) + SETTLE_SECONDS
        )

    def until(is_time: Callable[[], bool]) -> None:
        while not is_time():
            clock.advance(0.1)

    # A storm that ends with a game leaves nothing to come after the log's last entry, if that is lost.
    moves, end = luck.randint(7, 15) * length, clock.now() + STORM_SECONDS * length
    to_an_ending = luck.random() < 0.2
    silence = luck.choice((6, 6, 15))  # ends it too, before a crash or a whim can free a table that is stuck
    until(
        lambda: (
            clock.now() > min(end, witness.moved_at + silence)
            or (has_ended() if to_an_ending else len(witness.log) >= moves)
        )
    )
    if has_ended() and luck.random() < 0.4:  # time to undo the ending, play again or close the table
        clock.advance(1.5)
    storm.calm()
    calm_at = clock.now()
    if luck.random() < 0.2:  # no table waits for scoring
        storm.stop("scoring")
        until(lambda: has_ended() or is_stuck())
        storm.start("scoring")
    until(lambda: has_settled() or is_stuck())
    if not has_settled():
        witness.report("stuck", f"no faults, and the game does not end after move {len(witness.log)}")
    if witness.given_up_at > calm_at + SETTLE_SECONDS:
        witness.report("unanswered", "a tap was given up on after the faults had stopped")


def _of_screens(storm: Storm, witness: Witness, family: Family) -> Iterator[Violation]:
    present, dashboard = witness.latest.get(family.table or ""), storm.processes["dashboard"].service
    assert isinstance(dashboard, Dashboard)
    for page in family.pages:
        scene = page.scene
        if not (scene and page.screen and is_picture_of(present, scene)):
            yield Violation("stale screen", f"{page.browser} does not show the present")
            continue
        if scene.game and scene.game.ending and not scene.awards and scene.game.rounds:
            yield Violation("stale screen", f"{page.browser} has no awards")
        for sitter in scene.seats:
            owner = family.joins_from.get(sitter.name)
            if not owner or scene.plays(sitter) != (owner is page):
                yield Violation("seat", f"seat {sitter.seat} of {sitter.name} is not with whoever joined")
