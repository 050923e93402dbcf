"""What a room is called in Home Assistant. It all follows from the topic prefix, which is what tells rooms
on one broker apart, so nothing is stored and no restore or reinstall changes an id."""

import re
from hashlib import sha256
from typing import Any

from ghostroom_dashboard.home_assistant.messages import Channel
from ghostroom_shared.settings import Settings


class Naming:
    def __init__(self, settings: Settings) -> None:
        # The demo may have been given the family's settings, and must not take their room's place.
        suffix = "-demo" if settings.demo_pin else ""
        self.room = f"{settings.topic_prefix}/home-assistant{suffix}"
        self.discovery = settings.home_assistant_prefix
        words = re.findall(r"[^\W_]+", settings.topic_prefix + suffix)
        self.name = " ".join(["Ghostroom", *(word for word in words if word.lower() != "ghostroom")])
        # A hash, since a/b and a_b must differ and an id may hold no slash.
        self.id = f"ghostroom_{sha256(self.room.encode()).hexdigest()[:10]}"

    def id_of(self, unit: str) -> str:
        return f"{self.id}_{unit}"

    def entity_id(self, platform: str, key: str) -> str:
        return f"{platform}.{'_'.join(re.findall('[a-z0-9]+', f'{self.name} {key}'.lower()))}"

    def path(self, channel: Channel[Any], key: str = "") -> str:
        return channel.name.format(key, room=self.room, discovery=self.discovery)

    def key_in(self, channel: Channel[Any], path: str) -> str:
        before, _, after = self.path(channel, "+").partition("+")
        return path.removeprefix(before).removesuffix(after)
