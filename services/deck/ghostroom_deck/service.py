"""The deck service: it answers prompts to deal and to shuffle, and requests to the card library."""

from ghostroom_deck.games import DealContext, deal_deck
from ghostroom_deck.library import Library
from ghostroom_deck.snapshot import LibrarySnapshot
from ghostroom_deck.store import Store
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.library import LibraryRequest, LibraryResult
from ghostroom_shared.contracts.prompts import Answer, Deal, Shuffle, Shuffled
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.messaging.follower import Follower
from ghostroom_shared.messaging.open_tables import OpenTables
from ghostroom_shared.messaging.rpc import send_answer, serve
from ghostroom_shared.runtime.service import ServiceContext, as_service


class Deck:
    """Remembers no answer: any fair shuffle will do, and the rules service keeps the first it hears."""

    def __init__(self, context: ServiceContext) -> None:
        self._bus = context.bus
        self._chance = context.chance
        self._store = Store(context.settings.data_dir)
        self._follower = Follower("deck", context.bus, context.clock, self._store.database, self._store.apply)
        context.vitals["position"] = lambda: self._follower.position
        self._library = Library(self._store.database)
        OpenTables(context.bus, self._on_table)
        serve(context.bus, topics.LIBRARY_REQUEST, self._on_request)

    def close(self) -> None:
        self._follower.flush()
        self._store.database.dispose()

    def _on_request(self, request: LibraryRequest, _: str) -> LibraryResult:
        self._follower.flush()  # a player may just have been merged or forgotten
        return self._library.answer(request)

    def _on_table(self, table: TableState) -> None:
        if table.prompt is None:
            return
        answer: Answer
        match table.prompt.question:
            case Deal() as deal:
                luck = self._chance.on("deal", table.position)
                answer = deal_deck(DealContext(deal, luck, self._up_to_date))
            case Shuffle(cards=count):
                luck = self._chance.on("shuffle", table.position)
                answer = Shuffled(order=luck.sample(range(count), count))
            case _:
                return
        send_answer(self._bus, "deck", table.id, table.prompt.id, answer)

    def _up_to_date(self) -> LibrarySnapshot:
        self._follower.flush()  # a rematch must know the cards of the game that has just ended
        return self._library.snapshot()


service = as_service(Deck)
