"""A release signed for one device, and the messages that carry it there."""

from base64 import b64encode
from dataclasses import dataclass
from typing import Self

from ghostroom_bridge.updates.release import Release
from ghostroom_bridge.updates.signing import SigningKey
from ghostroom_shared.contracts.updates import Chunk, Fetch, Offer
from ghostroom_shared.contracts.values import Model


@dataclass(frozen=True)
class Parcel:
    counter: int
    manifest_size: int
    signature: str
    stream: bytes

    @classmethod
    def signed(cls, release: Release, device: str, model: Model, counter: int, key: SigningKey) -> Self:
        manifest = release.manifest(device, model, counter)
        return cls(counter, len(manifest), key.sign(manifest), manifest + release.content())

    def offer(self, boot: str) -> Offer:
        size = self.manifest_size
        return Offer(boot=boot, counter=self.counter, manifest_size=size, signature=self.signature)

    def chunk(self, fetch: Fetch) -> Chunk:
        data = b64encode(self.stream[fetch.offset : fetch.offset + fetch.size]).decode()
        return Chunk(boot=fetch.boot, counter=self.counter, offset=fetch.offset, data=data)
