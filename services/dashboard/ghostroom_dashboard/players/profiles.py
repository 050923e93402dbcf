"""The players' profiles: name, picture, language and age. The log knows a player only by id."""

import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from datetime import date
from typing import Literal, NamedTuple, get_args

from sqlalchemy import Connection, Engine, delete, insert, select, update

from ghostroom_dashboard.players import ages
from ghostroom_dashboard.players.names import distinct_labels, name_key
from ghostroom_dashboard.schema import players
from ghostroom_shared.contracts.amendments import ForgetPlayer, MergePlayers
from ghostroom_shared.contracts.cards import AGE_BANDS, MIN_AGE, Audience, Performer
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import BOTS, Setup
from ghostroom_shared.contracts.values import Language
from ghostroom_shared.storage.database import empty_journal

# The pictures by which a player who cannot read finds their seat.
Avatar = Literal[
    "fox",
    "owl",
    "cat",
    "whale",
    "lion",
    "bunny",
    "octopus",
    "panda",
    "dinosaur",
    "unicorn",
    "penguin",
    "bear",
]
AVATARS: tuple[Avatar, ...] = get_args(Avatar)
ROBOT = "robot"


def least_used_avatar(in_use: Sequence[str], but: Collection[str] = ()) -> Avatar:
    return min((avatar for avatar in AVATARS if avatar not in but), key=in_use.count)


def distinct_avatars(wishes: Iterable[Avatar | None]) -> list[Avatar]:
    """No two alike: the first to wish for a picture gets it, and the others get a spare one."""
    wished = list(wishes)
    given: list[Avatar] = []
    for wish in wished:
        given.append(
            wish if wish and wish not in given else least_used_avatar([*given, *filter(None, wished)])
        )
    return given


_BOT_NAMES = ("Bolt", "Pixel", "Gizmo", "Widget", "Sprocket", "Tinker", "Beep", "Boop")
BOT_NAMES = {bot.id: name for bot, name in zip(BOTS, _BOT_NAMES, strict=True)}
STRANGER = "Somebody"  # seated by another program, with no profile here


class Profile(NamedTuple):
    number: int
    id: str
    name: str
    guest: bool  # not offered in later lobbies
    avatar: Avatar | None = None
    language: Language | None = None  # if not, that of whichever screen they look at
    born_by: date | None = None
    stays_seated: bool = False  # is given no task that needs them on their feet

    @property
    def age(self) -> int | None:
        """Whole years today. Whoever has none may be as young as any."""
        return ages.age_of(self.born_by) if self.born_by else None

    @property
    def is_a_child(self) -> bool:
        """One of the family's. A regular with no age may be one."""
        return not (self.guest or ages.is_grown_up(self.age))

    @property
    def birth_year(self) -> int | None:
        return self.born_by.year if self.born_by else None


class Profiles:
    def __init__(self, database: Engine) -> None:
        self._database = database
        self.on_forget: list[Callable[[], object]] = []  # called before the change is committed
        self.on_change: list[Callable[[str], object]] = []  # with the player, afterwards
        with database.connect() as connection:
            rows = connection.execute(select(players).order_by(players.c.number))
            self._profiles = {row.id: Profile._make(row) for row in rows}

    def add(
        self,
        name: str,
        guest: bool,
        language: Language | None = None,
        beside: Sequence[str] = (),
        avatar: Avatar | None = None,
        age: int | None = None,
    ) -> str:
        """Unless given a picture, they get one that nobody `beside` them has, and few regulars."""
        player = secrets.token_hex(8)
        avatar = avatar or least_used_avatar(self._avatars_in_use(), but=self.avatars(beside).values())
        born_by = ages.born_by(age)
        with self._database.begin() as connection:
            row = connection.execute(
                insert(players)
                .values(id=player, name=name, guest=guest, avatar=avatar, language=language, born_by=born_by)
                .returning(players)
            ).one()
        self._profiles[player] = Profile._make(row)
        return player

    def give_pictures(self) -> None:
        """To regulars from before there were any, so that theirs is the same at every table."""
        for regular in self.regulars():
            if regular.avatar is None:
                self.change(regular.id, avatar=least_used_avatar(self._avatars_in_use()))

    def change(self, player: str, **changes: object) -> None:
        with self._database.begin() as connection:
            profile = _changed(connection, player, changes)
        self._profiles[player] = profile
        for listener in self.on_change:
            listener(player)

    def remove(self, player: str) -> None:
        with self._database.begin() as connection:
            connection.execute(delete(players).where(players.c.id == player))
        self._profiles.pop(player, None)

    def apply(self, connection: Connection, entry: LogEntry) -> None:
        """Reads the file and not the cache, since a batch that fails is applied again."""
        match entry.amendment:
            case ForgetPlayer(player=player):
                self._remove(connection, player)
                for listener in self.on_forget:
                    listener()
            case MergePlayers(player=player, into=into):
                both = connection.execute(select(players).where(players.c.id.in_((player, into))))
                known = {row.id: Profile._make(row) for row in both}
                if len(known) == 2:
                    self._profiles[into] = _changed(connection, into, _merged(known[into], known[player]))
                self._remove(connection, player)

    def leave_no_trace(self) -> bool:
        """Of removed profiles. False if that must be tried again."""
        return empty_journal(self._database)

    def regulars(self) -> list[Profile]:
        return [profile for profile in self._profiles.values() if not profile.guest]

    def in_order(self) -> list[Profile]:
        """Regulars in the order in which they first came, then guests from the latest back."""
        return sorted(self, key=lambda each: (each.guest, -each.number if each.guest else each.number))

    def called(self, name: str) -> list[Profile]:
        wanted = name_key(name)
        return [profile for profile in self.in_order() if name_key(profile.name) == wanted]

    def __contains__(self, player: str) -> bool:
        return player in self._profiles

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._profiles.values())

    def profile(self, player: str) -> Profile:
        return self._profiles.get(player) or Profile(0, player, BOT_NAMES.get(player, STRANGER), guest=True)

    def name(self, player: str) -> str:
        return self.profile(player).name

    def labels(self, group: Sequence[str], then: Sequence[str] = ()) -> dict[str, str]:
        """Of two namesakes in a group, the same one is always the second."""
        in_order = [*sorted(group, key=self._number), *then]
        labels = dict(zip(in_order, distinct_labels(map(self.name, in_order)), strict=True))
        return {player: labels[player] for player in (*group, *then)}

    def labels_in_the_room(self, group: Sequence[str]) -> dict[str, str]:
        """Numbered among all their namesakes, so that a profile has one label on every list."""
        names = {name_key(self.name(player)) for player in group}
        return self.labels([profile.id for profile in self if name_key(profile.name) in names])

    def avatars(self, group: Sequence[str]) -> dict[str, str]:
        people = sorted((player for player in group if player not in BOT_NAMES), key=self._number)
        given = dict(
            zip(people, distinct_avatars(self.profile(player).avatar for player in people), strict=True)
        )
        return {player: given.get(player, ROBOT) for player in group}

    def known_ages(self, players: Iterable[str]) -> dict[str, int]:
        """As cards and head starts take them, which know nobody under four."""
        return {player: max(age, MIN_AGE) for player in players if (age := self.profile(player).age)}

    def audience(self, setup: Setup) -> Audience:
        """`youngest` goes into the log, so it is only an age band. Bots get the cards of that band."""
        people = [self.profile(player.id) for player in setup.players if not player.bot]
        performers = {
            person.id: Performer(age=max(person.age or 0, MIN_AGE), stays_seated=person.stays_seated)
            for person in people
        }
        age = min((performer.age for performer in performers.values()), default=MIN_AGE)
        youngest = max(band for band in AGE_BANDS if band <= age)
        return Audience(
            youngest=youngest,
            languages=tuple(sorted({person.language or "en" for person in people})),
            performers={player.id: Performer(age=youngest) for player in setup.players} | performers,
        )

    def _remove(self, connection: Connection, player: str) -> None:
        connection.execute(delete(players).where(players.c.id == player))
        self._profiles.pop(player, None)

    def _avatars_in_use(self) -> list[str]:
        return [regular.avatar for regular in self.regulars() if regular.avatar]

    def _number(self, player: str) -> int:
        return self.profile(player).number


def _changed(connection: Connection, player: str, changes: dict[str, object]) -> Profile:
    row = connection.execute(update(players).where(players.c.id == player).values(changes).returning(players))
    return Profile._make(row.one())


def _merged(kept: Profile, gone: Profile) -> dict[str, object]:
    return {
        "guest": kept.guest and gone.guest,
        "language": kept.language or gone.language,
        "born_by": kept.born_by or gone.born_by,
        "stays_seated": kept.stays_seated or gone.stays_seated,
    }
