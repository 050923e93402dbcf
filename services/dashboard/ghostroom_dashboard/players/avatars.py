"""The pictures by which a player who cannot read finds their seat."""

from collections.abc import Collection, Iterable, Sequence
from typing import Literal, get_args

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


def least_worn(worn: Sequence[str], but: Collection[str] = ()) -> Avatar:
    return min((avatar for avatar in AVATARS if avatar not in but), key=worn.count)


def shared_out(wishes: Iterable[Avatar | None]) -> list[Avatar]:
    """No two alike: the first to wish for a picture gets it, and the others get a spare one."""
    wished = list(wishes)
    given: list[Avatar] = []
    for wish in wished:
        given.append(wish if wish and wish not in given else least_worn([*given, *filter(None, wished)]))
    return given
