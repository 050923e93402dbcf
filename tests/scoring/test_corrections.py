"""After any change to the past, the statistics are those of a room in which it had always been so."""

from random import Random

import pytest
from sqlalchemy import event, func, select

from ghostroom_scoring import store
from ghostroom_scoring.head_starts import FEWEST_ROUNDS
from ghostroom_scoring.schema import schema
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.amendments import (
    AmendRequest,
    DeleteGame,
    ForgetPlayer,
    MergePlayers,
    RedateGame,
)
from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.statistics import StatisticsRequest
from tests.support.races import Races, head_starts
from tests.support.scoring import ScriptedScoring, local, race, turn

FAMILY = ["ann", "ben", "cat", "dan"]


def some_game(luck, players):
    """As the arguments of `Scorebook.play`."""
    game = luck.choice(["finger", "grab"])
    if game == "finger":
        tasks = [(luck.choice(["truth", "dare"]), luck.choice(["done", "refused"])) for _ in range(2)]
        rounds = [turn(luck.randrange(2), *task, joker_to=luck.choice([None, 1])) for task in tasks]
    else:
        touch = (luck.randrange(2), luck.choice(FRIENDS[:2]), luck.uniform(300, 900))
        rounds = [race({"frog": "green"}, touch, scores=[luck.randrange(3) for _ in players])]
    scores = {player: luck.randrange(4) for player in players}
    return scores, rounds, {"game": game, "on": f"2026-01-{luck.randrange(29, 32)}T19:00"}


def everything(book):
    """But for the games' ids."""
    found = [book.read(game=game, player=who) for game in (None, "finger", "grab") for who in (None, "ann")]
    return [each.model_dump(exclude={"records": {"__all__": {"game_id"}}}) for each in found]


@pytest.mark.parametrize("seed", range(4))
def test_undoing_deleting_redating_and_merging_leave_what_never_needing_to_would_have(
    book, tmp_path, monkeypatch, seed
):
    monkeypatch.setattr(store, "GAMES_A_SLICE", 3)
    luck, games = Random(seed), {}
    for _ in range(40):
        step, old = luck.random(), luck.choice([*games, "unknown"])
        if step < 0.55 or (old == "unknown" and step < 0.65):
            players = [luck.choice([who, f"{who}-again"]) for who in luck.sample(FAMILY, luck.randint(2, 4))]
            scores, rounds, how = game = some_game(luck, players)
            games[book.play(scores, *rounds, **how)] = game
        elif step < 0.65:
            book.undo(old)
            del games[old]
        elif step < 0.75:
            book.amend(DeleteGame(game=old))
            games.pop(old, None)
        elif step < 0.85:
            on = f"2025-{luck.randrange(10, 13)}-01T02:00"
            book.amend(RedateGame(game=old, started=local(on)))
            if old in games:
                games[old][2]["on"] = on
        elif step < 0.95:
            who = luck.choice(FAMILY)
            book.amend(MergePlayers(player=f"{who}-again", into=who))
            for name, (scores, *rest) in games.items():
                games[name] = (
                    {who if each.startswith(who) else each: score for each, score in scores.items()},
                    *rest,
                )
        else:
            book.store.catch_up()

    always = ScriptedScoring(tmp_path / "always")
    for scores, rounds, how in games.values():
        always.play(scores, *rounds, **how)
    assert everything(book) == everything(always)
    assert book.read().games == len(games) > 5


def test_an_undone_win_is_taken_back_and_the_game_counts_where_it_ends_again(book, tmp_path):
    first = book.play({"ann": 6, "ben": 5}, turn(1), turn(0, "dare"))
    book.play({"ann": 6, "ben": 0})
    book.undo(first, rounds=1)
    assert book.careers("games", "wins", "ratings") == {"ann": (1, 1, (1034,)), "ben": (1, 0, (982,))}
    book.end(first, 5, 6)

    always = ScriptedScoring(tmp_path / "always")
    always.play({"ann": 6, "ben": 0})
    always.play({"ann": 5, "ben": 6}, turn(1))
    assert everything(book) == everything(always)


def test_a_deleted_game_leaves_no_row_behind(book):
    for game, record in [
        ("finger", turn(0, swapped=["hop"])),
        ("grab", race({"frog": "green"}, (0, "frog", 5))),
    ]:
        name = book.play({"ann": 6, "ben": 5}, record, game=game)
        assert len(book.store.sheet(name)) == 1
        book.amend(DeleteGame(game=name))
        assert book.store.sheet(name) == book.store.awards(name) == ()
    with book.store.database.connect() as connection:
        used = [
            name
            for name, table in schema.tables.items()
            if connection.scalar(select(func.count()).select_from(table))
        ]
    assert used == ["cursor"]


def test_somebody_merged_into_two_seats_has_played_once_in_the_better_but_made_the_moves_of_both(book):
    book.play({"anne": 6, "ben": 3, "ann": 1}, turn(0), turn(2, playing=(0, 2)))
    book.play({"ann": 6, "anne": 0})
    book.amend(MergePlayers(player="anne", into="ann"))
    assert book.careers("games", "wins", "ratings") == {"ann": (2, 2, (1034, 1034)), "ben": (1, 0, (982,))}
    assert [(each.player, each.ahead) for each in book.read().head_to_head] == [("ann", 1), ("ben", 0)]
    assert [(each.player, each.truths) for each in book.read().finger.tasks] == [(None, 2), ("ann", 2)]


def test_a_forgotten_player_is_listed_nowhere_and_nobody_elses_numbers_change(book):
    luck = Random(1)
    for _ in range(12):
        scores, rounds, how = some_game(luck, ["dan", "ann", "benny"])
        book.play(scores | {"dan": 2}, *rounds, **how)
    careers, own, together = book.careers(), book.records(player="ann"), book.read().grab.accuracy[0]
    assert "dan" in {holder for holder, _ in book.records().values()}
    book.amend(ForgetPlayer(player="dan"))
    assert book.careers() == {player: careers[player] for player in ("ann", "benny")}
    assert (book.records(player="ann"), book.read().grab.accuracy[0]) == (own, together)
    book.amend(MergePlayers(player="benny", into="ben"))  # so that their games are counted again
    assert '"dan"' not in book.read().model_dump_json() + book.read(player="dan").model_dump_json()


def test_a_request_and_a_last_undo_take_no_more_steps_after_a_longer_history(book):
    steps, luck = [], Random(1)
    event.listen(
        book.store.database,
        "checkout",
        lambda sqlite, *_: sqlite.set_progress_handler(lambda: steps.append(1), 10),
    )

    def effort_after(games):
        for number in games:
            scores, rounds, how = some_game(luck, [*FAMILY, f"guest-{number}"])
            last = book.play(
                scores, *rounds, **how | {"on": f"{1980 + number // 12}-{1 + number % 12:02}-01T19:00"}
            )
        steps.clear()
        book.undo(last)
        everything(book)
        return len(steps)

    assert effort_after(range(40)) * 1.1 > effort_after(range(40, 160))


def amend(room, amendment):
    room.bus.publish(topics.AMEND, AmendRequest(amendment=amendment), "test")
    room.wait(0)


def test_head_starts_follow_a_merge_a_deletion_and_forgetting(room):
    games = [
        Races(room, "dad", child, table=child).run(FEWEST_ROUNDS - 1, **{"dad": 900, child: 1400}).stop()
        for child in ("mia", "mimi", "mi")
    ]
    amend(room, MergePlayers(player="mimi", into="mia"))
    assert head_starts(room, "dad", "mia", "mimi") == {"mia": 500}
    amend(room, DeleteGame(game=games[0]))
    assert head_starts(room, "dad", "mia") == {}
    amend(room, MergePlayers(player="mi", into="mia"))
    assert head_starts(room, "dad", "mia") == {"mia": 500}
    amend(room, ForgetPlayer(player="mia"))
    assert head_starts(room, "dad", "mia") == {}


def ask(room, **request):
    """Scoring's answer, if it gives one."""
    request = StatisticsRequest(preset="stopped", **request)
    room.bus.publish(topics.STATISTICS_REQUEST, request, "test")
    room.wait(0)
    return next(
        (each.statistics for each in room.heard(topics.STATISTICS, "test") if each.to == request.id), None
    )


def test_scoring_is_silent_until_it_has_read_far_enough_and_gone_through_the_games_again(room, monkeypatch):
    monkeypatch.setattr(store, "GAMES_A_SLICE", 1)
    games = [Races(room, "dad", "mia", table=table).run(1, dad=500).stop() for table in "abcd"]
    head = room.tables["d"].position
    assert (ask(room, as_of=head + 1), ask(room, as_of=head).games) == (None, 4)
    amend(room, DeleteGame(game=games[0]))
    assert ask(room, as_of=head + 1) is None
    assert [len(each.ratings) for each in ask(room, as_of=head + 1).players] == [3, 3]


def test_a_rebuild_from_the_log_keeps_every_correction(room, tmp_path):
    games = [
        Races(room, "dad", who, table=who).run(2, dad=900).stop() for who in ("mia", "mimi", "tom", "eve")
    ]
    amend(room, MergePlayers(player="mimi", into="mia"))
    amend(room, ForgetPlayer(player="tom"))
    amend(room, DeleteGame(game=games[3]))
    amend(room, RedateGame(game=games[0], started=local("2025-05-05T19:00")))
    room.wait(1)
    before = ask(room)
    assert [(each.player, each.games) for each in before.players] == [("dad", 3), ("mia", 2)]

    room.kill("scoring")
    for file in tmp_path.glob("scoring.db*"):
        file.unlink()
    room.start("scoring")
    room.wait(1)
    assert ask(room) == before
