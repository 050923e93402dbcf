"""How a device gets new code (docs/devices/protocol.md).

It pulls one stream of bytes: a signed manifest, then the files in the manifest's order.
"""

from typing import Annotated, Literal

from pydantic import Field

from ghostroom_shared.contracts.values import Count, Id, Model, OfBoot, Value

CHUNK_BYTES = 1024
LARGEST_MANIFEST = 8192

Part = Literal["app", "micropython"]
Version = Annotated[str, Field(pattern=r"^[0-9]{1,4}(\.[0-9]{1,4}){1,2}(-[A-Za-z0-9.]{1,20})?$")]


class File(Value):
    path: str  # within the slot
    size: Count
    sha256: str  # hex


class Manifest(Value):
    """Signed for one device and one attempt, so that it is worth nothing anywhere else, or later."""

    format: Literal[1] = 1
    part: Part
    model: Model
    device: Id
    counter: Count  # above any that the device has booted
    version: Version
    micropython: Version  # the oldest that an app runs on, or the image's own
    files: tuple[File, ...]


class Offer(OfBoot):
    """Repeated with every status for as long as the attempt is open and no game is on."""

    kind: Literal["offer"] = "offer"
    counter: Count
    manifest_size: Count
    signature: str  # base64 of RSA-2048, PKCS#1 v1.5 and SHA-256 over the manifest's bytes


class Fetch(OfBoot):
    kind: Literal["fetch"] = "fetch"
    counter: Count
    offset: Count
    size: int = Field(ge=1, le=CHUNK_BYTES)


class Chunk(OfBoot):
    kind: Literal["chunk"] = "chunk"
    counter: Count
    offset: Count
    data: str  # base64; shorter than was asked for only at the end of the stream


class Install(OfBoot):
    """Leave to restart into what is ready. Repeated like an offer."""

    kind: Literal["install"] = "install"
    counter: Count


class Outcome(Value):
    counter: Count
    result: Literal["installed", "refused", "rolled_back"]
    reason: Id | None = None
    detail: str = Field(default="", max_length=200)  # such as the last line of a traceback


class Progress(Value):
    counter: Count
    phase: Literal["downloading", "ready", "trial"]
    done: Count = 0  # bytes of the stream
    total: Count = 0


class UpdateStatus(Value):
    """In the status of a device that has a loader."""

    highest: Count  # the highest counter that it has booted, confirmed or not
    micropython: str = Field(max_length=40)
    progress: Progress | None = None
    last: Outcome | None = None
