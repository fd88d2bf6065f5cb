"""What the words around a value say about it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from supportbot.understanding.facts.message import REACH, Message, Span
from supportbot.understanding.facts.slot import Slot
from supportbot.understanding.facts.vocabulary import Keys, Phrases, stems

_NEAR = 5  # tokens


class Setting:
    def __init__(
        self, message: Message, start: int, end: int, peers: Mapping[Slot, Sequence[Span]], replaces: bool = False
    ) -> None:
        """`peers` are the stretches that each field might take; `replaces` says that the others are called old."""
        self._peers = peers
        self._replaces = replaces
        self.message = message
        self.start = start
        self.end = end
        self._vocabulary = message.vocabulary
        self._before = message.before(start)
        self._clause_before = message.clause_before(start)
        self._clause_after = message.clause_after(end)
        self._unlinked = self._vocabulary["value_links"].strip_end(self._before)

    def label(self, labels: Phrases) -> Keys:
        """The longest of the labels that introduces the value, as in "order number is ..."."""
        for end in range(len(self._unlinked), len(self._before) + 1):
            if length := labels.closing(self._before[:end]):
                return self._before[end - length : end]
        return ()

    def names(self, slot: Slot) -> bool:
        return bool(self.label(slot.labels)) or self.names_after(slot)

    def names_after(self, slot: Slot) -> bool:
        """As in "3 seats" and "4471 is my account number"."""
        link = self._vocabulary["value_trailing_links"].opening(self._clause_after)
        if not link and slot.field.type not in ("number", "choice"):
            return False
        after = self._clause_after[link:]
        return bool(slot.labels.opening(after) or slot.subjects.opening(after))

    def cues(self, slot: Slot) -> bool:
        return slot.cues.among(self._clause_before[-_NEAR:]) or slot.cues.among(self._clause_after[:2])

    def nearness(self, slot: Slot) -> int:
        """How close the nearest of the field's qualifiers is; 0 if the clause has none."""
        vocabulary, grammar = self._vocabulary, self._vocabulary.grammar
        # A word between two values belongs to the second: "3 May returning 7 May".
        later = (len(self.message.between(self.end, start)) for start, _ in self._peers[slot] if start >= self.end)
        after = () if next(later, REACH) < min(len(self._clause_after), _NEAR) else self._clause_after[:_NEAR]
        before = vocabulary["value_articles"].strip_end(vocabulary["value_copulas"].strip_end(self._clause_before))
        # The "on" of "check in on" says nothing, and neither does the "to" of "change the start to".
        is_idle = before[-1:] == ("on",) or (self.is_new and before[-1:] == ("to",))
        before = before[: len(before) - is_idle][::-1]
        distances = [
            distance
            for side in (before, after)
            for distance, word in enumerate(side)
            if not slot.qualifiers.isdisjoint(stems(word))
            # "to" or a dash marks an end date only right before one.
            and ((word.isalpha() and word not in grammar) or (side is before and not distance))
        ]
        return REACH - min(distances, default=REACH)

    @cached_property
    def fills_clause(self) -> bool:
        return self.message.fills_clause(self.start, self.end)

    def is_aside(self, slot: Slot) -> bool:
        """As in "any day but Friday" and "my balance is $900"."""
        asides = self._vocabulary[f"{slot.field.type}_asides"]
        return bool(asides.closing(self._before)) and not self.label(slot.subjects)

    @property
    def is_stated(self) -> bool:
        return bool(self._vocabulary["value_copulas"].closing(self._before))

    @property
    def is_own(self) -> bool:
        return self._vocabulary["value_own_words"].has_any(self._clause_before[-3:]) and not self.is_someone_elses

    @property
    def mends(self) -> bool:
        """Whether it corrects what came just before: "3 May, sorry, 4 May"."""
        return self._vocabulary["value_corrections"].among(self._before[-3:])

    @cached_property
    def is_denied(self) -> bool:
        vocabulary, before = self._vocabulary, self._clause_before
        if before[-1:] == ("or",):  # "not A or B"
            before = before[:-2]
        bare = vocabulary["value_denial_gaps"].strip_end(before)
        is_a_word = self.message.text[self.start : self.end].replace(" ", "").isalpha()
        return bool(
            vocabulary["value_denials"].closing(before)
            or vocabulary["value_denials"].closing(bare)
            or (is_a_word and vocabulary["value_refusals"].closing(bare))
            or vocabulary["value_trailing_denials"].opening(self._clause_after)
        )

    @cached_property
    def is_new(self) -> bool:
        """Whether the value is to replace another: "my new number is", "change it to"."""
        vocabulary = self._vocabulary
        before = vocabulary["value_articles"].strip_end(self._before)
        if self._replaces or self._is_called("field_new_words") or vocabulary["value_new_leads"].closing(before):
            return True
        if vocabulary["value_old_leads"].closing(before):
            return False
        if self.message.corrects and vocabulary["value_amendments"].closing(before):
            return False  # "sorry, change that to" mends an answer
        bare = before[:-1] if before[-1:] == (":",) else before
        if label := max(vocabulary[f"{kind}_labels"].closing(bare) for kind in ("email", "phone")):
            verb = vocabulary["value_articles"].strip_end(bare[:-label])  # "change email B", not "change email A to B"
            return bool(vocabulary["value_change_verbs"].closing(verb)) and not self._goes_on
        governing = tuple(takewhile(lambda word: word not in vocabulary["value_change_stops"], reversed(before)))
        if before[-1:] == ("with",):
            return vocabulary["value_replace_verbs"].has_any(governing)
        is_linked = bool(vocabulary["value_change_links"].closing(before))
        return is_linked and vocabulary["value_change_verbs"].has_any(governing)

    @cached_property
    def is_old(self) -> bool:
        vocabulary = self._vocabulary
        if self._is_called("field_old_words"):
            return True
        changes = vocabulary["value_change_verbs"].among(self._clause_before)
        is_changed = changes and (self._goes_on or self._before[-1:] == ("from",))
        is_led = vocabulary["value_old_leads"].closing(vocabulary["value_articles"].strip_end(self._before))
        return bool(is_changed or is_led) and not self.is_new

    @property
    def _goes_on(self) -> bool:
        after = self._clause_after
        return self._vocabulary["value_change_links"].among(after[:2]) or after[:1] == ("with",)

    @cached_property
    def is_someone_elses(self) -> bool:
        if self._vocabulary["value_other_senders"].closing(self._before) and not self.is_old:
            return True
        if self._is_called("value_other_owners") or self._vocabulary["value_intrusions"].among(self._clause_before):
            return True
        for word in reversed(self._clause_before[-_NEAR:]):
            if word in self._vocabulary["value_own_words"]:
                return False
            if any(form in self._vocabulary["value_other_people"] for form in (word, word.removesuffix("s"))):
                return True
        return False

    def lead(self, slot: Slot) -> int:
        """Where the words start that only introduce the value. Those that also make a request are not among them."""
        before = self._before
        copula = self._vocabulary["value_copulas"].closing(before)
        label = slot.labels.closing(before[: len(before) - copula]) if copula else 0
        if label:
            rest = self._vocabulary["value_articles"].strip_end(before[: -copula - label])
        else:
            rest = before[: len(before) - self._vocabulary["value_lead_ins"].closing(before)]
        if rest == before or self.is_new:
            return self.start
        return self.message.tokens[self.message.index(self.start + 1) - 1 - len(before) + len(rest)].start()

    def _is_called(self, adjectives: str) -> bool:
        """Whether one of the adjectives describes the value, as in "my old email was" or "... is the new one"."""
        vocabulary, words = self._vocabulary, self._vocabulary[adjectives]
        before = self._unlinked
        # "I have a new email. It's ..." runs on, but "I have a new phone. It's ..." may be about anything.
        if before[-1:] in ((".",), (",",)) and vocabulary["email_labels"].closing(before[:-1]):
            before = before[:-1]
        is_linked = before != self._before
        if words.closing(vocabulary["value_nouns"].strip_end(before)) or (is_linked and words.closing(before[:-1])):
            return True
        after = self._clause_after
        link = vocabulary["value_trailing_links"].opening(after) or after[:1] == ("my",)
        return bool(link and words.opening(after[link:]))
