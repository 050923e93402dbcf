"""Only games of one preset are compared with each other."""

from collections.abc import Collection
from typing import Literal, get_args

Preset = Literal["classic", "family", "head_start", "stopped"]
PRESETS: tuple[Preset, ...] = get_args(Preset)


def preset_of(house_rules: Collection[str], ended: str) -> Preset:
    if ended == "stopped":
        return "stopped"
    if "head_start" in house_rules:
        return "head_start"
    return "family" if house_rules else "classic"
