"""A table as one screen may see it. Templates are given this and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from ghostroom_dashboard.devices.units import Fitting
from ghostroom_dashboard.players.avatars import ROBOT
from ghostroom_dashboard.players.profiles import Players
from ghostroom_dashboard.table.screens import Page, Screen
from ghostroom_dashboard.table.seat_moves import Knock
from ghostroom_dashboard.table.seating import Holders
from ghostroom_shared.contracts.cards import Friend
from ghostroom_shared.contracts.devices import RaceShow, Show
from ghostroom_shared.contracts.prompts import Choice, Choose, Pause, Vote
from ghostroom_shared.contracts.sheets import Award
from ghostroom_shared.contracts.tables import GameView, Setup, TableState
from ghostroom_shared.contracts.values import Language
from ghostroom_shared.network import is_loopback_url

REGULARS_OFFERED = 16


@dataclass(frozen=True)
class Sitter:
    seat: int
    player: str
    name: str
    bot: bool
    claimed: bool  # by some browser; if not, the seat is played from the host's
    mine: bool  # played from this browser
    on_pad: bool  # has a box of a real pad that is working
    playing: bool
    score: int
    avatar: str = ROBOT
    language: Language = "en"
    age: int | None = None
    has_profile: bool = False


@dataclass(frozen=True)
class Offer:
    target: Sitter | None
    tap: dict[str, object]


@dataclass(frozen=True)
class Scene:
    page: Page
    table: str
    room_url: str
    host: bool
    setup: Setup
    seats: list[Sitter]
    regulars: dict[str, str]  # who could be seated with one tap
    game: GameView | None
    last_verdict: int | None
    prompt: str | None
    question: Choose | Vote | Pause | None  # those put to machines may hold secrets
    voted: frozenset[int]
    show: Show | None
    fittings: list[Fitting]  # the table's real Hand and pad
    language: Language = "en"
    pictures: dict[str, str] = field(default_factory=dict)  # the regulars' avatars
    is_speaker: bool = False
    is_kiosk: bool = False
    has_kiosk: bool = False  # among the table's screens
    is_unattended: bool = False  # the kiosk is its only screen
    awaits_wifi: bool = False  # rather than a better address, if phones cannot join
    may_take_over: bool = False  # as the host of the kiosk's table
    free_seats: list[Sitter] = field(default_factory=list)  # those that this screen may simply take
    knocks: list[Knock] = field(default_factory=list)  # for the host to answer
    asking: Knock | None = None  # this browser's own
    has_sheet: bool = True  # unless its game has been deleted
    awards: dict[int, Award] = field(default_factory=dict)
    suggested_head_starts: dict[str, int] = field(default_factory=dict)

    @property
    def mine(self) -> list[Sitter]:
        return [sitter for sitter in self.seats if sitter.mine]

    @property
    def winners(self) -> list[Sitter]:
        return (
            [self.seats[seat] for seat in self.game.ending.winners] if self.game and self.game.ending else []
        )

    @property
    def phones_can_join(self) -> bool:
        return not is_loopback_url(self.room_url)

    @property
    def is_paused(self) -> bool:
        return isinstance(self.question, Pause)

    @property
    def house_rules(self) -> list[str]:
        rules = self.setup.options.get("house_rules")
        return [str(rule) for rule in rules] if isinstance(rules, list) else []

    @cached_property
    def grabs(self) -> dict[Friend, list[int]]:
        """Who has each friend so far in a race. Where everyone scores, others would copy, so only oneself."""
        touches = self.show.touches if isinstance(self.show, RaceShow) else ()
        if "everyone_scores" in self.house_rules:
            own = self.mine[0].seat if self.page == "play" and len(self.mine) == 1 else None
            touches = tuple(touch for touch in touches if touch.seat == own)
        return {touch.friend: [touch.seat] for touch in reversed(touches)}

    @property
    def layout(self) -> str:
        if self.game is None:
            return "lobby"
        return "ending" if self.game.ending else f"playing {self.setup.game}"

    def act(self, kind: str, by: Sitter | None = None, /, **fields: object) -> dict[str, object]:
        """The tap for an action. Where it does not matter which, any seat will do. The host needs none."""
        sitter = by or (None if self.host else next(iter(self.mine), None))
        return {"kind": "act", "player": sitter and sitter.player, "action": {"kind": kind, **fields}}

    def choose(self, **options: object) -> dict[str, object]:
        return self.act("choose_game", game=self.setup.game, options=self.setup.options | options)

    def answer(self, kind: str, by: Sitter | None = None, /, **fields: object) -> dict[str, object]:
        return self.act("answer", by, prompt=self.prompt, answer={"kind": kind, **fields})

    def offers(self, *moves: str) -> list[Offer]:
        """Those of the open choices with these names that this screen may make."""
        choices: Iterable[Choice] = self.question.choices if isinstance(self.question, Choose | Vote) else ()
        offers = []
        for choice in choices:
            by = next((sitter for sitter in self.mine if sitter.seat in choice.seats), None)
            if choice.move in moves and (by or (choice.host and self.host)):
                target = None if choice.target is None else self.seats[choice.target]
                offers.append(
                    Offer(target, self.answer("chosen", by, move=choice.move, target=choice.target))
                )
        return offers


def scene_for(
    screen: Screen,
    table: TableState,
    show: Show | None,
    holders: Holders,
    players: Players,
    fittings: list[Fitting],
) -> Scene:
    game, prompt = table.game, table.prompt
    seated = [player.id for player in table.setup.players]
    regulars = [] if game else [each.id for each in players.regulars(but=seated)[:REGULARS_OFFERED]]
    labels = players.labels(seated, then=regulars)
    mine = holders.seats_of(screen.browser, table.setup)
    avatars = players.avatars(seated)
    own = [
        player for player in seated if screen.page == "play" and holders.claims.get(player) == screen.browser
    ]
    language = (players.profile(own[0]).language if own else None) or screen.language
    pads = [each for each in fittings if each.model == "pad" and each.online and not each.faults]
    return Scene(
        page=screen.page,
        table=table.id,
        room_url=screen.room_url,
        host=holders.host == screen.browser,
        setup=table.setup,
        seats=[
            Sitter(
                seat=seat,
                player=player.id,
                name=labels[player.id],
                bot=player.bot,
                claimed=player.id in holders.claims,
                mine=seat in mine,
                on_pad=any(player.id in pad.placed for pad in pads),
                playing=game is None or seat in game.playing,
                score=game.scores[seat] if game else 0,
                avatar=avatars[player.id],
                language=players.profile(player.id).language or language,
                age=players.profile(player.id).age,
                has_profile=player.id in players,
            )
            for seat, player in enumerate(table.setup.players)
        ],
        regulars={player: labels[player] for player in regulars},
        game=game,
        last_verdict=None if table.reseated else table.last_verdict,  # no slip may unseat a newcomer
        prompt=prompt.id if prompt else None,
        question=prompt.question if prompt and isinstance(prompt.question, Choose | Vote | Pause) else None,
        voted=frozenset(prompt.votes if prompt else ()),
        show=show,
        fittings=fittings,
        language=language,
        pictures={player: players.avatars([player])[player] for player in regulars},
    )
