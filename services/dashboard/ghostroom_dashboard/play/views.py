"""What a table's templates are given: the table, its game, the screen, and the narrator's remark.

The views are split by how often they change and by who shares them, so that a move renders little:

    table    changes with the seats, the options and the phase    the same on every screen of one language
    game     changes with every move                              the same on every screen
    screen   changes with the table                               one screen's own
    remark   changes when the narrator speaks or falls silent     the same on every screen

The first three are hashed by identity, which is all that a cache of rendered HTML needs, and costs nothing.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ghostroom_dashboard.devices.inventory import HardwareAtTable
from ghostroom_shared.contracts.devices import Show
from ghostroom_shared.contracts.library import Pack
from ghostroom_shared.contracts.prompts import AudienceVoted, Choose, Pause, Vote
from ghostroom_shared.contracts.sheets import Award, Suggestion
from ghostroom_shared.contracts.tables import Ending, GameChoice, Setup
from ghostroom_shared.contracts.values import MAX_SEATS, Id, JsonObject, Language, Value

Page = Literal["tv", "play"]
Phase = Literal["lobby", "playing", "ending"]
ButtonMessage = dict[str, object]  # one of those in taps.py, before it is parsed


class Controller(Value):
    """A player's gamepad, as the page that it is plugged into reports it."""

    player: Id
    layout: Literal["gamepad", "buzzer", "taught"]
    awake: bool


class SeatView(NamedTuple):
    """A seated player. Templates call one `player`."""

    seat: int
    id: str
    name: str
    bot: bool
    claimed: bool  # by some browser; if not, the seat is played from the shared screen
    is_appointed: bool  # a host has made their phone one
    has_phone: bool  # a screen of their own, which is no shared one
    on_pad: bool  # has a box of a real pad that is working
    playing: bool
    avatar: str
    language: Language
    age: int | None
    stays_seated: bool
    has_profile: bool
    is_present: bool  # the screen that plays this seat has its page open
    controller: Controller | None
    edge: int | None  # of a tablet that lies between up to four players, clockwise from the near one

    @property
    def layout(self) -> str | None:
        """Of a controller that can be played on now."""
        return self.controller.layout if self.controller and self.controller.awake else None


class KnownPlayer(NamedTuple):
    """Somebody with a profile, who is offered a seat or is in the audience."""

    id: str
    name: str
    avatar: str
    guest: bool
    is_seated: bool


class CupRow(NamedTuple):
    who: KnownPlayer
    seat: int | None  # at this table
    place: int | None  # none for somebody who has yet to finish a game
    points: int
    games: int
    wins: int


class SpokenLine(NamedTuple):
    key: str
    text: str  # in English, with its placeholders
    kind: str  # of its topic
    player: str | None  # whom it is about, and in whose language
    number: int
    friend: str | None


class Remark(NamedTuple):
    lines: tuple[SpokenLine, ...] = ()
    after: int = 0  # milliseconds until it is spoken


class SeatRequest(NamedTuple):
    """A browser asks for a seat. It shows the number, and so does the host's, who can tell who is asking."""

    player: str | None  # none: it asks to be the shared screen, or else for its controllers
    browser: str
    number: int
    is_for_controllers: bool = False


class OfferedMove(NamedTuple):
    target: SeatView | None
    tap: ButtonMessage


@dataclass(frozen=True)
class TableView:
    __hash__ = object.__hash__

    id: str
    phase: Phase
    setup: Setup
    choices: tuple[GameChoice, ...]  # made in the lobby, the latest first
    themes: tuple[Pack, ...]  # the packs that can be picked there
    house_rules: list[str]  # in the lobby the style alone, and in a game all that are in force
    seats: list[SeatView]
    spectators: list[KnownPlayer]  # the first in line first
    devices: list[HardwareAtTable]
    game_id: str | None
    is_dealt: bool
    is_pausing: bool  # once this race is over
    is_paused: bool
    is_last_round: bool
    has_host: bool  # who can be asked now
    is_vacant: bool  # any seated phone may make itself a host
    has_kiosk: bool  # among the table's screens
    is_unattended: bool  # the kiosk is its only screen
    suggestion: Suggestion  # how these people could race evenly
    cup: list[CupRow]  # between games, by place
    has_podium: bool  # the host has ended the evening

    @property
    def is_full(self) -> bool:
        return len(self.seats) >= MAX_SEATS

    def choose(self, **options: object) -> ButtonMessage:
        """The host's tap that changes these of the game's options."""
        action = {"kind": "choose_game", "game": self.setup.game, "options": self.setup.options | options}
        return {"kind": "act", "player": None, "action": action}


@dataclass(frozen=True)
class GameProgress:
    __hash__ = object.__hash__

    id: str
    prompt: str | None
    show: Show | None  # a spin or race, as far as it has got
    voted: frozenset[int]
    question: Choose | Vote | Pause | None  # those put to machines may hold secrets
    jury: tuple[int, ...]  # those of a vote's voters who get a ballot
    audience: AudienceVoted | None  # its votes, as rules has counted them
    spectators_voted: frozenset[str]
    board: JsonObject | None  # the game's own view, once the cards are dealt
    scores: tuple[int, ...]
    rounds: int
    undone: bool
    last_verdict: int | None
    ending: Ending | None
    newcomers: tuple[int, ...]  # seats that were taken at the ending
    awards: dict[int, Award]
    has_sheet: bool  # unless the game has been deleted


@dataclass(frozen=True)
class ScreenView:
    __hash__ = object.__hash__

    page: Page
    language: Language
    room_url: str
    other_urls: tuple[str, ...]  # of the room's machine, in case phones cannot reach that one
    phones_can_join: bool
    awaits_wifi: bool  # rather than a better address, if phones cannot join
    is_host: bool
    has_pin: bool
    is_stranger: bool  # the family has not let this browser in
    is_speaker: bool
    has_own_sound: bool  # as well as the table's speaker
    is_kiosk: bool
    misses_shared_screen: bool  # a big screen, at a table whose shared one has gone
    may_join: bool  # somebody new can sit down from here, or join the audience
    spectator: KnownPlayer | None  # whose phone this is
    mine: list[SeatView]  # those played from this browser
    may_edit: list[SeatView]  # whose profiles
    owner: SeatView | None  # of a phone that plays one seat
    places: list[SeatView]  # for buttons on this screen; one stays, empty, if its seat moves away
    regulars: list[KnownPlayer]  # who could be seated with one tap
    namesakes: list[KnownPlayer]  # of whoever has just typed a name here
    seat_requests: list[SeatRequest]  # for the host to answer
    own_request: SeatRequest | None
    has_controllers: bool
    open_to_controllers: list[SeatView]

    @property
    def on_controllers(self) -> dict[str, int]:
        """This screen's seats that have one, by player."""
        return {player.id: player.seat for player in self.mine if player.controller}

    def act(self, kind: str, by: SeatView | None = None, /, **fields: object) -> ButtonMessage:
        """The tap for an action. Where it does not matter which, any seat will do. The host needs none."""
        player = by or (None if self.is_host else next(iter(self.mine), None))
        return {"kind": "act", "player": player and player.id, "action": {"kind": kind, **fields}}

    def answer(
        self, game: GameProgress, kind: str, by: SeatView | None = None, /, **fields: object
    ) -> ButtonMessage:
        return self.act("answer", by, prompt=game.prompt, answer={"kind": kind, **fields})

    def offers(self, table: TableView, game: GameProgress) -> dict[str, list[OfferedMove]]:
        """The open choices that this screen may make, by the name of the move."""
        offers: dict[str, list[OfferedMove]] = {}
        for choice in game.question.choices if isinstance(game.question, Choose | Vote) else ():
            by = next((player for player in self.mine if player.seat in choice.seats), None)
            if by or (choice.host and self.is_host):
                target = None if choice.target is None else table.seats[choice.target]
                tap = self.answer(game, "chosen", by, move=choice.move, target=choice.target)
                offers.setdefault(choice.move, []).append(OfferedMove(target, tap))
        return offers


class Views(NamedTuple):
    table: TableView
    game: GameProgress | None  # none in the lobby
    screen: ScreenView
    remark: Remark
