"""Every figure of the statistics equals a recount from the export, whatever has become of the past."""

import asyncio
import time
from contextlib import closing
from copy import deepcopy
from datetime import datetime, timedelta
from itertools import takewhile
from random import Random
from shutil import copytree
from zoneinfo import ZoneInfo

import pytest

from ghostroom_ops.demo import habits, history, offline_game, schedule
from ghostroom_shared.contracts.amendments import MergePlayers
from ghostroom_shared.contracts.commands import Undo
from tests.support.family import gather, play_to_a_win, win_a_card
from tests.support.network import FakeClock
from tests.support.parent import Parent
from tests.support.recount.answer import preset_of, recount
from tests.support.recount.audit import SCOPES, StatisticsAudit, differences, leaves
from tests.support.recount.records import RECORDS
from tests.support.room import Room

# The room's clock starts at 04:30 on the first of a month there, so the latest games straddle two evenings.
ZONE = ZoneInfo("Australia/Adelaide")
GAMES = 100
OF_BOTH_GAMES = [scope for scope in SCOPES if not scope["game"]]
BY_EVENING_AND_MONTH = ({"per": "evening"}, {"per": "month"})


@pytest.fixture(scope="module", autouse=True)
def _far_from_greenwich():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", ZONE.key)
        time.tzset()
        yield
    time.tzset()


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    """With more guests, bots and interruptions than usual, so that few games show everything."""

    def real_or_simulated(fixture, epoch, head, luck):
        setup = fixture.setup.but(simulated=luck.random() < 0.2)
        return offline_game.play(fixture._replace(setup=setup), epoch, head, luck)

    def with_odd_touches(grab, seated, luck, race=habits.race):
        """Whoever opens with a slip is far the quickest, and the last to touch does so again a minute on."""
        raced = race(grab, seated, luck)
        taken = [touch.friend for touch in raced.touches if touch.friend in grab.right]
        if not taken or grab.everyone_scores:
            return raced
        first, last = raced.touches[0], raced.touches[-1]
        slipped = takewhile(
            lambda touch: touch.seat == first.seat and first.friend not in taken, raced.touches
        )
        hasty = [touch.but(ms=touch.ms / 10) for touch in slipped]
        late = last.but(ms=70_000, friend=taken[0])
        return raced.but(touches=(*hasty, *raced.touches[len(hasty) :], late))

    data_dir = tmp_path_factory.mktemp("past")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(history, "play", real_or_simulated)
        patch.setattr(habits, "race", with_odd_touches)
        patch.setattr(schedule, "GUEST_CHANCE", 1)
        patch.setattr(schedule, "BOT_CHANCE", 0.4)
        patch.setattr(schedule, "USUAL_INPUT_CHANCE", 0)
        patch.setattr(offline_game, "WANDERING_OFF", 0.05)
        patch.setattr(offline_game, "SOMEBODY_IS_LATE", 0.3)
        history.fill_history(data_dir, GAMES, now=FakeClock().wall())
    return data_dir


@pytest.fixture
def room(filled, tmp_path):
    with closing(Room(copytree(filled, tmp_path / "room"))) as room:
        yield room


@pytest.fixture
def audit(room):
    return StatisticsAudit(Parent(room), ZONE, Random(1))


def test_every_scope_equals_the_recount_and_every_figure_has_something_to_count(room, audit):
    room.start_bots("grab", mistakes=0, together="easy")
    room.finished_game()
    for _ in range(30):
        audit.correct_at_random("log")
    answers, export = audit.check_every_scope(), audit.export()
    usual = answers[0]
    unlisted = {each["id"] for game in export for each in game["players"]} - set(usual["names"])
    in_focus = audit.check({"player": player} for player in [*sorted(unlisted), "a-stranger"])

    team = next(game for game in export if game["options"].get("together") and game["winners"])
    first, second, *_ = (each["id"] for each in team["players"])
    paired = audit.check(
        [{"preset": "all", "player": first, "other": second, "simulated": team["simulated"]}]
    )
    # Too few games for a habit: `test_game_statistics.py` has one, and the slow test below compares them.
    assert {field[:2] for field in never_counted(audit, "NamedStatistics", answers + paired)} <= {
        ("finger", "unwanted")
    }
    assert {(record["game"], record["name"]) for answer in answers for record in answer["records"]} >= {
        (game, name) for game, names in RECORDS.items() for name in names if name != "quickest_bot"
    }
    assert {(scope["preset"], scope["simulated"]) for scope in usual["scopes"]} >= {
        *((preset, False) for preset in ("classic", "family", "head_start", "house_rules", "stopped")),
        ("classic", True),
    }
    assert usual["more_players"]
    assert {len(answer["players"]) for answer in in_focus} == {12, 13}
    assert len({each["games"] for each in usual["players"]}) < len(usual["players"])
    assert any(each["games"] > len(each["ratings"]) for each in usual["players"])
    assert any(met["ahead"] + met["behind"] < met["games"] for met in usual["head_to_head"])
    assert any(len(game["winners"]) > 1 for game in export)
    assert any(each.get("bot") for game in export if not game["simulated"] for each in game["players"])
    assert any("fair_turns" in game["options"]["house_rules"] for game in export)
    assert {game["game"] for game in export if "joined" in game["players"][-1]} == {"finger", "grab"}
    assert {game["game"] for game in export if game["ended"] == "last_round"} == {"finger", "grab"}
    assert any(played.get("held") for game in export for played in game["rounds"])
    assert any(name.endswith("(2)") for answer in answers for name in answer["names"].values())
    assert any(len(answer["periods"]) == 12 for answer in answers)
    assert {answer["evening"]["is_tonight"] for answer in answers if answer["evening"]} == {True, False}
    assert len(usual["wordings"]) == 10
    for card, wording in usual["wordings"].items():
        assert {"truth", "dare"} <= wording.keys()
        assert wording.items() <= audit.parent.api("GET", f"/cards/{card}").items()


def never_counted(audit, name, answers):
    """The fields of that schema that are zero, null or absent in all the answers."""
    schemas = audit.parent.get("/openapi.json").json()["components"]["schemas"]
    counted = {
        tuple(step for step in path if isinstance(step, str))
        for answer in answers
        for path, value in leaves(answer).items()
        if value
    }
    begun = {path[:length] for path in counted for length in range(len(path) + 1)}
    return set(fields(schemas[name], schemas)) - begun


def test_players_years_cups_and_bests_equal_the_recount_and_each_has_something_to_count(audit):
    audit.correct_at_random("log")
    for name, answers in audit.check_players_and_years(sample=10).items():
        assert never_counted(audit, name, answers) == set(), name


def fields(schema, schemas, path=()):
    """The path of each plain field that the OpenAPI document promises."""
    if "$ref" in schema:
        yield from fields(schemas[schema["$ref"].rpartition("/")[2]], schemas, path)
    elif "anyOf" in schema or "items" in schema:
        yield from fields(schema.get("items") or schema["anyOf"][0], schemas, path)
    elif "properties" in schema:
        for name, part in schema["properties"].items():
            yield from fields(part, schemas, (*path, name))
    else:
        yield path


@pytest.mark.slow
def test_corrections_keep_them_equal_and_so_do_a_restart_and_a_rebuild(room, audit):
    classic = (game for game in audit.export() if not game["simulated"] and preset_of(game) == "classic")
    oldest, second, third, fourth, *_, newest = classic
    before = audit.check(BY_EVENING_AND_MONTH)
    *_, kept, merged = (each["player"] for each in before[0]["players"])
    for correct in (
        lambda: audit.delete(oldest),
        lambda: audit.delete(newest),
        lambda: audit.let_count(second, False),
        lambda: audit.let_count(second, True),
        lambda: audit.redate(second, audit.now),
        lambda: audit.redate(third, datetime(2026, 1, 1, 3, 59, tzinfo=ZONE)),
        lambda: audit.redate(fourth, audit.now + timedelta(days=40)),
        lambda: audit.merge(merged, into=kept),
        lambda: audit.forget(audit.statistics()["records"][0]["player"]),
    ):
        correct()
        after = audit.check(BY_EVENING_AND_MONTH)
        audit.check([{"preset": "all"}])
        audit.check_players_and_years(sample=1)
        assert after != before
        before = after
    for kind in audit.luck.sample(["log", "delete", "redate", "merge", "discount"] * 3 + ["forget"], 16):
        audit.correct_at_random(kind)
    audit.check_every_scope()
    audit.check_players_and_years()

    room.restart("scoring")
    audit.correct_at_random("delete")
    audit.check(OF_BOTH_GAMES)

    room.services["scoring"].close()
    room.kill("scoring")
    (room.settings.data_dir / "scoring.db").unlink()
    room.start("scoring")
    audit.check(SCOPES)
    audit.check_players_and_years()


def test_logged_games_count_where_the_export_has_them_whatever_becomes_of_them(audit):
    first, second, third, _ = (audit.log(audit.now - timedelta(days=ago)) for ago in (200, 0, 900, 200))
    audit.check([{}])
    audit.redate(second, audit.now - timedelta(days=100))
    audit.redate(third, audit.now - timedelta(days=50))
    audit.merge(first["players"][-1]["id"], into=second["players"][-1]["id"])
    audit.forget(third["players"][0]["id"])
    audit.delete(first)
    usual, *_ = audit.check({"game": game} for game in (None, "finger", "grab"))

    export = audit.export()
    assert [game["started"] for game in export] == sorted(game["started"] for game in export)
    logged = {game["id"] for game in export if game.get("logged")}
    held = {record["name"] for record in usual["records"] if record["game_id"] in logged}
    assert (len(logged), held) == (3, {"highest_score", "widest_win"})


def test_an_undone_round_never_counts_and_an_undone_win_counts_only_once_it_is_won_again(room, audit):
    def settled():
        room.wait(1)
        return audit.check([{}])[0]

    before = settled()
    tv, phones = gather(room, "finger", "Pip", "Mum", "Newcomer")
    tv.act("start_game")
    win_a_card(tv, phones, "dare")
    tv.act("undo")
    tv.act("verdict", done=False)
    tv.act("verdict", done=True)  # on the Penalty
    play_to_a_win(tv, phones)
    won = settled()
    tasks, earlier = won["finger"]["tasks"][0], before["finger"]["tasks"][0]
    assert won["games"] == before["games"] + 1
    assert (tasks["dares"], tasks["dares_done"]) == (earlier["dares"] + 1, earlier["dares_done"])

    tv.act("undo")
    assert settled() == before

    tv.act("verdict", done=True)
    assert untimed(settled()) == untimed(won)  # the time between the two endings counts too


def untimed(answer):
    return {path: value for path, value in leaves(answer).items() if not str(path[-1]).endswith("seconds")}


def test_a_win_that_is_undone_behind_a_later_game_leaves_and_comes_back_as_the_latest(room, audit):
    def settled():
        room.wait(1)
        return audit.check({"simulated": True, "game": game} for game in (None, "finger", "grab"))[0]

    room.start_bots("finger", table="first", seats=2)
    first = room.finished_game("first")
    room.start_bots("grab", table="second")
    second = room.finished_game("second")
    room.kill("bots")
    both = settled()
    assert "quickest_bot" in {record["name"] for record in both["records"]}

    room.do(Undo(verdict=room.tables["first"].last_verdict), table="first")
    assert settled()["games"] == both["games"] - 1

    room.start_bots("finger", table="third", seats=2)
    room.finished_game("first")
    room.finished_game("third")
    assert settled()["games"] == both["games"] + 1
    order = [game["id"] for game in audit.export()]
    assert order.index(second.id) < order.index(first.id)


def test_they_stay_equal_should_a_merge_leave_one_player_in_two_seats(room, audit):
    """The API refuses such a merge, but the log can hold one."""

    async def merge(player, into):
        making = asyncio.create_task(room.dashboard.history.amend(MergePlayers(player=player, into=into)))
        while not (await asyncio.wait([making], timeout=0.001))[0]:
            room.wait(0.05)
        making.result()

    kept, merged, *_ = (each["player"] for each in audit.statistics()["players"])
    asyncio.run(merge(merged, kept))

    assert any([each["id"] for each in game["players"]].count(kept) == 2 for game in audit.export())
    audit.check(OF_BOTH_GAMES)
    audit.check_players_and_years(sample=1)


def test_the_comparison_notices_a_wrong_value_a_new_field_and_a_lost_game(audit):
    export, answer = audit.export(), audit.statistics()
    recounted = recount(export, audit.now)
    assert not differences(answer, recounted)

    for field, wrong in (("mu", answer["players"][3]["mu"] + 1e-6), ("streak", 99), ("losses", 0)):
        spoilt = deepcopy(answer)
        spoilt["players"][3][field] = wrong
        assert list(differences(spoilt, recounted)) == [("players", 3, field)]
    assert differences(answer | {"head_to_head": answer["head_to_head"][:-1]}, recounted)
    assert differences(answer, recount(export[::-1], audit.now))

    audit.delete({"id": answer["records"][0]["game_id"]})
    stale = {path[0] for path in differences(answer, recount(audit.export(), audit.now))}
    assert stale >= {"games", "rounds", "players", "head_to_head", "records", "finger"}
