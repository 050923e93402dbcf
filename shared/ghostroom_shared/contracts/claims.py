from pydantic import Field

from ghostroom_shared.contracts.values import Id, ServiceName, Value


class Claim(Value):
    """A process says that the prefix is its room's: on every connect, and in answer to a junior rival."""

    token: Id  # the process
    room: Id  # its data folder
    name: Id  # a service's, or `room` for what starts all five
    services: frozenset[ServiceName]  # that the folder is the home of
    seconds: float = Field(ge=0)  # for which it has held the prefix; 0 while it waits for objections
    against: Id | None = None  # the token of a rival, which must go
