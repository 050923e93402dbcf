"""The themed packs that a lobby offers. Only the deck knows them, and no lobby waits for it."""

from collections.abc import Callable

from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.library import LibraryRequest, LibraryResult, Pack, Search
from ghostroom_shared.messaging.rpc import Call, RpcClient


class Themes:
    def __init__(self, rpc: RpcClient) -> None:
        self.on_change: list[Callable[[], object]] = []
        self._rpc = rpc
        self._asked: Call[LibraryResult] | None = None
        self._packs: tuple[Pack, ...] = ()

    def offered(self) -> tuple[Pack, ...]:
        """Those that are switched on, as last heard."""
        if self._asked is None:
            self.ask_again()
        return self._packs

    def ask_again(self) -> None:
        if self._asked:
            self._asked.cancel()
        request = LibraryRequest(wish=Search(most=0))
        self._asked = self._rpc.call(topics.LIBRARY_REQUEST, request, self._on_result)

    def _on_result(self, result: LibraryResult) -> None:
        self._packs = tuple(pack for pack in result.packs if pack.theme and pack.is_on)
        for listener in self.on_change:
            listener()
