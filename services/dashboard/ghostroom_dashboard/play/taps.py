"""What a page can send, and what is done with it.

The dashboard vouches for who is asking; rules decides whether they may.
"""

from html import unescape
from typing import Annotated, Literal

from pydantic import Field

from ghostroom_dashboard.auth.family import KIOSK
from ghostroom_dashboard.play.applause import Cheer
from ghostroom_dashboard.play.audience import AudienceVote
from ghostroom_dashboard.play.controllers import ReportControllers, SeatController
from ghostroom_dashboard.play.cup import ShowPodium
from ghostroom_dashboard.play.feature import Play
from ghostroom_dashboard.play.hosts import Appoint
from ghostroom_dashboard.play.profiles import EditProfile
from ghostroom_dashboard.play.screens import Screen, TypedName
from ghostroom_dashboard.speech.urls import speech_url
from ghostroom_dashboard.web.page_socket import Ping
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.commands import (
    Action,
    Actor,
    AnswerPrompt,
    ChangeAudience,
    ChooseGame,
    Gather,
    OpenTable,
    Refused,
    Reply,
    SitDown,
    StartGame,
)
from ghostroom_shared.contracts.devices import FromScreen
from ghostroom_shared.contracts.prompts import Vote, Voted
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Id, JsonObject, Language, Value
from ghostroom_shared.messaging.bus import read


class Act(Value):
    """A command for rules, as that player or else as the host."""

    kind: Literal["act"]
    action: Action
    player: Id | None = None


class Rematch(Value):
    """With other options, which rules takes only in the lobby."""

    kind: Literal["rematch"]
    options: JsonObject


class Join(Value):
    kind: Literal["join"]
    name: str
    guest: bool = False


class Identify(Value):
    kind: Literal["identify"]
    player: Id | None  # none: somebody new


class SeatTap(Value):
    kind: Literal["rejoin", "leave_audience"]
    player: Id


class RequestSeat(Value):
    kind: Literal["request_seat"]
    player: Id | None  # none: to be the shared screen


class AnswerSeatRequest(Value):
    kind: Literal["answer_request"]
    player: Id | None
    number: int
    let_in: bool


class PlainTap(Value):
    kind: Literal["new_player", "cancel_join", "cancel_request", "add_bot", "sound_here", "sound_on_tv"]


class OwnSound(Value):
    """For a big screen that is out of earshot of the table's."""

    kind: Literal["own_sound"]
    on: bool


class ReadAloud(Value):
    kind: Literal["read_aloud"]
    text: str = Field(min_length=1, max_length=100)
    language: Language


class PadTap(Value):
    """For the bridge."""

    kind: Literal["pad"]
    message: FromScreen


SeatingTap = Join | Identify | SeatTap | RequestSeat | AnswerSeatRequest | SeatController | ReportControllers
TableTap = Act | Rematch | SeatingTap | PlainTap | EditProfile | OwnSound | Appoint | AudienceVote
ShowTap = Cheer | ShowPodium
Tap = Annotated[TableTap | ShowTap | PadTap | ReadAloud | Ping, Field(discriminator="kind")]
FROM_PAGE = topics.Topic[Tap]("a page's socket", Tap)


def handle_tap(play: Play, screen: Screen, payload: bytes) -> None:
    try:
        match read(FROM_PAGE, payload):
            case Ping():
                screen.send({"pong": True})
            case PadTap(message=message):
                play.screens.report(screen, message)
            case ReadAloud(text=text, language=language):
                # The room says only what it has offered.
                if any(text in unescape(html) for _, _, html in screen.rendered.values()):
                    line: JsonObject = {"text": text, "language": language, "url": speech_url(text, language)}
                    screen.send({"lines": [line]})
            case tap:
                table = play.tables.states.get(screen.table)
                if not (table and play.access.may_see(screen.browser, table.id)):
                    raise Refused("no_such_table", "That table is not open.")
                if play.screens.is_ahead(screen):
                    raise Refused("not_allowed", "That was too much at once. Try again in a moment.")
                if not isinstance(tap, ReportControllers):  # which a page sends by itself
                    play.hosts.note_tap(screen)
                _handle(play, screen, table, tap)
    except Refused as refusal:
        screen.refuse(refusal)


def _handle(play: Play, screen: Screen, table: TableState, tap: TableTap | ShowTap) -> None:
    match tap:
        case Act():
            _act(play, screen, table, tap)
        case Rematch():
            choice = ChooseGame(game=table.setup.game, options=tap.options)
            _in_turn(play, screen, Gather(), choice, StartGame(audience=play.seats.audience(table)))
        case Join():
            play.joining.join(screen, table, TypedName(tap.name, tap.guest))
        case Identify():
            play.joining.identify(screen, table, tap.player)
        case PlainTap(kind="cancel_join"):
            play.joining.cancel(screen, table)
        case SeatTap(kind="rejoin"):
            play.joining.rejoin(screen, table, tap.player)
        case PlainTap(kind="new_player"):
            play.joining.seat_by_picture(screen, table)
        case SeatController():
            play.controllers.seat(screen, table, tap)
        case ReportControllers():
            play.controllers.report(screen, table, tap)
        case PlainTap(kind="add_bot"):
            play.seats.add_bot(screen, table)
        case RequestSeat():
            play.seats.ask_for(screen, table, tap.player)
        case PlainTap(kind="cancel_request"):
            play.seats.withdraw(screen.browser, table.id)
        case AnswerSeatRequest():
            play.seats.answer(screen, table, tap.player, tap.number, tap.let_in)
        case EditProfile():
            play.profile_editor.edit(screen, table, tap)
        case PlainTap(kind="sound_here" | "sound_on_tv"):
            if not play.is_host(screen):
                raise Refused("not_allowed", "Only the host can move the sound.")
            play.screens.move_sound(table.id, KIOSK if tap.kind == "sound_on_tv" else screen.browser)
        case OwnSound():
            play.screens.set_own_sound(screen, tap.on)
        case Appoint():
            play.hosts.appoint(screen, table, tap)
        case Cheer():
            play.applause.cheer(screen, table, tap)
        case ShowPodium():
            play.cups.show_podium(screen, table, tap)
        case AudienceVote():
            play.spectators.vote(screen, table, tap)
        case SeatTap(kind="leave_audience"):
            play.spectators.remove(screen, table, tap.player)


def _act(play: Play, screen: Screen, table: TableState, tap: Act) -> None:
    action = tap.action
    if isinstance(action, OpenTable | SitDown | ChangeAudience):
        raise Refused("not_allowed", "That is done from the lobby.")
    if tap.player:
        play.seats.must_hold(screen, table, tap.player)
        if isinstance(action, AnswerPrompt) and isinstance(action.answer, Voted):
            _must_be_in_the_jury(play, table, tap.player, action.prompt)
    if isinstance(action, StartGame):
        action = StartGame(audience=play.seats.audience(table))
    play.screens.command(screen, action, Actor(player=tap.player, host=play.is_host(screen)), lambda _: None)


def _in_turn(play: Play, screen: Screen, first: Action, *others: Action) -> None:
    def then(reply: Reply) -> None:
        if reply.took_effect and others:
            _in_turn(play, screen, *others)

    play.screens.command(screen, first, Actor(host=play.is_host(screen)), then)


def _must_be_in_the_jury(play: Play, table: TableState, player: str, prompt: str) -> None:
    """Of a prompt that has not reached the dashboard, it cannot tell who is performing."""
    if table.prompt is None or table.prompt.id != prompt:
        raise Refused("too_late", "The table has moved on.")
    vote, seat = table.prompt.question, table.setup.seat_of(player)
    if isinstance(vote, Vote) and seat not in play.controllers.jury(table, vote):
        raise Refused("out_of_turn", "The other players judge this one.")
