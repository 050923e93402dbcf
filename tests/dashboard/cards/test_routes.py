"""The cards' pages and API, and the family's cards at a table."""

from urllib.parse import unquote

import pytest

from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.files.writer import write_csv, write_xlsx
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.library import Draft
from tests.support.cards import BUILT_IN_PACKS, ENGLISH, GERMAN, drafts
from tests.support.family import gather, spin
from tests.support.markup import Markup
from tests.support.workbooks import book_of, saved

PASTED = "Wahrheit\tPflicht\tQuatschaufgabe\n" + "\t".join(GERMAN.values()) + "\n"
LEVELS = b"Party\ntruth,dare,penalty,Level\nFirst kiss?,Drink.,Wave.,18\n"
WICKED = "</textarea><x y='\">{{7*7}} ../ü 100%s"


def page(response, status=200):
    assert response.status_code == status, response.text[-2000:]
    return Markup(response.text)


def said(response, status):
    return page(response, status).of_class("refusal")[0].text


def fields(markup):
    named = (each for each in markup.elements if each.tag in ("input", "textarea"))
    named = (e for e in named if e.attributes.get("type") != "checkbox" or "checked" in e.attributes)
    return {each.attributes["name"]: each.attributes.get("value", each.text) for each in named}


def write(parent, wording, pack="Ours"):
    return parent.api("POST", "/cards", 201, json=wording | {"pack_name": pack})


def own_cards(parent):
    return [card for card in parent.api("GET", "/cards")["cards"] if not card["built_in"]]


def table_with_only(room, parent, wording, *languages):
    """The TV and the phones, from the performer's on, with that card drawn."""
    card = write(parent, wording)
    parent.api("PATCH", "/packs/little", json={"is_on": False})
    tv, phones = gather(room, "finger", "Ann", "Ben")
    for phone, language in zip(phones, languages, strict=True):
        phone.act("edit_profile", language=language)
    tv.act("start_game")
    return card, tv, spin(tv, phones)


@pytest.mark.parametrize("languages", [("en", "en"), ("de", "de"), ("en", "de")])
@pytest.mark.parametrize(("written", "wording"), [("en", ENGLISH), ("de", GERMAN)])
def test_a_card_in_one_language_is_shown_once_on_every_screen_and_spoken_in_its_own_voice(
    room, parent, languages, written, wording
):
    _, tv, phones = table_with_only(room, parent, wording, *languages)
    for screen in (tv, *phones):
        shown = [
            e for e in Markup(screen.regions["stage"]).elements if e.tag == "p" and wording["dare"] in e.text
        ]
        assert [each.attributes["lang"] for each in shown] == [written]
    assert [
        line["language"] for line in Markup(tv.regions["cues"]).lines if wording["dare"] in line["text"]
    ] == [written]


@pytest.mark.parametrize(
    "card", [ENGLISH | {"translations": {"de": GERMAN}}, GERMAN | {"translations": {"en": ENGLISH}}]
)
def test_a_card_in_two_languages_reaches_each_player_in_theirs(room, parent, card):
    _, tv, phones = table_with_only(room, parent, card, "en", "de")
    for phone in phones:
        theirs = {"en": ENGLISH, "de": GERMAN}[phone.screen.language]
        assert theirs["dare"] in Markup(phone.regions["stage"]).of_class("dare")[0].text
    assert all(wording["dare"] in Markup(tv.html).text for wording in (ENGLISH, GERMAN))


def test_a_card_too_long_for_subtitles_is_on_the_tv_in_one_language(room, parent):
    german = dict.fromkeys(GERMAN, "Muh! " * 100)
    _, tv, _ = table_with_only(room, parent, ENGLISH | {"translations": {"de": german}}, "en", "de")
    stage = Markup(tv.regions["stage"]).text
    assert (ENGLISH["dare"] in stage) != ("Muh!" in stage)


def test_a_game_keeps_its_wording_when_the_card_is_edited_and_then_deleted(room, parent):
    card, tv, phones = table_with_only(room, parent, ENGLISH, "en", "en")
    parent.api("PUT", f"/cards/{card['id']}", json=GERMAN)
    phones[0].act("chosen", move="dare")
    assert ENGLISH["dare"] in Markup(tv.html).text
    tv.act("verdict", done=True)
    tv.act("stop_game")
    parent.api("DELETE", f"/cards/{card['id']}", 204)
    parent.api("GET", f"/cards/{card['id']}", 404)
    for address in (f"/admin/history/{tv.table.game.id}", f"/admin/cards/{card['id']}"):
        text = page(parent.get(address)).text
        assert ENGLISH["dare"] in text
        assert GERMAN["dare"] not in text
    assert "has been deleted" in text


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ({"dare": " \u200b"}, "needs a truth, a dare and a penalty"),
        ({"dare": "ä" * 501}, "500 letters at most"),
        ({"dare_de": "Muh."}, "all three parts of the second language"),
        ({"from_age": "3"}, "Choose the age"),
        ({"new_pack": ""}, "Give the pack a name"),
        ({"new_pack": "x" * 61}, "60 letters at most"),
    ],
)
def test_a_refused_card_comes_back_as_it_was_typed(parent, mistake, reason):
    typed = ENGLISH | {"new_pack": "Ours"} | mistake
    response = parent.post("/admin/cards/new", data=typed)
    assert reason in said(response, 422)
    typed.pop("from_age", None)
    assert {name: fields(page(response, 422))[name] for name in typed} == {
        k: v.strip() for k, v in typed.items()
    }
    assert len(parent.api("GET", "/packs")["packs"]) == len(BUILT_IN_PACKS)


def test_a_built_in_card_is_reworded_in_german_alone_and_put_back(parent):
    address, before = "/admin/cards/ten-up-03", parent.api("GET", "/cards/ten-up-03")
    typed = fields(page(parent.get(address))) | {"from_age": "10", "dare_de": "ß" * 500}
    parent.post(address, data=typed)
    german = before["translations"]["de"] | {"dare": "ß" * 500}
    assert parent.api("GET", "/cards/ten-up-03") == before | {
        "translations": {"de": german},
        "reworded": True,
    }
    assert "Put this card back" in page(parent.get(address + "/put-back")).text
    parent.post(address + "/put-back")
    assert parent.api("GET", "/cards/ten-up-03") == before


def test_the_list_is_paged_and_filtered_and_takes_empty_fields_as_not_given(parent):
    def shown(query):
        return page(parent.get("/admin/cards?" + query, follow_redirects=True)).of_class("wording")

    parent.api("POST", "/card-imports?pack_name=Ours", content=write_csv(drafts(25)))
    parent.api("POST", "/cards/ten-up-02/ban")
    assert len(shown("q=&pack=&show=")) == 20
    assert [len(shown(f"q=would+SOCKS+lamp&page={number}")) for number in (1, 2, 9)] == [20, 5, 5]
    assert ["plotting" in card.text for card in shown("show=banned")] == [True]
    assert len(shown("show=allowed&pack=ten-up&page=7")) == 4


def test_the_pages_say_when_a_deal_will_be_topped_up(parent):
    def warned():
        return [
            bool(page(parent.get(path)).of_class("notice")) for path in ("/admin/cards", "/admin/cards/packs")
        ]

    assert warned() == [False, False]
    parent.post("/admin/cards/packs/little/switch", data={"to": "off"})
    assert warned() == [True, True]
    assert parent.api("GET", "/packs")["in_play"] == {"4": 0, "6": 130, "10": 125, "18": 125}


def test_pasted_rows_are_added_only_when_the_preview_is_confirmed_and_only_once(parent):
    preview = page(parent.post("/admin/cards/import", data={"pasted": PASTED, "new_pack": "Neu"}))
    assert "1 card is new." in preview.text
    assert own_cards(parent) == []
    told = [
        page(
            parent.post("/admin/cards/import/confirm", data=fields(preview), follow_redirects=True)
        ).of_class("done")
        for _ in range(2)
    ]
    assert [each[0].text for each in told] == [
        "1 card has been added.",
        "0 cards have been added. 1 was there already.",
    ]
    assert [card["truth"] for card in own_cards(parent)] == [GERMAN["truth"]]


@pytest.mark.parametrize("file_format", ["xls", "ods"])
def test_the_page_and_the_api_import_other_workbooks_too(parent, file_format):
    file = saved(book_of(Cards=[[*ENGLISH, "age"], [*ENGLISH.values(), 10]]), file_format)
    preview = page(parent.post("/admin/cards/import", data={"new_pack": "Ours"}, files={"file": file}))
    parent.post("/admin/cards/import/confirm", data=fields(preview))
    parent.api("POST", "/card-imports?pack_name=Theirs", content=file)
    assert [(card["dare"], card["from_age"]) for card in own_cards(parent)] == [(ENGLISH["dare"], 10)] * 2


def test_a_bad_row_is_named_and_stops_the_whole_import(parent):
    rows = PASTED + "Wer?\t\tWas?\n"
    refused = page(parent.post("/admin/cards/import?lang=de", data={"pasted": rows, "new_pack": "Neu"}), 422)
    assert "Zeile 3" in refused.of_class("faults")[0].text
    assert "Wer?" in fields(refused)["pasted"]
    (fault,) = parent.api("POST", "/card-imports?pack_name=Neu", 422, content=rows)["faults"]
    assert (fault["row"], "is missing" in fault["reason"]) == (3, True)
    assert len(parent.api("GET", "/packs")["packs"]) == len(BUILT_IN_PACKS)


@pytest.mark.parametrize("files", [{}, {"file": ("cards.csv", PASTED)}])
def test_an_import_takes_a_file_or_pasted_rows_and_never_drops_one_for_the_other(parent, files):
    typed = {"pasted": PASTED if files else " ", "new_pack": "Neu"}
    assert "Either choose" in said(parent.post("/admin/cards/import", data=typed, files=files), 422)


def test_the_api_previews_with_a_flag(parent):
    file = write_xlsx([*drafts(2), *drafts(1)])
    preview = parent.api("POST", "/card-imports?pack_name=Ours&preview=true", content=file)
    assert [(row["row"], row["is_new"]) for row in preview["rows"]] == [(2, True), (3, True), (4, False)]
    assert (preview["pack"], own_cards(parent)) == (None, [])
    imported = parent.api("POST", "/card-imports?pack_name=Ours", content=file)
    assert imported == preview | {"preview": False, "pack": own_cards(parent)[1]["pack"]}


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_an_exported_pack_reads_back_as_its_cards(parent, file_format):
    exported = parent.get(f"/admin/cards/packs/ten-up/export.{file_format}").content
    pages = (parent.api("GET", f"/cards?pack=ten-up&per_page=100&page={number}") for number in (1, 2))
    cards = [card for each in pages for card in each["cards"]]
    assert [row.card for row in read_cards(exported).rows] == [Draft(**card) for card in cards]


@pytest.mark.parametrize(
    "cards", [drafts(800, dare="👻" * 500, penalty="🐸" * 500), drafts(5001)], ids=["bytes", "cards"]
)
def test_a_pack_too_large_for_one_message_is_imported_and_exported_whole(parent, cards):
    file = write_csv(cards)
    assert parent.api("POST", "/card-imports?pack_name=Big", content=file)["added"] == len(cards)
    assert parent.get(f"/api/packs/{own_cards(parent)[0]['pack']}/export").content == file


def test_an_edited_export_is_previewed_as_changed_and_changes_the_cards(parent):
    pack = write(parent, ENGLISH | {"from_age": 6})["pack"]
    edited = parent.get(f"/api/packs/{pack}/export").content.replace(b",6", b",18")
    (row,) = parent.api("POST", "/card-imports?pack_name=Ours&preview=true", content=edited)["rows"]
    assert (row["is_new"], row["is_changed"], row["age_before"], row["from_age"]) == (False, True, 6, 18)
    preview = page(parent.post("/admin/cards/import", data={"pack": "Ours"}, files={"file": edited}))
    assert [tag.text for tag in preview.of_class("tag")] == ["changed", "for grown-ups", "was from age 6"]
    done = page(parent.post("/admin/cards/import/confirm", data=fields(preview), follow_redirects=True))
    assert "1 has been changed." in done.of_class("done")[0].text
    assert [card["from_age"] for card in own_cards(parent)] == [18]


@pytest.mark.parametrize("write_file", [write_csv, write_xlsx])
def test_a_file_without_ages_does_not_give_a_card_for_grown_ups_to_children(parent, write_file):
    write(parent, ENGLISH | {"from_age": 18})
    assert parent.api("POST", "/card-imports?pack_name=Ours", content=write_file([Draft(**ENGLISH)]))[
        "skipped"
    ]
    assert [card["from_age"] for card in own_cards(parent)] == [18]


@pytest.mark.parametrize(("answer", "age", "unused"), [("ages", 18, 1), ("ignored", 4, 2)])
def test_the_page_asks_about_a_column_that_looks_like_ages(parent, answer, age, unused):
    asked = page(parent.post("/admin/cards/import", data={"new_pack": "Ours"}, files={"file": LEVELS}), 422)
    assert "Column “Level”: 18" in asked.text
    assert parent.post("/admin/cards/import/confirm", data=fields(asked)).status_code == 422
    preview = page(parent.post("/admin/cards/import/columns", data=fields(asked) | {"column:Level": answer}))
    assert preview.of_class("unused")[0].text.count("Not used") == unused
    parent.post("/admin/cards/import/confirm", data=fields(preview))
    assert [card["from_age"] for card in own_cards(parent)] == [age]


@pytest.mark.parametrize(
    ("answer", "age", "unused"),
    [("age_column", 18, [(1, "")]), ("ignore_column", 4, [(1, ""), (None, "Level")])],
)
def test_the_api_asks_about_a_column_that_looks_like_ages(parent, answer, age, unused):
    (fault,) = parent.api("POST", "/card-imports?pack_name=Ours", 422, content=LEVELS)["faults"]
    done = parent.api("POST", f"/card-imports?pack_name=Ours&{answer}={fault['column']}", content=LEVELS)
    assert [(each["row"], each["column"]) for each in done["unused"]] == unused
    assert [card["from_age"] for card in own_cards(parent)] == [age]


def test_a_preview_is_still_there_in_the_other_language(parent):
    preview = page(parent.post("/admin/cards/import", data={"pasted": PASTED, "new_pack": "Neu"}))
    (link,) = (each for each in preview.elements if each.tag == "a" and each.text == "Deutsch")
    german = page(parent.get(link.attributes["href"]))
    assert "1 Karte ist neu." in german.text
    parent.post("/admin/cards/import/confirm", data=fields(german))
    assert len(own_cards(parent)) == 1


def test_a_file_need_not_be_chosen_again_when_only_the_pack_was_refused(parent):
    sent = {"data": {"new_pack": "For little ones"}, "files": {"file": ("ours.csv", PASTED)}}
    refused = page(parent.post("/admin/cards/import", **sent), 403)
    assert ("ours.csv" in refused.text, fields(refused)["new_pack"]) == (True, "For little ones")
    assert (
        "1 card is new."
        in page(parent.post("/admin/cards/import", data=fields(refused) | {"new_pack": "Ours"})).text
    )


def test_a_preview_that_the_room_has_forgotten_says_so(parent):
    assert "Choose them again" in said(
        parent.post("/admin/cards/import/confirm", data={"upload": "old"}), 404
    )


def test_an_edit_of_a_card_that_was_deleted_meanwhile_is_offered_as_a_new_card(parent):
    form = page(parent.post("/admin/cards/card-gone", data=GERMAN | {"pack": "Ours"}), 404)
    assert GERMAN.items() <= fields(form).items()
    assert form.values("action") == ["/admin/cards/new"]


@pytest.mark.parametrize("path", ["new", "import"])
def test_a_pack_that_is_off_is_not_chosen_unasked(parent, path):
    def chosen():
        options = [
            e.attributes for e in page(parent.get(f"/admin/cards/{path}")).elements if e.tag == "option"
        ]
        packs = [each for each in options if not each["value"].isdigit()]
        return next((each for each in packs if "selected" in each), packs[0])["value"]

    packs = [write(parent, ENGLISH, name)["pack"] for name in ("Advent", "Ours")]
    for pack, expected in zip(packs, ["Ours", ""], strict=True):
        parent.api("PATCH", f"/packs/{pack}", json={"is_on": False})
        assert chosen() == expected


def test_names_and_wording_stay_text_in_pages_and_headers(parent):
    card = write(parent, dict.fromkeys(ENGLISH, WICKED), WICKED + "\r\nX-Sneak: 1")
    pack = f"/packs/{card['pack']}"
    for path in (
        "",
        f"/{card['id']}",
        f"/{card['id']}/delete",
        "/new",
        "/import",
        "/packs",
        pack,
        pack + "/delete",
    ):
        markup = page(parent.get("/admin/cards" + path))
        assert WICKED in markup.text
        assert "x" not in [each.tag for each in markup.elements]
    saved_as = parent.get(f"/admin/cards{pack}/export.csv").headers["content-disposition"]
    assert unquote(saved_as).endswith("''textarea-x-y-7-7-ü-100-s-X-Sneak-1.csv")


def test_a_download_is_named_after_its_pack_in_any_script(parent):
    exported = parent.get(f"/api/packs/{write(parent, ENGLISH, 'हिन्दी 👻')['pack']}/export")
    assert unquote(exported.headers["content-disposition"]).endswith("''हिन्दी-👻.csv")


@pytest.mark.parametrize("language", ["en", "de"])
def test_either_language_can_be_added_to_a_card_whatever_the_language_of_the_page(parent, language):
    form = page(parent.get(f"/admin/cards/{write(parent, ENGLISH)['id']}?lang={language}"))
    assert {"dare_en", "dare_de"} <= set(fields(form))


def test_a_pack_is_made_renamed_and_deleted_on_its_pages(parent):
    parent.post("/admin/cards/packs", data={"name": "Ours"})
    address = f"/admin/cards/packs/{write(parent, ENGLISH)['pack']}"
    assert "already a pack" in said(parent.post("/admin/cards/packs", data={"name": "ours"}), 409)
    assert "Give the pack a name" in said(parent.post(address, data={"name": " "}), 422)
    parent.post(address, data={"name": "Holidays"})
    assert "Holidays · 1 card" in page(parent.get(address + "/delete")).text
    parent.post(address + "/delete")
    assert (parent.get(address).status_code, own_cards(parent)) == (404, [])


def test_a_change_is_made_once_when_messages_are_lost_and_doubled(room, parent):
    fates = iter([[], [0, 2], [], [0], [0, 0]])
    room.network.delays = lambda path: next(fates, [0]) if "/library/" in path else [0]
    card = write(parent, ENGLISH)
    parent.api("DELETE", f"/cards/{card['id']}", 204)
    room.wait(3)
    assert own_cards(parent) == []


def test_without_the_deck_the_page_says_that_the_room_is_not_answering(room, parent):
    room.kill("deck")
    assert "not answering" in page(parent.get("/admin/cards/everyone-01"), 503).text


@pytest.mark.parametrize(
    ("path", "typed"), [("new", GERMAN), ("card-1", GERMAN), ("import", {"pasted": "Wer?;Muh.;Mäh."})]
)
def test_without_the_deck_a_form_comes_back_as_it_was_typed_after_one_wait(room, parent, path, typed):
    room.kill("deck")
    form = page(parent.post(f"/admin/cards/{path}", data=typed | {"pack": "Ours", "new_pack": ""}), 503)
    assert (typed | {"new_pack": "Ours"}).items() <= fields(form).items()
    assert len({request.id for request in room.heard(topics.LIBRARY_REQUEST, "dashboard-library")}) == 1


@pytest.mark.parametrize("path", ["/admin/cards/packs", "/admin/cards/packs/pack-1"])
def test_without_the_deck_the_name_of_a_pack_comes_back_as_it_was_typed(room, parent, path):
    room.kill("deck")
    form = page(parent.post(path, data={"name": "Holidays"}), 503)
    assert (fields(form), form.values("action")) == ({"name": "Holidays"}, [path])
