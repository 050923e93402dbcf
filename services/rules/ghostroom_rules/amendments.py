"""What a correction to the past does to the open tables."""

from collections.abc import Iterable

from ghostroom_rules.table import Table
from ghostroom_shared.contracts.amendments import Amendment, DeleteGame, ForgetPlayer, MergePlayers
from ghostroom_shared.contracts.commands import Refused


def amend(tables: Iterable[Table], amendment: Amendment, at: int) -> list[Table]:
    """The tables that it changes, or `Refused`. No undo may bring back what an amendment takes away."""
    if isinstance(amendment, MergePlayers) and amendment.player == amendment.into:
        raise Refused("invalid", "Choose two different players.")
    return [changed.but(position=at) for table in tables if (changed := _amended(table, amendment))]


def _amended(table: Table, amendment: Amendment) -> Table | None:
    setups = (table.setup, table.match.setup) if table.match else (table.setup,)
    seated = {player.id for setup in setups for player in setup.players}
    match amendment:
        case DeleteGame(game=game) if table.match and table.match.id == game:
            if table.running:
                raise Refused("out_of_turn", "That game is still being played.")
            return table.but(match=table.match.but(verdict_at=None))
        case MergePlayers(player=gone) | ForgetPlayer(player=gone) if gone in seated:
            if table.running:
                raise Refused("out_of_turn", "That player is in a game. Finish or end it first.")
            others = tuple(player for player in table.setup.players if player.id != gone)
            setup = table.setup.but(players=others, audience=table.setup.audience.only(*(seated - {gone})))
            return table.but(setup=setup, gathering=True, match=None)
    return None
