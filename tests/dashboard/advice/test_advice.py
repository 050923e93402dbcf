"""Each thing to act on comes when it is due, and goes with its button."""

from ghostroom_shared.contracts.library import FEWEST_CARDS
from tests.support.cards import ENGLISH
from tests.support.fake_devices import FakeHardware
from tests.support.family import gather, next_race, player_of, settle, spin
from tests.support.markup import Markup


def kinds(parent):
    return [item["kind"] for item in parent.api("GET", "/advice")["items"]]


def press(parent, label):
    """Sends the form that has that button."""
    page = Markup(parent.get("/admin/advice").text)
    (form,) = (each for each in page.elements if each.tag == "form" and label in each.text)
    hidden = (each.attributes for each in page.elements if each.attributes.get("type") == "hidden")
    return parent.post(form.attributes["action"], data={each["name"]: each["value"] for each in hidden})


def family(room, game, **options):
    tv, phones = gather(room, game, "Mia", "Dad", **options)
    for phone, age in zip(phones, (5, 40), strict=True):
        phone.send(kind="edit_profile", player=player_of(phone), age=age)
    return tv, phones


def test_a_new_room_has_nothing_to_do(parent):
    assert (kinds(parent), "nothing to do" in parent.get("/admin/advice").text) == ([], True)


def test_a_flat_battery_is_named_until_it_is_charged(room, parent):
    hand = FakeHardware(room, "hand")
    for faults, due in ((("battery_low",), ["charge_device"]), ((), [])):
        hand.tell(faults=faults)
        room.wait(1)
        assert kinds(parent) == due
        assert ("battery of the Ghost Hand is low" in parent.get("/admin/advice").text) == bool(due)


def test_a_child_who_has_not_won_in_ten_games_gets_a_table_with_a_head_start(room, parent):
    tv, (mia, dad) = family(room, "grab", goal=1)
    for _ in range(10):
        assert kinds(parent) == []
        tv.act("start_game")
        tv.act("chosen", move="flip")
        friend = next_race(tv).right[0]
        dad.pad.press(1, friend)
        room.wait(0.4)
        mia.pad.press(0, friend)
        settle(tv)
    assert kinds(parent) == ["give_head_start"]
    setup = room.tables[press(parent, "Set the head start").headers["location"].removeprefix("/tv/")].setup
    assert setup.players == tv.table.setup.players
    assert (setup.options["house_rules"], setup.options["head_start_ms"]) == (
        ["head_start"],
        {player_of(mia): 400},
    )


def test_a_card_that_a_child_keeps_swapping_is_banned_for_them_and_its_pack_is_used_up(room, parent):
    card = parent.api("POST", "/cards", 201, json=ENGLISH | {"pack_name": "Ours", "to_age": 5})
    parent.api("PATCH", "/packs/little", json={"is_on": False})
    tv, phones = family(room, "finger", house_rules=["fair_turns"])
    for swaps in range(3):
        assert kinds(parent) == ["write_cards"] * bool(swaps)
        tv.act("start_game")
        for _ in range(FEWEST_CARDS):
            active, *_ = spin(tv, phones)
            if is_theirs := tv.table.game.board["round"]["card"] == card["id"]:
                active.act("chosen", move="swap")
            active.act("chosen", move="dare")
            tv.act("verdict", done=False)
            tv.act("verdict", done=True)
            if is_theirs:
                break
        tv.act("stop_game")
    assert kinds(parent) == ["ban_card", "write_cards"]
    assert press(parent, "Ban it for them").headers["location"] == "/admin/advice"
    assert parent.api("GET", f"/cards/{card['id']}")["banned_for"] == [player_of(phones[0])]
    assert kinds(parent) == ["write_cards"]
