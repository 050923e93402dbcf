"""T3."""

from ghostroom_shared.contracts.cards import Audience
from ghostroom_shared.contracts.commands import SitDown, StandUp, StartGame
from ghostroom_shared.contracts.facts import PlayerJoined, Undone
from ghostroom_shared.contracts.prompts import Choose, Spun
from ghostroom_shared.contracts.tables import Player
from tests.support.table import FROG, HOST, A, B, C, D, FingerTable, GrabTable, action_cards, refused


def test_a_latecomer_has_no_cards_and_a_joker_and_plays_from_the_next_round():
    table = FingerTable()
    table.succeed(A)
    table.join()
    assert (table.facts[-1].seat, table.facts[-1].setup.players) == (D, table.state.setup.players)
    assert (table.scores, table.state.game.joined) == ((1, 0, 0, 0), {D: 1})
    table.spin_to(D)
    table.choose(D, "joker", A)
    assert table.board["round"]["reader"] == A


def test_a_turn_under_way_keeps_its_prompt_and_its_judges():
    table = FingerTable()
    table.spin_to(A)
    table.choose(A, "dare")
    before = table.state.prompt
    table.join()
    assert table.state.prompt == before
    table.vote(B, True)
    assert table.last_round.record["playing"] == [A, B, C]
    assert table.state.game.joined == {D: 1}


def test_a_race_under_way_goes_on_without_them_and_a_void_one_is_no_round():
    table = GrabTable(seats=2).flip()
    table.join()
    assert table.question.seats == (A, B)
    table.grab(present=())
    table.join()
    assert table.question.seats == (A, B, C)
    table.grab((C, FROG))
    assert table.question.seats == (A, B, C, D)
    assert (table.scores, table.state.game.joined) == ((0, 0, 1, 0), {C: 0, D: 1})


def test_a_ninth_and_somebody_who_has_a_seat_are_refused():
    with refused("invalid", "full"):
        FingerTable(seats=8).join()
    with refused("invalid", "already"):
        FingerTable().do(SitDown(player=Player(id="player-0")))


def test_a_latecomer_ends_the_wait_for_a_second_player():
    table = FingerTable(seats=2)
    table.sit_out(A)
    table.join()
    table.spin_to(C)
    assert table.board["round"]["playing"] == [B, C]


def test_with_fair_turns_a_latecomer_is_due():
    table = FingerTable(seats=2, house_rules=["fair_turns"])
    table.succeed(A)
    table.succeed(B)
    table.join()
    table.choose(HOST, "spin")
    assert table.question.seats == (C,)


def test_undo_keeps_a_latecomer_and_moves_their_first_round():
    table = GrabTable(seats=2).flip()
    table.grab((A, FROG))
    table.grab((A, FROG))
    table.join()
    table.undo()
    assert (table.scores, table.state.game.joined) == ((1, 0, 0), {C: 1})
    assert table.flip().question.seats == (A, B, C)
    assert sum(isinstance(fact, PlayerJoined) for fact in table.facts) == 1


def test_a_latecomer_brings_their_own_head_start_and_changes_nobody_elses():
    table = GrabTable(seats=2, house_rules=["head_start"], head_start_ms={"player-0": 100})
    options = table.state.setup.options
    for changed in ({"head_start_ms": {"player-2": 900}}, {"goal": 3}):
        with refused("not_allowed"):
            table.join(options=options | changed)
    table.join(options=options | {"head_start_ms": {"player-0": 100, "player-2": 900}})
    assert table.facts[-1].setup.options["head_start_ms"]["player-2"] == 900
    assert table.flip().question.head_start_ms == {A: 100, C: 900}


class TestTheDeck:
    def test_one_that_is_too_small_is_dealt_anew_once_the_round_is_over(self):
        table = FingerTable(seats=2, cards=12).lay_out([5, 2])
        table.deck = action_cards(17)
        table.choose(HOST, "spin")
        table.join()
        table.answer(Spun(seat=B), None, "bridge")
        played = table.board["round"]["card"]
        table.choose(B, "dare")
        assert table.board["stock"] == 4
        table.verdict(True)
        assert (table.scores, table.board["stock"]) == ((5, 3, 0), 9)
        assert played not in table.cards.stock

    def test_cards_that_are_too_old_for_the_latecomer_leave_the_game(self):
        table = FingerTable(start=False)
        table.deck = [card.but(id=f"old-{card.id}", from_age=10) for card in action_cards(50)]
        table.do(StartGame(audience=Audience(youngest=10)))
        table.succeed(A)
        table.deck_is_awake = False
        table.join(audience=Audience(youngest=10))
        assert isinstance(table.question, Choose)
        table.join(audience=Audience(youngest=4))
        assert (table.question.kind, table.question.audience) == ("deal", Audience(youngest=4))
        table.deck, table.deck_is_awake = action_cards(50), True
        table.sit_out(B)  # any move wakes this deck
        assert table.scores == (1, 0, 0, 0, 0)
        assert not any(card.startswith("old") for card in table.cards.stock + table.cards.piles[A])

    def test_a_deal_that_is_still_awaited_is_asked_for_again(self):
        table = FingerTable(start=False)
        table.deck_is_awake = False
        table.do(StartGame())
        before = table.state.prompt.id
        table.join()
        assert table.state.prompt.id != before
        assert table.scores == (0, 0, 0, 0)


class TestAtTheEnding:
    def won(self):
        table = FingerTable(seats=2, goal=1)
        table.succeed(A)
        return table

    def test_a_newcomer_leaves_the_game_as_it_was_and_plays_the_rematch(self):
        table = self.won()
        facts = list(table.facts)
        table.join()
        assert (table.facts, table.state.game.newcomers, table.scores) == (facts, (C,), (1, 0, 0))
        table.do(StartGame())
        assert (table.state.game.playing, table.state.game.joined) == ((A, B, C), {})

    def test_only_a_newcomer_can_stand_up(self):
        table = self.won()
        table.join()
        with refused("too_late"):
            table.do(StandUp(player="player-1"))
        table.do(StandUp(player="player-2"), C)
        assert table.scores == (1, 0)

    def test_undoing_the_win_makes_them_a_latecomer(self):
        table = self.won()
        table.join()
        table.undo()
        assert [type(fact) for fact in table.facts[-2:]] == [Undone, PlayerJoined]
        assert (table.state.game.newcomers, table.state.game.playing) == ((), (A, B, C))
