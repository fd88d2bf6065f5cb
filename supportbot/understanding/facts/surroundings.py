"""What the words around a candidate say about it."""

from functools import cached_property

from supportbot.fields import FieldKind
from supportbot.fields.kind import Candidate
from supportbot.fields.scanned import REACH, ScannedText
from supportbot.fields.vocabulary import Keys, Phrases, has_digit, stems

_NEAR_TOKENS = 5


class Surroundings:
    def __init__(self, text: ScannedText, start: int, end: int) -> None:
        self.text, self.start, self.end, self._lists = text, start, end, text.vocabulary
        self.before, self._clause, self.after = text.before(start), text.clause_before(start), text.clause_after(end)
        self._before_articles = self._lists["value_articles"].strip_end(self.before)
        self._before_links = self._lists["value_links"].strip_end(self.before)
        self.candidates: dict[FieldKind, Candidate] = {}
        """What each field would make of this stretch of text."""
        self.range_place: int | None = None
        """This is 0 if the value starts a range, and 1 if it ends one."""
        self.is_listed = self.precedes_another = False

    def label(self, labels: Phrases) -> Keys:
        """The longest of the labels that introduces the value, as in "order number is ..."."""
        for end in range(len(self._before_links), len(self.before) + 1):
            if length := labels.closing(self.before[:end]):
                return self.before[end - length : end]
        return ()

    def names(self, kind: FieldKind) -> bool:
        return bool(self.label(kind.wording.labels)) or self.names_after(kind)

    def names_after(self, kind: FieldKind) -> bool:
        """Whether the field is named after the value, as in "3 seats" and "4471 is my account number"."""
        link = self._lists["value_trailing_links"].opening(self.after)
        after = self.after[link:] if link or kind.name_may_follow_value else ()
        return bool(kind.wording.labels.opening(after) or kind.wording.subjects.opening(after))

    def cues(self, kind: FieldKind) -> bool:
        return kind.wording.cues.among(self._clause[-_NEAR_TOKENS:]) or kind.wording.cues.among(self.after[:2])

    def nearness(self, kind: FieldKind) -> int:
        """A score that rises as the nearest of the field's qualifiers gets closer. It is 0 if the clause has none."""
        # A word between two values belongs to the second: "3 May returning 7 May".
        after = () if self.precedes_another else self.after[:_NEAR_TOKENS]
        before = self._lists["value_articles", "value_copulas"].strip_end(self._clause)[::-1]
        # The "on" of "check in on" says nothing, and neither does the "to" of "change the start to".
        before = before[before[:1] == ("on",) or (before[:1] == ("to",) and self.is_new) :]
        distances = [
            distance
            for side in (before, after)
            for distance, word in enumerate(side)
            if not kind.wording.qualifiers.isdisjoint(stems(word))
            # A "to" or a dash marks an end only right before one.
            and ((word.isalpha() and word not in self._lists.grammar) or (side is before and not distance))
        ]
        return REACH - min(distances, default=REACH)

    def is_aside(self, kind: FieldKind) -> bool:
        """Whether the value is only mentioned in passing, as in "any day but Friday" and "my balance is $900"."""
        is_led = kind.is_ordered and self._lists["value_asides"].closing(self._before_articles)
        return bool(is_led) and not self.label(kind.wording.subjects)

    @cached_property
    def _governing_words(self) -> Keys:
        return self.text.up_to("value_change_stops", self.before[::-1])[::-1]

    @cached_property
    def is_wished(self) -> bool:
        """Whether the customer asks for the value, and does not merely mention it."""
        return self._lists["value_wishes", "value_change_verbs"].among(self._governing_words + self.after[:3])

    @cached_property
    def is_correction(self) -> bool:
        """Whether the value takes the place of the one just before it: "3 May, sorry, 4 May"."""
        idle = self._lists["value_corrections", "value_fillers", "value_wishes", "value_links", "value_articles"]
        words = tuple(word for word in self.before if word[0].isalnum())
        lead_in = words[len(idle.strip_end(words)) :]
        is_corrected = self._lists["value_corrections"].among(lead_in) or "no" in lead_in or self.before[-1:] == ("*",)
        return is_corrected and not {"too", "also", "well"}.intersection(self.after[:2])

    @cached_property
    def is_denied(self) -> bool:
        lists, before = self._lists, self._clause[: -2 if self._clause[-1:] == ("or",) else None]  # "not A or B"
        bare = lists["value_articles", "value_denial_gaps"].strip_end(before)
        # "I don't want" denies a choice, but not an order: whoever does not want one is talking about it.
        is_refused = lists["value_refusals"].closing(bare) and not has_digit(self.text.typed[self.start : self.end])
        is_led = lists["value_denials"].closing(before) or lists["value_denials"].closing(bare)
        return bool(is_led or is_refused or lists["value_trailing_denials"].opening(self.after))

    @cached_property
    def is_new(self) -> bool:
        """Whether the value is to replace another: "my new number is", "is now", "change it to"."""
        lists, before = self._lists, self._before_articles[: -1 if self._before_articles[-1:] == (":",) else None]
        is_so_now = "now" in self.after[:2] and lists["value_copulas"].closing(before)
        if is_so_now or lists["value_new_leads"].closing(before) or self._is_described_as("field_new_words"):
            return True
        is_personal = any(kind.is_personal for kind in self.candidates)
        if is_personal and self.text.corrects and before[-2:] in (("it", "to"), ("that", "to")):
            return False  # "Sorry, change that to" corrects an answer, and asks for no change on record.
        if label := lists["email_labels", "phone_labels"].closing(before):  # "change email B", unless "to C" follows
            verb = lists["value_articles"].strip_end(before[:-label])[-1:]
            return (verb == ("make",) or self._has_change_verb(verb)) and not self._precedes_new_value
        if before[-1:] == ("with",):
            return bool({"replace", "replaced", "swap"}.intersection(self._governing_words))
        is_linked = lists["value_change_links"].closing(before) and not lists["value_old_leads"].closing(before)
        closing_verb = self.after[:1] if len(self.after) <= 2 else ()  # German puts it last: "auf 4 ändern lassen".
        return bool(is_linked and self._has_change_verb(self._governing_words + closing_verb))

    @cached_property
    def is_old(self) -> bool:
        is_replaced = self._precedes_new_value or self._before_articles[-1:] == ("from",)
        is_changed = is_replaced and self._has_change_verb(self._clause)
        is_led = is_changed or self._lists["value_old_leads"].closing(self._before_articles)
        return self._is_described_as("field_old_words") or bool(is_led and not self.is_new)

    @property
    def _precedes_new_value(self) -> bool:
        return self._lists["value_change_links"].among(self.after[:2]) or self.after[:1] == ("with",)

    def _has_change_verb(self, words: Keys) -> bool:
        """Whether one of the words is a verb of change, even a misspelt one."""
        verbs = self._lists["value_change_verbs"]
        near = ((word, verb) for word in words for verb in verbs.words if verb[0] == word[0])
        return verbs.among(words) or any(self._lists.misspells(word, verb, 1 + (len(verb) > 6)) for word, verb in near)

    @cached_property
    def owner(self) -> str | None:
        """Whose detail it is said to be: "own", "other", or nobody's."""
        lists = self._lists
        is_sender = lists["value_other_senders"].closing(self.before) and not self.is_old
        is_the_companys = lists["value_nouns"].strip_end(self._before_links)[-1:] == ("your",)
        if is_sender or is_the_companys or lists["value_intrusions"].among(self._clause):
            return "other"
        for word in reversed(self._clause[-_NEAR_TOKENS:]):
            if word in lists["value_own_words"] or {word, word.removesuffix("s")} & lists["value_other_people"].words:
                return "own" if word in lists["value_own_words"] else "other"
        return None

    def lead(self, kind: FieldKind) -> int:
        """Where the words start that only introduce the value. Those that also make a request are not among them."""
        lists, before = self._lists, self.before
        stated = before[: len(before) - lists["value_copulas"].closing(before)]
        if (stated != before or kind.is_personal) and (label := kind.wording.labels.closing(stated)):
            rest = lists["value_articles", "name_adjectives"].strip_end(stated[:-label])
        else:
            lead_ins = lists["name_introductions", "name_declarations", "value_lead_ins"]
            rest = before[: len(before) - lead_ins.closing(before)]
        if rest == before or self.is_new:
            return self.start
        return self.text.tokens[self.text.index(self.start + 1) - 1 - len(before) + len(rest)].start()

    def _is_described_as(self, adjectives: str) -> bool:
        """Whether one of the adjectives describes the value, as in "my old email was" or "... is the new one"."""
        lists, words, before = self._lists, self._lists[adjectives], self._before_links
        # "I have a new email. It's ..." runs on, but "I have a new phone. It's ..." may be about anything.
        if before[-1:] in ((".",), (",",)) and lists["email_labels"].closing(before[:-1]):
            before = before[:-1]
        is_linked = before != self.before
        if words.closing(lists["value_nouns"].strip_end(before)) or (is_linked and words.closing(before[:-1])):
            return True
        link = lists["value_trailing_links"].opening(self.after) or self.after[:1] == ("my",)
        return bool(link and words.opening(self.after[link:]))
