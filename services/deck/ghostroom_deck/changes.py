"""The changes that a family can make to the card library, and the plan of an import.

The caller's transaction takes back a refused change.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, column, delete, insert
from sqlalchemy.dialects.sqlite import insert as upsert

from ghostroom_deck.schema import bans, cards, packs, player_bans
from ghostroom_deck.snapshot import MOST_OWN_PACKS, LibrarySnapshot
from ghostroom_deck.wording import fingerprint
from ghostroom_shared.contracts.cards import CardDetails
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.library import (
    MOST_OWN_CARDS,
    Ban,
    ChangePack,
    DeleteCard,
    DeletePack,
    Draft,
    Edit,
    Effect,
    Import,
    LibraryCard,
    LibraryChange,
    MakePack,
    Pack,
    PutBack,
    Search,
    Write,
)
from ghostroom_shared.contracts.values import Value

BESIDE_THE_AGE = tuple(name for name in CardDetails.model_fields if name != "from_age")


@dataclass(frozen=True)
class ImportPlan:
    """What an import does to a pack. The preview and the import itself both follow it."""

    added: list[Draft] = field(default_factory=list)
    changed: dict[str, Draft] = field(default_factory=dict)  # by the card's id
    is_new: list[bool] = field(default_factory=list)  # for each draft
    effects: list[Effect] = field(default_factory=list)  # likewise


def plan_import(drafts: Sequence[Draft], there: Mapping[tuple[str, ...], LibraryCard]) -> ImportPlan:
    """A card that is in several drafts is added or changed by the first."""
    marks = list(map(fingerprint, drafts))
    twins: dict[tuple[str, ...], list[Draft]] = {}
    for mark, draft in zip(marks, drafts, strict=True):
        twins.setdefault(mark, []).append(draft)

    plan = ImportPlan()
    planned: dict[tuple[str, ...], Draft] = {}
    for mark, draft in zip(marks, drafts, strict=True):
        plan.is_new.append(mark not in planned and mark not in there)
        if mark in planned:
            plan.effects.append(_difference(planned[mark], planned[mark]))
            continue
        card = there.get(mark)
        after = planned[mark] = _revised(card.draft if card else draft, twins[mark])
        plan.effects.append(_difference(card or after, after))
        if card is None:
            plan.added.append(after)
        elif plan.effects[-1].is_change:
            plan.changed[card.id] = after
    return plan


def _revised(card: Draft, drafts: Sequence[Draft]) -> Draft:
    """Where the drafts disagree, the highest first age holds, and otherwise the first draft."""
    revised = card
    for draft in reversed(drafts):
        given = draft.model_dump(include=set(BESIDE_THE_AGE), exclude_unset=True)
        revised = revised.but(translations=revised.translations | draft.translations, **given)
    ages = (draft.from_age for draft in drafts if "from_age" in draft.model_fields_set)
    age = max(ages, default=card.from_age)
    return revised.but(from_age=age, to_age=revised.to_age and max(revised.to_age, age))


def _difference(before: LibraryCard | Draft, after: Draft) -> Effect:
    return Effect(
        from_age=after.from_age,
        to_age=after.to_age,
        age_before=before.from_age if before.from_age != after.from_age else None,
        translated=tuple(
            language
            for language, wording in after.translations.items()
            if before.translations.get(language) != wording
        ),
        revised=tuple(name for name in BESIDE_THE_AGE if getattr(before, name) != getattr(after, name)),
    )


class ChangeOutcome(Value):
    """What there is to show for a change."""

    card: str | None = None
    pack: str | None = None
    is_new: tuple[bool, ...] = ()
    effects: tuple[Effect, ...] = ()


def preview(snapshot: LibrarySnapshot, name: str, drafts: Sequence[Draft]) -> ImportPlan:
    """Refuses what an import would."""
    pack = snapshot.pack_called(name)
    plan = plan_import(drafts, snapshot.cards_of(pack))
    if pack is None:
        _check_room_for_a_pack(snapshot)
    elif plan.added:
        _check_takes_cards(pack)
    if snapshot.own_cards + len(plan.added) > MOST_OWN_CARDS:
        raise Refused("invalid", "The library holds 10,000 of your own cards at most. Delete some first.")
    return plan


class LibraryEditor:
    def __init__(self, connection: Connection, snapshot: LibrarySnapshot) -> None:
        self._execute = connection.execute
        self._snapshot = snapshot

    def make(self, change: LibraryChange) -> ChangeOutcome:
        # One ban may be all that holds for several twins, and the change may part them.
        self._ban(self._snapshot.search(Search(banned=True)))
        match change:
            case Import(pack=name, drafts=drafts):
                plan, pack = preview(self._snapshot, name, drafts), self._pack_called(name)
                self._add(pack, plan.added)
                self._rewrite(pack, plan.changed)
                return ChangeOutcome(pack=pack.id, is_new=plan.is_new, effects=plan.effects)
            case Write(pack=name, draft=draft):
                preview(self._snapshot, name, [draft])
                pack = self._pack_called(name)
                self._check_is_new(draft, pack.id)
                return ChangeOutcome(card=self._add(pack, [draft])[0])
            case Edit(card=card, draft=draft, pack=moved_to):
                self._edit(self._snapshot.card(card), draft, moved_to)
                return ChangeOutcome(card=card)
            case PutBack(card=card):
                self._put_back(self._snapshot.card(card))
                return ChangeOutcome(card=card)
            case Ban(card=card, banned=True, player=player):
                twins = self._snapshot.twins(self._snapshot.card(card))
                self._ban(
                    [twin.but(banned_for=(player,)) if player else twin.but(banned=True) for twin in twins]
                )
                return ChangeOutcome(card=card)
            case Ban(card=card, player=player):
                self._allow(self._snapshot.twins(self._snapshot.card(card)), player)
                return ChangeOutcome(card=card)
            case DeleteCard(card=card):
                if self._snapshot.card(card).built_in:
                    raise Refused("not_allowed", "A built-in card cannot be deleted, but it can be banned.")
                self._execute(delete(cards).where(cards.c.id == card))
                return ChangeOutcome()
            case MakePack(name=name):
                self._check_name_is_free(name)
                return ChangeOutcome(pack=self._pack_called(name).id)
            case ChangePack(pack=changed, name=new_name, is_on=is_on):
                self._change_pack(self._snapshot.pack(changed), new_name, is_on)
                return ChangeOutcome(pack=changed)
            case DeletePack(pack=deleted):
                _check_is_own(self._snapshot.pack(deleted))
                self._execute(delete(cards).where(cards.c.pack == deleted))
                self._execute(delete(packs).where(packs.c.id == deleted))
                return ChangeOutcome()

    def _add(self, pack: Pack, drafts: Sequence[Draft]) -> list[str]:
        rows = [{"id": _new_id("card"), "pack": pack.id, "draft": each.model_dump_json()} for each in drafts]
        if rows:
            self._execute(insert(cards), rows)
        return [row["id"] for row in rows]

    def _edit(self, card: LibraryCard, draft: Draft, moved_to: str | None) -> None:
        pack = self._pack_called(moved_to) if moved_to else self._snapshot.pack(card.pack)
        if pack.id != card.pack:
            if card.built_in:
                raise Refused("not_allowed", "A built-in card stays in its pack.")
            _check_takes_cards(pack)
        elif draft == card.draft:
            return
        self._check_is_new(draft, pack.id, card.id)
        self._rewrite(pack, {card.id: draft})

    def _rewrite(self, pack: Pack, drafts: Mapping[str, Draft]) -> None:
        """A built-in card has no row until then."""
        rows = [
            {"id": card, "pack": pack.id, "draft": each.model_dump_json()} for card, each in drafts.items()
        ]
        if rows:
            new = upsert(cards)
            kept = {"pack": new.excluded.pack, "draft": new.excluded.draft}
            self._execute(new.on_conflict_do_update(["id"], set_=kept), rows)

    def _put_back(self, card: LibraryCard) -> None:
        if not card.built_in:
            raise Refused("not_allowed", "Only a built-in card can be put back as it was.")
        self._execute(delete(cards).where(cards.c.id == card.id))

    def _ban(self, banned: Sequence[LibraryCard]) -> None:
        """Stores the bans that these have."""
        for_all = [{"card": card.id} for card in banned if card.banned]
        for_one = [{"card": card.id, "player": player} for card in banned for player in card.banned_for]
        for table, rows in ((bans, for_all), (player_bans, for_one)):
            if rows:
                self._execute(insert(table).prefix_with("OR IGNORE"), rows)

    def _allow(self, allowed: Sequence[LibraryCard], player: str | None) -> None:
        table = delete(player_bans).filter_by(player=player) if player else delete(bans)
        self._execute(table.where(column("card").in_([card.id for card in allowed])))

    def _pack_called(self, name: str) -> Pack:
        if pack := self._snapshot.pack_called(name):
            return pack
        _check_room_for_a_pack(self._snapshot)
        pack = Pack(id=_new_id("pack"), name=name)
        self._execute(insert(packs).values(id=pack.id, name=name, is_on=True))
        return pack

    def _change_pack(self, pack: Pack, name: str | None, is_on: bool | None) -> None:
        row: dict[str, object] = {"is_on": pack.is_on if is_on is None else is_on}
        if name not in (None, pack.name):
            _check_is_own(pack)
            if not pack.is_called(name):
                self._check_name_is_free(name)
            row["name"] = name
        self._execute(upsert(packs).values(id=pack.id, **row).on_conflict_do_update(["id"], set_=row))

    def _check_is_new(self, draft: Draft, pack: str, itself: str | None = None) -> None:
        if any(twin.pack == pack and twin.id != itself for twin in self._snapshot.twins(draft)):
            raise Refused("duplicate", "That pack already has this card.")

    def _check_name_is_free(self, name: str) -> None:
        if self._snapshot.pack_called(name):
            raise Refused("duplicate", "There is already a pack of that name.")


def _check_room_for_a_pack(snapshot: LibrarySnapshot) -> None:
    if snapshot.own_packs >= MOST_OWN_PACKS:
        raise Refused("invalid", "The library holds 100 of your own packs at most. Delete one first.")


def _check_takes_cards(pack: Pack) -> None:
    if pack.built_in:
        raise Refused("not_allowed", "A built-in pack takes no new cards. Choose a pack of your own.")


def _check_is_own(pack: Pack) -> None:
    if pack.built_in:
        raise Refused(
            "not_allowed", "A built-in pack cannot be renamed or deleted, but it can be switched off."
        )


def _new_id(kind: str) -> str:
    return f"{kind}-{secrets.token_hex(8)}"
