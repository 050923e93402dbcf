"""The texts of cards as each game showed them, so that editing or deleting a card changes no score sheet.

A game takes part if its board has `round.card` and `wording`. Most games show the same built-in cards, so a
text is stored once, under its hash.
"""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, bindparam, delete, select

from ghostroom_dashboard.history.models import Wording
from ghostroom_dashboard.schema import card_texts, wordings
from ghostroom_shared.contracts.facts import CardSeen
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import GameView

_ADD_TEXTS = "INSERT OR IGNORE INTO card_texts (id, texts) VALUES (?, ?)"
_ADD_WORDING = "INSERT OR REPLACE INTO wordings (game, card, texts_id, position) VALUES (?, ?, ?, ?)"
_SHOWINGS = (
    select(wordings.c.card, card_texts.c.texts)
    .join(card_texts, card_texts.c.id == wordings.c.texts_id)
    .order_by(wordings.c.position)
)
_IS_THE_CARD = wordings.c.card == bindparam("card")
_ITS_LAST_GAME = select(wordings.c.game).where(_IS_THE_CARD).order_by(wordings.c.position.desc()).limit(1)
_LAST_SHOWINGS = _SHOWINGS.where(
    _IS_THE_CARD, wordings.c.game == _ITS_LAST_GAME.correlate(None).scalar_subquery()
)


def store_wording(connection: Connection, entry: LogEntry, game: GameView) -> None:
    """A card shows its two tasks when it is drawn, and its penalty only once that is owed."""
    board = game.board or {}
    match board:
        case {"round": {"card": str(card)}, "wording": dict(wording)}:
            is_drawn = any(isinstance(fact, CardSeen) and fact.card == card for fact in entry.facts)
            if is_drawn or ("penalty" in wording and not game.ending):
                texts = to_json({"wording": wording, "translations": board.get("translations", {})})
                key = int.from_bytes(sha256(texts).digest()[:8], signed=True)
                connection.exec_driver_sql(_ADD_TEXTS, (key, texts.decode()))
                connection.exec_driver_sql(_ADD_WORDING, (game.id, card, key, entry.position))


def delete_wordings(connection: Connection, game: str) -> None:
    connection.execute(delete(wordings).where(wordings.c.game == game))
    connection.execute(delete(card_texts).where(card_texts.c.id.not_in(select(wordings.c.texts_id))))


def wordings_in(connection: Connection, game: str) -> dict[str, Wording]:
    return _read(connection.execute(_SHOWINGS.where(wordings.c.game == game)))


def last_wording_of(connection: Connection, card: str) -> Wording | None:
    return _read(connection.execute(_LAST_SHOWINGS, {"card": card})).get(card)


def _read(showings: Iterable[Any]) -> dict[str, Wording]:
    """Each showing adds to the earlier ones, so a card that comes again keeps the penalty that was owed."""
    found: dict[str, Wording] = {}
    for card, texts in showings:
        found[card] = found[card].updated(Wording(**texts)) if card in found else Wording(**texts)
    return found
