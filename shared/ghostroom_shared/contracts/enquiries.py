"""A question to one service, repeated under the same id until it is answered or refused."""

import secrets

from pydantic import Field

from ghostroom_shared.contracts.values import Id, Value


class Enquiry(Value):
    id: Id = Field(default_factory=lambda: secrets.token_urlsafe(12))


class Result(Value):
    to: Id  # the enquiry's
