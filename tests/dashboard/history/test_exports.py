import asyncio
import csv
import json
from datetime import UTC, datetime
from io import StringIO

import pytest
from typer.testing import CliRunner

from ghostroom_dashboard.history.api import games_file
from ghostroom_dashboard.history.filters import Filter
from ghostroom_ops.cli.main import app
from ghostroom_shared.contracts.amendments import DeleteGame, ForgetPlayer
from ghostroom_shared.errors import Problem
from tests.support.history import in_berlin


def command(data_dir, *options):
    result = CliRunner().invoke(
        app, ["export", "games", "--data-dir", str(data_dir), *options], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout_bytes


def test_csv_has_a_row_for_each_player_of_each_game_and_no_formula(past, tmp_path):
    zoe, sly, gone = (past.players.add(name, guest=False) for name in ('Zoë, "Z"', "=1+1", "Ben"))
    late = datetime(2026, 7, 1, 22, 30, tzinfo=UTC)
    past.play("a", zoe, sly, at=late, advanced=True, house_rules=["head_start"], head_start_ms={zoe: 300})
    past.play("b", "bot-1", gone, game="finger", how="stopped")
    past.amend(ForgetPlayer(player=gone))
    with in_berlin():
        first, *others = csv.DictReader(StringIO(command(tmp_path, "--format", "csv").decode("utf-8-sig")))
    assert first == {
        "id": "a",
        "game": "grab",
        "started": "2026-07-01T22:30:00Z",
        "day": "2026-07-02",
        "preset": "head_start",
        "advanced": "true",
        "house_rules": "head_start",
        "simulated": "false",
        "ended": "won",
        "rounds": "0",
        "seat": "0",
        "player": zoe,
        "name": 'Zoë, "Z"',
        "bot": "false",
        "forgotten": "false",
        "head_start_ms": "300",
        "score": "2",
        "won": "true",
        "logged": "false",
        "joined": "",
        "goal": "",
        "real_figures": "false",
        "duration_seconds": "",
        "counts": "true",
    }
    assert [(row["name"], row["bot"], row["forgotten"], row["won"]) for row in others] == [
        ("'=1+1", "false", "false", "false"),
        ("Bolt", "true", "false", "false"),
        ("Somebody", "false", "true", "false"),
    ]


@pytest.mark.parametrize(("kind", "lines"), [("jsonl", 23), ("csv", 47)])
def test_the_page_the_api_and_the_command_give_the_same_filtered_bytes(past, parent, tmp_path, kind, lines):
    for number in range(45):
        past.play(f"g{number}", "mia", "opa" if number % 2 else "ben")
    written = command(
        tmp_path, "--format", kind, "--player", "mia", "--player", "ben", "--real", "--to", "2026-03-01"
    )
    assert len(written.splitlines()) == lines
    query = "player=mia&player=ben&simulated=false&to=2026-03-01"
    for address in (
        f"/admin/history/export/games.{kind}?{query}",
        f"/api/games/export?format={kind}&{query}",
    ):
        response = parent.get(address)
        assert response.content == written
        assert response.headers["content-disposition"] == f'attachment; filename="ghostroom-games.{kind}"'


def test_the_command_says_which_filter_it_cannot_read(past, tmp_path):
    with pytest.raises(Problem, match="from"):
        command(tmp_path, "--from", "yesterday")


def test_downloads_let_the_room_go_on_and_each_keeps_to_its_snapshot(past):
    for number in range(25):
        past.play(f"g{number}", "mia", "opa")

    async def download_among_many():
        loop, turns, chunks = asyncio.get_running_loop(), [], []
        first, *stalled = (games_file(past.history, Filter(), "jsonl").body_iterator for _ in range(20))
        for download in stalled:
            await anext(download)
        async for chunk in first:
            assert len(turns) == len(chunks)
            chunks.append(chunk)
            loop.call_soon(lambda: turns.append(past.amend(DeleteGame(game="g24"))))
        for download in stalled:
            await download.aclose()
        return chunks

    chunks = asyncio.run(download_among_many())
    assert len(chunks) > 1
    assert [json.loads(line)["id"] for line in b"".join(chunks).splitlines()] == [f"g{n}" for n in range(25)]
    assert past.history.count() == 24


def test_a_duration_is_shown_and_exported_and_a_game_without_one_says_so(past, parent, tmp_path):
    past.play("old", "mia", "opa")
    past.play("timed", "mia", "opa", seconds=3_890)
    assert "it has no duration" in parent.get("/admin/history/old").text
    assert "1 h 5 min" in parent.get("/admin/history/timed").text
    assert [game["duration_seconds"] for game in parent.api("GET", "/games")["games"]] == [3_890, None]
    old, timed = map(json.loads, command(tmp_path).splitlines())
    assert ("duration_seconds" in old, timed["duration_seconds"]) == (False, 3_890)
    rows = csv.DictReader(StringIO(command(tmp_path, "--format", "csv").decode("utf-8-sig")))
    assert [row["duration_seconds"] for row in rows] == ["", "", "3890", "3890"]
