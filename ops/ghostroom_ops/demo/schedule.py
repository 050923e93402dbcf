"""When the family played, who came, and what they chose."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from random import Random
from typing import NamedTuple

from ghostroom_dashboard.admin import Roster
from ghostroom_ops.demo.family import BOT, REGULARS, Character, enrol, some_guest
from ghostroom_shared.contracts.tables import BOTS, Setup
from ghostroom_shared.contracts.values import JsonObject

YEAR_DAYS = 365
DAYS_A_GAME = 0.7  # more games than fit a year at this rate reach further back
GAMES_TONIGHT = 3
SLOT = timedelta(minutes=20)
WEEKDAYS = (1, 1, 2, 1, 6, 12, 10)  # how likely each is for an evening, from Monday
GUEST_CHANCE = 0.2
BOT_CHANCE = 0.1
SHORT_GAME_CHANCE = 0.1
REAL_FIGURES_CHANCE = 0.25
USUAL_INPUT_CHANCE = 0.8
# Shares of the year.
TIMED_FROM = 0.04  # the games before that stand for those of an older release
HEAD_STARTS_UNTIL = 0.6  # then the family forgets about them, and the statistics have something to suggest


class Slot(NamedTuple):
    start: datetime
    length: timedelta


class ScheduledGame(NamedTuple):
    slot: Slot
    setup: Setup
    seated: tuple[Character, ...]
    is_timed: bool


def calendar(games: int, now: datetime, luck: Random) -> list[list[Slot]]:
    """Evenings, oldest first. The last is today's, and is over by `now` however early that is."""
    today = now.astimezone().date()
    tonight = min(games, GAMES_TONIGHT)
    sizes: list[int] = []
    while left := games - tonight - sum(sizes):
        sizes.append(min(left, luck.randint(1, 5)))
    days = [today - timedelta(back) for back in range(1, max(YEAR_DAYS, round(games * DAYS_A_GAME)))]
    days.sort(key=lambda day: luck.expovariate(WEEKDAYS[day.weekday()]))
    evenings = [
        _slots(datetime.combine(day, time(luck.randint(16, 18), luck.randrange(60))).astimezone(), SLOT, size)
        for day, size in zip(sorted(days[: len(sizes)]), sizes, strict=False)
    ]
    length = min(SLOT, (now - datetime.combine(today, time()).astimezone()) // GAMES_TONIGHT)
    return [*evenings, _slots(now - tonight * length, length, tonight)]


def schedule_games(
    evenings: Sequence[Sequence[Slot]], roster: Roster, luck: Random
) -> Iterator[ScheduledGame]:
    """Everybody gets a profile as they first come."""
    regulars = [enrol(regular, roster) for regular in REGULARS]
    for number, slots in enumerate(evenings):
        share = number / len(evenings)
        keenest = sorted(regulars, key=lambda regular: luck.expovariate(regular.keenness))
        company = [
            regular.with_practice(share) for regular in keenest[: luck.choice((2, 3, 3, 4, 4, 4, 5, 6))]
        ]
        if luck.random() < GUEST_CHANCE:
            company.append(enrol(some_guest(luck), roster))
        if luck.random() < BOT_CHANCE:
            company.append(BOT.but(player=luck.choice(BOTS[:2])))
        seated = tuple(_with_an_input(each, luck) for each in luck.sample(company, len(company)))
        game = luck.choice(("finger", "grab"))
        for slot in slots:
            options = _finger_options(luck) if game == "finger" else _grab_options(seated, share, luck)
            setup = Setup(game=game, options=options, players=tuple(each.player for each in seated))
            yield ScheduledGame(slot, setup.but(audience=roster.audience(setup)), seated, share >= TIMED_FROM)
            if luck.random() < 0.6:
                game = "grab" if game == "finger" else "finger"


def _slots(start: datetime, length: timedelta, games: int) -> list[Slot]:
    return [Slot(start + number * length, length) for number in range(games)]


def _with_an_input(who: Character, luck: Random) -> Character:
    return who if luck.random() < USUAL_INPUT_CHANCE else who.but(inputs=(luck.choice(who.inputs),))


def _finger_options(luck: Random) -> JsonObject:
    options: JsonObject = {"goal": luck.choice((3, 4))} if luck.random() < SHORT_GAME_CHANCE else {}
    return options | {"house_rules": ["fair_turns"] if luck.random() < 0.15 else []}


def _grab_options(seated: Sequence[Character], share: float, luck: Random) -> JsonObject:
    options: JsonObject = {"advanced": luck.random() < 0.3}
    if luck.random() < SHORT_GAME_CHANCE:
        options["goal"] = 35
    quickest = min(each.reaction_ms for each in seated)
    behind: JsonObject = {
        each.player.id: ms
        for each in seated
        if not each.player.bot and (ms := int(round(each.reaction_ms - quickest, -2)))
    }
    match luck.choices(("classic", "family", "head_start", "together"), (3.5, 3.5, 2, 1.5))[0]:
        case "family":
            return options | {"house_rules": ["everyone_scores"]}
        case "together":
            return options | {"together": luck.choice(("easy", "medium"))}
        case "head_start" if behind and share < HEAD_STARTS_UNTIL:
            return options | {"house_rules": ["head_start"], "head_start_ms": behind}
    return options | {"real_figures": luck.random() < REAL_FIGURES_CHANCE}
