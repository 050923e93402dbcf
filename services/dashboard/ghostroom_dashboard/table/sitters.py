from typing import NamedTuple

from ghostroom_dashboard.devices.units import Fitting
from ghostroom_dashboard.players.profiles import Players
from ghostroom_dashboard.table.seating import Holders
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Language


class Sitter(NamedTuple):
    """The same from move to move and on every screen of one language, so that what shows it can be kept."""

    seat: int
    player: str
    name: str
    bot: bool
    claimed: bool  # by some browser; if not, the seat is played from the host's
    on_pad: bool  # has a box of a real pad that is working
    playing: bool
    avatar: str
    language: Language
    age: int | None
    has_profile: bool


def sitters_at(
    table: TableState, players: Players, holders: Holders, fittings: list[Fitting], language: Language
) -> list[Sitter]:
    game, seated = table.game, [player.id for player in table.setup.players]
    labels, avatars = players.labels(seated), players.avatars(seated)
    pads = [each for each in fittings if each.model == "pad" and each.online and not each.faults]
    on_pads = {player for pad in pads for player in pad.placed}
    return [
        Sitter(
            seat=seat,
            player=player.id,
            name=labels[player.id],
            bot=player.bot,
            claimed=player.id in holders.claims,
            on_pad=player.id in on_pads,
            playing=game is None or seat in game.playing,
            avatar=avatars[player.id],
            language=players.profile(player.id).language or language,
            age=players.profile(player.id).age,
            has_profile=player.id in players,
        )
        for seat, player in enumerate(table.setup.players)
    ]
