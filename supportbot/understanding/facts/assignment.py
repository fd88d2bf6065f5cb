"""Which field a value belongs to, if any."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pydantic import JsonValue

from supportbot.understanding.facts.message import GUESS, Candidate, Message, Needs, Span
from supportbot.understanding.facts.offers import Offers
from supportbot.understanding.facts.setting import Setting
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Phrases

_SHORTEST_UNLABELLED_ID = 4  # in "order 2 more", 2 is no order number


class Assigned(NamedTuple):
    setting: Setting
    slot: Slot
    candidate: Candidate


@dataclass
class Assigner:
    """Gives out the stretches of one message, so that no character serves two fields."""

    labels: Phrases
    """The labels of every field, and of things for which the bot has none."""
    asked: str | None
    wanted: Sequence[str]
    known: Mapping[str, JsonValue]
    filled: set[str] = field(default_factory=set)
    """Fields that this message has given a value so far."""
    disputed: set[str] = field(default_factory=set)
    """Fields whose known value this message denies."""

    def assign(self, message: Message, offers: Mapping[Span, Offers]) -> list[Assigned]:
        peers: defaultdict[Slot, list[Span]] = defaultdict(list)
        settings: dict[Span, Setting] = {}
        for span in sorted(offers, key=lambda span: (span[0], -span[1])):
            settings[span] = Setting(message, *span, peers)
            for slot in offers[span]:
                peers[slot].append(span)
        for slot, spans in peers.items():
            others = [span for span in spans if slot.is_new and not settings[span].is_old]
            # "I lost access to A, use B". A date that merely stands beside an old one may be any other.
            if len(others) == 1 < len(spans) and (slot.is_personal or not settings[others[0]].is_stated):
                settings[others[0]] = Setting(message, *others[0], peers, replaces=True)
        self.disputed = {
            slot.name
            for span, offered in offers.items()
            for slot, offer in offered.items()
            if self._repeats(slot, offer) and settings[span].is_denied
        }
        assigned: list[Assigned] = []
        taken: set[int] = set()
        # Twice over: a value that two fields tie for may be settled once the others have found theirs.
        for span, setting in [*settings.items()] * 2:
            if taken.isdisjoint(range(*span)) and (choice := self._choose(setting, offers[span])):
                assigned.append(choice)
                taken.update(range(*span))
                if choice.candidate.value is not None and not setting.is_denied:
                    self.filled.add(choice.slot.name)
        return sorted(assigned, key=lambda each: each.candidate.start)

    def _choose(self, setting: Setting, offers: Offers) -> Assigned | None:
        possible = {slot: offer for slot, offer in offers.items() if self._may_take(setting, slot, offer)}
        evident = {slot for slot, offer in possible.items() if self._is_evident(setting, slot, offer)}
        expected = {slot for slot, offer in possible.items() if self._is_expected(setting, slot, offer)}
        ranks = {slot: self._rank(setting, slot, possible) for slot in evident | expected}
        best = max(ranks.values(), default=None)
        winners = [slot for slot, rank in ranks.items() if rank == best]
        if len(winners) != 1:
            return None
        (slot,) = winners
        if slot in evident or setting.nearness(slot) or setting.is_new or setting.is_denied:
            return Assigned(setting, slot, offers[slot])
        # Only the task speaks for the field, and then a plainer name, the last part of a rank, settles nothing.
        has_rival = any(ranks[other][:-1] == ranks[slot][:-1] for other in expected - {slot})
        return None if has_rival else Assigned(setting, slot, replace(offers[slot], confidence=GUESS))

    def _repeats(self, slot: Slot, offer: Candidate) -> bool:
        return offer.value is not None and self.known.get(slot.name) == offer.value

    def _may_take(self, setting: Setting, slot: Slot, offer: Candidate) -> bool:
        is_unwanted = self.wanted and slot.name not in (self.asked, *self.wanted) and not slot.is_personal
        if slot.is_new and (setting.is_old or is_unwanted):
            return False
        if slot.is_personal and setting.is_new and not slot.is_new:
            return False
        if slot.is_personal and setting.is_someone_elses and not (slot.is_someone_elses or setting.nearness(slot)):
            return False
        is_for_another = slot.is_personal and slot.is_someone_elses and slot.name != self.asked
        if is_for_another and setting.is_own and not setting.nearness(slot):
            return False
        return not (setting.is_aside(slot) or self._is_labelled_otherwise(setting, slot, offer))

    def _is_labelled_otherwise(self, setting: Setting, slot: Slot, offer: Candidate) -> bool:
        """Whether the customer calls the value something else: a zip code is not the code that was asked for."""
        unmistakable = offer.needs is Needs.NOTHING and slot.field.type not in ("name", "phone")
        if unmistakable or slot.field.type in ("choice", "date") or setting.names_after(slot):
            return False
        label = setting.label(self.labels)
        generic = setting.message.vocabulary["field_generic_words"]
        is_longer = len(label) > len(setting.label(slot.labels))
        return is_longer and slot.words.isdisjoint(word for word in label if word not in generic)

    def _is_evident(self, setting: Setting, slot: Slot, offer: Candidate) -> bool:
        asked = slot.name == self.asked
        if slot.is_new and not (asked or setting.is_new):
            return False
        if slot.is_someone_elses and not (asked or setting.is_someone_elses or setting.nearness(slot)):
            return False
        if offer.needs is Needs.SILENCE:
            return self.asked is None and slot.name not in self.known
        if offer.needs is Needs.NOTHING or setting.names(slot) or setting.label(slot.cues):
            return True
        is_substantial = slot.field.type != "text" or offer.end - offer.start >= _SHORTEST_UNLABELLED_ID
        about_it = is_substantial and bool(setting.label(slot.subjects))
        if offer.needs is Needs.ANSWERING:
            is_awaited = offer.value is not None and (asked or slot.name in self.wanted)
            return (asked and setting.fills_clause) or (about_it and is_awaited)
        return asked or about_it or (offer.needs is Needs.EXPECTING and setting.cues(slot))

    def _is_expected(self, setting: Setting, slot: Slot, offer: Candidate) -> bool:
        """Whether the task in hand speaks for the field, though the customer's words do not."""
        if offer.needs not in (Needs.NOTHING, Needs.EXPECTING):
            return False
        if slot.name not in self.known:
            # A value mentioned beside a request for a change is as likely the old one.
            is_offered = setting.is_new or setting.fills_clause or setting.message.corrects
            return slot.name in self.wanted and (is_offered or not slot.is_new)
        amends = setting.message.corrects or setting.is_denied or setting.is_new or slot.name in self.disputed
        amends = amends or bool(slot.side and setting.nearness(slot))
        in_play = slot.name in self.wanted or offer.needs is Needs.NOTHING
        return in_play and (amends or setting.message.fills_message(offer.start, offer.end))

    def _rank(self, setting: Setting, slot: Slot, offers: Offers) -> tuple[float, ...]:
        """The customer's own words count most, then the question, then the task."""
        offer, name, nearness = offers[slot], slot.name, setting.nearness(slot)
        # Qualifiers tell like from like. "The code for my account" is no account number.
        has_sibling = slot.field.type != "text" and sum(other.field.type == slot.field.type for other in offers) > 1
        is_open = name not in self.filled or setting.mends
        is_repeated = self._repeats(slot, offer)
        is_corrected = setting.message.corrects and name in self.known
        is_distinctive = offer.needs is Needs.NOTHING
        return (
            offer.value is not None or (name == self.asked and slot.side == "end" and has_sibling),
            # What the customer says
            setting.is_denied and is_repeated,
            (slot.is_new and setting.is_new) or (slot.is_old and setting.is_old),
            setting.names(slot),
            is_distinctive and slot.field.pattern is not None,
            nearness if has_sibling else 0,
            name in self.disputed,
            # What was asked
            name == self.asked and is_open,
            is_distinctive,
            nearness,
            # What is known and wanted
            is_repeated,
            list(self.known).index(name) if is_corrected else -1,
            not slot.is_new,
            is_open and name in self.wanted and name not in self.known,
            is_open and nearness > 0,
            slot.name_part == "first" and name in self.wanted,
            -slot.specificity,
        )
