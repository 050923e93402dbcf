"""Gathers each screen's `Scene` from the parts of the dashboard that know something about its table."""

from collections.abc import Callable
from dataclasses import dataclass

from ghostroom_dashboard.devices.units import Units
from ghostroom_dashboard.players.profiles import Players
from ghostroom_dashboard.table.advice import Advice
from ghostroom_dashboard.table.kiosk import Kiosk
from ghostroom_dashboard.table.scene import Scene
from ghostroom_dashboard.table.screens import Screen, Screens
from ghostroom_dashboard.table.seat_moves import SeatMoves
from ghostroom_dashboard.table.seating import KIOSK, Seating
from ghostroom_dashboard.table.sitters import sitters_at
from ghostroom_shared.contracts.prompts import Choose, Pause, Vote
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Language

REGULARS_OFFERED = 16
PUT_TO_PEOPLE = (Choose, Vote, Pause)


@dataclass(frozen=True)
class Staging:
    screens: Screens
    seating: Seating
    players: Players
    units: Units
    moves: SeatMoves
    advice: Advice
    kiosk: Kiosk
    is_deleted: Callable[[TableState], bool]
    is_on_wifi: bool  # rather than in a container, which does not know the network's address

    def scene(self, screen: Screen, table: TableState) -> Scene:
        holders, fittings, prompt = self.seating.at(table.id), self.units.at(table.id), table.prompt
        language = self._language(screen, table)
        seats = sitters_at(table, self.players, holders, fittings, language)
        regulars = {} if table.game else self._regulars([sitter.player for sitter in seats])
        is_host, knocks = self.seating.is_host(table.id, screen.browser), self.moves.knocks(table)
        browsers = {each.browser for each in self.screens.at(table.id)}
        return Scene(
            page=screen.page,
            table=table.id,
            room_url=screen.room_url,
            language=language,
            host=is_host,
            setup=table.setup,
            seats=seats,
            mine=[seats[seat] for seat in holders.seats_of(screen.browser, table.setup)],
            regulars=regulars,
            pictures={player: self.players.avatars([player])[player] for player in regulars},
            game=table.game,
            last_verdict=None if table.reseated else table.last_verdict,  # no slip may unseat a newcomer
            prompt=prompt.id if prompt else None,
            question=prompt.question if prompt and isinstance(prompt.question, PUT_TO_PEOPLE) else None,
            voted=frozenset(prompt.votes if prompt else ()),
            show=self.screens.show(table),
            fittings=fittings,
            is_speaker=self.screens.speaker(table.id) is screen,
            is_kiosk=screen.browser == KIOSK,
            has_kiosk=KIOSK in browsers,
            is_unattended=browsers == {KIOSK},
            awaits_wifi=screen.browser == KIOSK and self.is_on_wifi,
            may_take_over=self.kiosk.may_take_over(screen),
            free_seats=[
                sitter
                for sitter in seats
                if not (sitter.bot or sitter.claimed or self.moves.why_not(screen, table, sitter.player))
            ],
            knocks=knocks if is_host else [],
            asking=next((knock for knock in knocks if knock.browser == screen.browser), None),
            has_sheet=not self.is_deleted(table),
            awards=self.advice.awards(table),
            suggested_head_starts=self.advice.head_starts(table) or {},
        )

    def _language(self, screen: Screen, table: TableState) -> Language:
        """A phone speaks its player's."""
        claims = self.seating.at(table.id).claims if screen.page == "play" else {}
        owner = next((each.id for each in table.setup.players if claims.get(each.id) == screen.browser), None)
        return (self.players.profile(owner).language if owner else None) or screen.language

    def _regulars(self, seated: list[str]) -> dict[str, str]:
        regulars = [each.id for each in self.players.regulars(but=seated)[:REGULARS_OFFERED]]
        labels = self.players.labels(seated, then=regulars)
        return {player: labels[player] for player in regulars}
