"""Cards for tests, and the deck's library to put them in."""

from ghostroom_deck.builtin_packs import all_packs
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.library import Draft, LibraryRequest

BUILT_IN_PACKS = list(all_packs())
ENGLISH = {
    "truth": "What is your favourite cloud?",
    "dare": "Purr like a cat.",
    "penalty": "Wave to the lamp.",
}
GERMAN = {"truth": "Wovon träumen Kühe?", "dare": "Schnurre wie eine Katze.", "penalty": "Winke der Lampe."}


def drafts(count, first=0, **changes):
    return tuple(
        Draft(**ENGLISH | {"truth": f"What would you do with {number} socks?"} | changes)
        for number in range(first, first + count)
    )


def ask_library(room, what):
    """The deck's result, or its refusal."""
    return send(room, LibraryRequest(wish=what))


def send(room, request):
    before = len(room.network.traffic)
    room.bus.publish(topics.LIBRARY_REQUEST, request, "parent")
    room.wait(0)
    (answer,) = (
        topic.adapter.validate_json(payload)
        for path, payload in room.network.traffic[before:]
        for topic in (topics.LIBRARY, topics.REPLY)
        if path == topic.path("parent")
    )
    return answer


def dealt_cards(room):
    answers = (getattr(command.action, "answer", None) for command in room.heard(topics.COMMAND, "deck"))
    return [each for each in answers if each.kind == "dealt"][-1].cards
