"""Whole games through real processes, on both brokers."""

import re

import pytest

from tests.support.processes import exported, ghostroom


def simulate(folder, *arguments):
    done = ghostroom(
        "simulate", "--data-dir", folder, "--seed", 7, "--mistakes", 0.3, "--games", 2, *arguments
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return exported(folder)


@pytest.mark.slow
@pytest.mark.parametrize("game", [("finger",), ("grab", "--advanced")], ids=" ".join)
def test_a_seed_plays_the_same_games_on_mosquitto_and_on_the_embedded_broker(
    tmp_path, mosquitto_address, game
):
    runs = [
        simulate(tmp_path / name, "--game", *game, "--players", 5, "--broker", broker)
        for name, broker in [("one", mosquitto_address), ("two", "embedded")]
    ]
    assert [record["rounds"] for record in runs[0]] == [record["rounds"] for record in runs[1]]
    first, second = runs[0]
    assert first["rounds"] != second["rounds"]
    for record in runs[0]:
        assert (record["game"], record["ended"], record["simulated"]) == (game[0], "won", True)
        assert len(record["players"]) == 5
        assert record["scores"] == record["rounds"][-1]["scores"]
        assert {record["scores"][seat] for seat in record["winners"]} == {max(record["scores"])}


@pytest.mark.parametrize(
    "game", [pytest.param(("finger",), marks=pytest.mark.slow), ("grab", "--advanced")], ids=" ".join
)
def test_a_whole_game_through_the_real_firmware(tmp_path, mosquitto_address, micropython, game):
    arguments = ("--devices", "firmware", "--broker", mosquitto_address, "--data-dir", tmp_path, "--seed", 1)
    done = ghostroom("simulate", "--game", *game, *arguments)
    assert done.returncode == 0, done.stderr
    (record,) = exported(tmp_path)
    assert record["ended"] == "won"
    # On a busy machine the hurried bridge may give a round to the screens, as it should.
    assert int(re.search(r"(\d+) (spins|races)[,.]", done.stdout)[1]) >= 0.8 * len(record["rounds"])
    if game[0] == "grab":
        assert {touch["input"] for each in record["rounds"] for touch in each["touches"]} == {"pad"}


@pytest.mark.slow
def test_a_second_run_adds_to_the_history(tmp_path):
    first = simulate(tmp_path, "--game", "grab", "--players", 2, "--broker", "embedded")
    both = simulate(tmp_path, "--game", "grab", "--players", 8, "--broker", "embedded")
    assert both[:2] == first
    assert [len(record["players"]) for record in both] == [2, 2, 8, 8]


@pytest.mark.slow
@pytest.mark.parametrize(("game", "goal", "seats"), [("finger", 4, "playing"), ("grab", 20, "present")])
def test_latecomers_join_each_shorter_game_after_its_third_round(tmp_path, game, goal, seats):
    arguments = ("--game", game, "--goal", goal, "--late", 2, "--mistakes", 0, "--broker", "embedded")
    first, second = simulate(tmp_path, *arguments)
    for record in (first, second):
        assert [player.get("joined") for player in record["players"]] == [None, None, 3, 3]
        assert [len(each[seats]) for each in record["rounds"][:4]] == [2, 2, 2, 4]
        assert (record["options"]["goal"], record["options"]["house_rules"]) == (goal, ["goal"])
        assert 0 <= (max if game == "finger" else sum)(record["scores"]) - goal <= 2


@pytest.mark.slow
def test_each_player_and_each_latecomer_performs_cards_for_their_age(tmp_path):
    games = simulate(tmp_path, "--game", "finger", "--ages", "4,7,12,40", "--late", 1, "--broker", "embedded")
    performed = {
        (each["active"] if each["joker_to"] is None else each["joker_to"], each["card"].rpartition("-")[0])
        for game in games
        for each in game["rounds"]
    }
    assert performed == {(0, "little"), (1, "everyone"), (2, "ten-up"), (3, "ten-up")}


@pytest.mark.parametrize(
    "wrong",
    [
        ("--game", "chess"),
        ("--players", 9),
        ("--mistakes", 2),
        ("--mistakes", "nan"),
        ("--goal", 56),
        ("--late", 3),
        ("--ages", "4,seven"),
        ("--ages", "4,3"),
        ("--ages", "4"),
        ("--ages", "4,7", "--players", 3),
    ],
)
def test_a_wrong_argument_is_named_before_anything_starts(tmp_path, wrong):
    done = ghostroom("simulate", "--game", "grab", "--data-dir", tmp_path / "room", *wrong)
    assert done.returncode != 0
    assert wrong[0][2:] in done.stderr
    assert "Traceback" not in done.stderr
    assert not (tmp_path / "room").exists()
