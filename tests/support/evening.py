"""A family's evening, played on the five real services. It stops at every state that a page can be in.

Each stop is a name and the screens worth looking at: "tv", and "mia" for the player who matters just then.
"""

from ghostroom_shared.contracts.cards import FRIENDS
from tests.support.family import ask, next_race, player_of, settle, spin
from tests.support.screen import OpenPage

LONG_NAMES = ("Großtante Wilhelmine", "Maximiliane", "Wolfeschlegelsteinhausen", "Дедушка")


def evening(room, language, grannys):
    """Everybody speaks `language` but Granny, who speaks `grannys`."""
    for part in (truth_or_dare, racing, shared_screen, real_figures, together):
        for name, screens in part(room, language, grannys):
            yield f"{part.__name__}-{name}".replace("_", "-"), screens


def sit_down(tv, grannys):
    return [tv.phone(name, name) for name in ("Mia", "Opa", "Sam")] + [tv.phone("Granny", "Granny", grannys)]


def truth_or_dare(room, language, grannys):
    tv = OpenPage.hosting(room, "finger", "first host", language)
    yield "empty-lobby", {"tv": tv, "mia": tv.phone("passer-by")}
    phones = sit_down(tv, grannys)
    yield "lobby", {"tv": tv, "mia": phones[0]}
    twin = tv.phone("a second phone")
    yield "already-seated", {"mia": twin}
    twin.send(kind="join", name="mia")
    yield "is-that-you", {"mia": twin}
    twin.act("identify")
    yield "request-in-the-lobby", {"tv": tv, "mia": twin}
    twin.act("cancel_request")
    tv.act("start_game")
    yield "first-spin", {"tv": tv, "mia": phones[0]}

    tv.act("chosen", move="spin")
    yield "spinning", {"tv": tv, "mia": phones[0]}
    room.wait(5.1)
    active = phones[tv.table.game.board["performer"]]
    yield "pick", {"tv": tv, "mia": active}
    named = next(phone for phone in phones if phone is not active)
    active.act("chosen", move="joker", target=phones.index(named))
    yield "joker", {"tv": tv, "mia": named}
    named.act("chosen", move="dare")
    active.act("voted", done=False)
    yield "vote", {"tv": tv, "mia": next(phone for phone in phones if phone not in (active, named))}
    tv.act("verdict", done=False)
    yield "penalty", {"tv": tv, "mia": named}
    tv.act("verdict", done=False)
    yield "no-card", {"tv": tv, "mia": named}
    new_phone = tv.phone("new phone")
    yield "who-are-you", {"mia": new_phone}
    new_phone.act("request_seat")
    yield "request_seat", {"tv": tv, "mia": new_phone}
    tv.act("answer_request", let_in=False)
    phones[1].act("pause_game")
    yield "paused", {"tv": tv, "mia": phones[0]}
    tv.act("resumed")
    phones[0].act("sit_out")
    yield "sitting-out", {"tv": tv, "mia": phones[0]}
    phones[0].act("sit_out", out=False)

    stops = {"card-won", "match-point"}
    while not tv.table.game.ending:
        active, *_ = spin(tv, phones)
        if tv.table.game.board["is_match_point"] and "match-point" in stops:
            stops.remove("match-point")
            yield "match-point", {"tv": tv, "mia": active}
        active.act("chosen", move="truth" if tv.table.game.rounds % 3 else "dare")
        tv.act("verdict", done=True)
        if "card-won" in stops:
            stops.remove("card-won")
            yield "card-won", {"tv": tv, "mia": active}
    room.wait(1)
    yield "ending", {"tv": tv, "mia": phones[0]}


def racing(room, language, grannys):
    tv = OpenPage.hosting(room, "grab", "second host", language)
    phones = sit_down(tv, grannys)
    mia, opa, sam, _ = phones
    screens = {"tv": tv, "mia": mia}
    options = {
        "advanced": True,
        "house_rules": ["head_start"],
        "head_start_ms": {mia.table.setup.players[3].id: 800},
    }
    tv.send(kind="act", action={"kind": "choose_game", "game": "grab", "options": options})
    yield "lobby", screens
    for phone, age in zip(phones, (4, 18, 4, 10), strict=True):
        phone.send(kind="edit_profile", player=player_of(phone), age=age)
    room.wait_until(lambda: tv.views.table.suggestion.style)
    yield "suggestion", screens
    tv.act("start_game")
    yield "first-flip", screens
    tv.act("chosen", move="flip")
    room.wait(0.5)
    yield "ready", screens
    mia.pad.press(0, "frog")
    yield "too-soon", screens

    stops = {"race", "glance", "photo-finish", "too-close", "black-ghost", "last-cards"}

    def stop(name):
        if name in stops:
            stops.remove(name)
            yield name, screens

    while not tv.table.game.ending:
        race = next_race(tv)
        if race.right and "photo-finish" not in stops and "too-close" in stops:
            mia.pad.press(0, race.right[0])
            room.wait(0.8)
            phones[3].pad.press(3, race.right[0])
            settle(tv)
            yield from stop("too-close")
            continue
        is_close = "glance" not in stops and "photo-finish" in stops
        for seat, friend in enumerate(race.right):
            phones[seat].pad.press(seat, friend)
        if race.right:
            room.wait(0.012 if is_close else 0.3)
            opa.pad.press(1, race.right[0])
            if "glance" in stops:
                sam.pad.press(2, next(friend for friend in FRIENDS if friend not in race.right))
            yield from stop("race")
        if tv.table.game.board["cards_left"] < 3:
            yield from stop("last-cards")
        settle(tv)
        yield from stop("black-ghost" if not race.right else "photo-finish" if is_close else "glance")
    assert not stops - {"last-cards"}
    room.wait(1)
    yield "ending", screens


def shared_screen(room, language, grannys):
    """Eight players with long names, of whom four have no phone."""
    tv = OpenPage.hosting(room, "grab", "third host", language)
    phones = sit_down(tv, grannys)
    for name in LONG_NAMES:
        tv.join(name)
    screens = {"tv": tv, "mia": phones[0]}
    tv.send(
        kind="act",
        action={"kind": "choose_game", "game": "grab", "options": {"house_rules": ["everyone_scores"]}},
    )
    yield "lobby", screens
    tv.act("start_game")
    tv.act("chosen", move="flip")
    race = next_race(tv)
    for seat in range(8):
        for friend in race.right if seat % 4 else FRIENDS:
            [*phones, tv, tv, tv, tv][seat].pad.press(seat, friend)
    yield "race", screens
    settle(tv)
    yield "glance", screens
    tv.act("pause_game")
    yield "paused", screens
    tv.act("stop_game")
    room.wait(1)
    yield "stopped", screens
    tv.act("gather")
    tv.act("choose_game", game="finger")
    tv.act("start_game")
    while True:
        tv.act("chosen", move="spin")
        room.wait(5.1)
        if (seat := tv.table.game.board["performer"]) >= len(phones):
            break
        phones[seat].act("chosen", move="dare")
        tv.act("verdict", done=True)
    yield "pick", screens
    tv.act("chosen", move="dare")
    phones[1].act("voted", done=True)
    yield "vote", screens
    for phone in (phones[0], *phones[2:]):
        phone.act("voted", done=False)
    yield "all-voted", screens
    tv.act("stop_game")
    tv.act("gather")
    for number in range(16):
        room.dashboard.players.add(f"Cousin {number}", guest=False)
    for _ in range(4):
        tv.act("stand_up")
    tv.act("choose_game", game="grab")
    yield "many-regulars", screens
    tv.act("close_table")
    yield "closed", screens


def real_figures(room, language, grannys):
    """Four more come late, and the host calls the last round. Then one comes late to the other game."""
    tv = OpenPage.hosting(room, "grab", "fourth host", language)
    phones = sit_down(tv, grannys)
    screens = {"tv": tv, "mia": phones[0]}
    ask(tv, "choose_game", game="grab", options={"real_figures": True, "goal": 20})
    yield "lobby", screens
    tv.act("start_game")
    tv.act("chosen", move="flip")
    tv.act("chosen", move="holds", target=1)
    yield "who-holds", screens
    for seat in (0, 2, None):
        tv.act("chosen", move="holds", target=seat)
    for name in LONG_NAMES:
        tv.phone(name, name)
    assert len(tv.table.setup.players) == 8
    yield "latecomers", screens
    tv.act("last_round")
    tv.act("undo")
    yield "taken-back", screens
    for _ in FRIENDS:
        tv.act("chosen", move="holds", target=None)
    tv.act("chosen", move="flip")
    yield "last-round", screens
    tv.act("stop_game")
    tv.act("gather")
    tv.act("stand_up", player=tv.table.setup.players[-1].id)
    ask(tv, "choose_game", game="finger", options={"goal": 3, "audience_votes": True})
    tv.act("start_game")
    late = tv.phone("late", LONG_NAMES[-1])
    tv.act("last_round")
    yield "then-a-short-game", {"tv": tv, "mia": late}
    tv.act("stop_game")
    tv.act("close_table")


def together(room, language, grannys):
    """The night wins, and then the host ends the evening."""
    tv = OpenPage.hosting(room, "grab", "fifth host", language)
    phones = sit_down(tv, grannys)
    screens = {"tv": tv, "mia": phones[0]}
    ask(tv, "choose_game", game="grab", options={"together": "easy"})
    room.wait(1)
    yield "lobby", screens
    tv.act("start_game")
    yield "first-flip", screens
    tv.act("chosen", move="flip")
    for seat in (0, 1, 1, 1, 2):
        for friend in next_race(tv).right:
            phones[seat].pad.press(seat, friend)
        if seat == 2:
            yield "race", screens
        settle(tv)
    yield "star", screens
    while not tv.table.game.ending:
        wrong = set(FRIENDS) - set(next_race(tv).right)
        phones[1].pad.press(1, min(wrong))
        settle(tv)
        if tv.table.game.board["sky"]["moon"] == 3:
            yield "moon", screens
    room.wait(1)
    yield "lost", screens
    tv.act("podium")
    yield "podium", screens
    tv.act("close_table")
