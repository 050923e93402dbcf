from ghostroom_shared.contracts.commands import StopGame, Undo


def test_a_game_record_has_the_published_fields(room):
    room.start_bots("grab", advanced=True, seats=2)
    record = room.finished_game().as_json()
    assert record | {"rounds": None} == {
        "format": 1,
        "id": room.table.game.id,
        "game": "grab",
        "options": {
            "advanced": True,
            "house_rules": [],
            "goal": 55,
            "real_figures": False,
            "head_start_ms": {},
            "grace_ms": 700,
            "window_ms": 6000,
            "black_window_ms": 3000,
        },
        "started": "2026-01-31T18:00:00Z",
        "simulated": True,
        "duration_seconds": 0,  # quick bots wait for nothing
        "players": [
            {"seat": 0, "id": "bot-1", "name": "Bolt", "bot": True},
            {"seat": 1, "id": "bot-2", "name": "Pixel", "bot": True},
        ],
        "rounds": None,
        "scores": record["rounds"][-1]["scores"],
        "winners": list(room.table.game.ending.winners),
        "ended": "won",
    }


def test_undoing_a_win_takes_the_game_out_of_the_history_until_it_ends_again(room):
    room.win_at_finger(seats=2)
    won = room.finished_game()
    room.do(Undo(verdict=room.table.last_verdict))
    room.wait(1)
    assert room.dashboard.history.count() == 0
    room.do(StopGame(game=won.id))
    stopped = room.finished_game()
    assert (stopped.ended, stopped.winners, stopped.rounds) == ("stopped", (), won.rounds[:-1])
    assert max(stopped.scores) == 5
