"""People's names, known by their shape and by where they stand. There is no list of names."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

import regex
from pydantic import JsonValue

from supportbot.fields.kind import GUESS, Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.scanned import REACH, ScannedText
from supportbot.fields.vocabulary import Keys, Vocabulary, has_digit, key
from supportbot.formats.text import unaccented
from supportbot.language.spacing import is_han

_WORD = regex.compile(r"(?!.*(\p{Ll})\1\1)\p{L}[\p{L}\p{M}\u200c\u200d'’-]{0,39}(?<!['’]s)")  # Not "Nooo".
# A message's shape has one letter for each token: T for a title, I an initial, P a particle such as "van", r a rare
# word, e an everyday word, m a word used in remarks, and l a grammar word that looks like a name. The last four are
# upper case where the word is capitalised.
_AFFIXES = r"(?:[TI]\.?|P){0,4}"
_SHAPE = regex.compile(
    rf"(?:{_AFFIXES}(?:[RE]|L(?=[REP]))){{2,6}}[PI]?"  # "Jan de Vries", "An Tran"
    rf"|{_AFFIXES}(?:R[ML](?![REMLre#])|rl(?![A-Za-z-]))"  # "Anna Driver", "li he"
    rf"|(?:{_AFFIXES}[REre]){{1,6}}[PI]?|T?P+"  # "minh le", "Ben"
)
_LONG_WORD = 7
_SYLLABLES = range(2, 5)


class _NameRun(NamedTuple):
    """Consecutive words that could be a name."""

    start: int
    end: int
    shape: str
    is_closed: bool
    """Whether what follows starts something else, unlike "member" in "I'm Gold member"."""
    looks_english: bool


class NameKind(FieldKind):
    type = "name"
    is_personal = True
    unmistakable_from = None

    @property
    def part(self) -> str | None:
        return min(self.wording.qualifiers & {"first", "last"}, default=None)

    def for_lookup(self, value: JsonValue) -> JsonValue:
        first, _, rest = str(value).partition(" ")
        return rest if rest and _is_a_title(first, self.vocabulary) else value

    def from_model(self, text: str) -> list[JsonValue]:
        return [text.strip()] if text.strip() else []

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        may_have_surname = self.vocabulary["name_surnames"].words or not text.typed.isascii()
        if may_have_surname and (known := [*self._by_surname(text, situation)]):
            yield from known
            return
        runs, previous = text.once(_runs), None
        if situation.is_asked and len(runs) == 2 and text.fills_message(runs[0].start, runs[1].end):
            last, first = (text.typed[run.start : run.end] for run in runs)
            is_inverted = len(runs[0].shape.lstrip("P")) == 1 and "r" in (runs[0].shape + runs[1].shape).lower()
            if is_inverted and text.typed[runs[0].end : runs[1].start].strip() == ",":  # "Berg, Ida"
                yield Candidate(runs[0].start, runs[1].end, f"{first} {last}", EvidenceNeeded.ASKING, GUESS)
                return
        for run in runs:
            confidence, needs = self._judge(run, text, situation, previous)
            if confidence:
                yield Candidate(run.start, run.end, text.typed[run.start : run.end], needs, confidence)
                previous = run

    def _by_surname(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        """A Chinese or Vietnamese name is made of everyday syllables, but is short and opens with a usual surname."""
        lists, surnames = self.vocabulary, {unaccented(each) for each in self.vocabulary["name_surnames"].words}
        for at, (token, word) in enumerate(zip(text.tokens, text.keys, strict=True)):
            if not (unaccented(word) in surnames if surnames else is_han(word)):
                continue
            before, name = text.clause_before(token.start()), text.clause_after(token.start())
            capitals = len([*takewhile(lambda it: it[0].istitle(), text.tokens[at : at + len(name)])])
            name = name[:capitals] if capitals > 1 else name[:3] + lists["value_fillers"].strip_end(name[3:])
            is_led = lists["name_introductions", "value_lead_ins", "value_change_links"].closing(before)
            is_an_answer = situation.is_asked and (is_led or not before or (surnames and text.is_filler(before)))
            is_a_name = len(name) in _SYLLABLES and all(it.isalpha() and is_han(it) == is_han(word) for it in name)
            if is_a_name and (is_an_answer or (before and self._is_declared(before))):
                start, end = token.start(), text.tokens[at + len(name) - 1].end()
                needs = EvidenceNeeded.ASKING if is_an_answer else EvidenceNeeded.NOTHING
                is_sure = capitals > 1 or is_han(word)
                yield Candidate(start, end, text.typed[start:end], needs, 1.0 if is_sure else GUESS)
                return

    def _judge(
        self, run: _NameRun, text: ScannedText, situation: FieldSituation, previous: _NameRun | None
    ) -> tuple[float, EvidenceNeeded]:
        """The confidence that the run is a name, which is 0 if it is none, and the evidence that it needs."""
        lists, before, after = self.vocabulary, text.before(run.start), text.after(run.end)
        is_full, is_rare, is_capitalised = len(run.shape) > 1, "r" in run.shape.lower(), run.shape.isupper()
        is_plausible = run.is_closed and not run.looks_english and (is_capitalised or is_rare)
        opens_clause = text.is_filler(text.clause_before(run.start))
        is_introduced = bool(lists["name_introductions"].closing(before))
        link = lists["value_trailing_links"].opening(after)  # "Ida Berg is my name"
        if self._is_declared(before) or (opens_clause and link and self.wording.labels.opening(after[link:])):
            return is_capitalised or (run.is_closed and (is_full or not run.looks_english)), EvidenceNeeded.NOTHING
        is_offered = is_introduced or lists["value_lead_ins"].closing(before)
        if situation.is_asked and not previous and (opens_clause or is_offered):
            if text.fills_message(run.start, run.end) and not (run.looks_english and (is_introduced or not is_full)):
                return 1.0 if is_capitalised or (is_plausible and is_full) else GUESS, EvidenceNeeded.ASKING
            # Anything less is as likely an exclamation or a request, unless it is introduced or has details with it.
            is_backed = is_offered or text.has_digits or "@" in text.typed
            if is_plausible and is_full and (is_capitalised or is_backed):
                return 1.0, EvidenceNeeded.ASKING
            is_a_guess = is_plausible and (is_backed or (is_full and text.is_filler(before)))
            return GUESS if is_a_guess else 0.0, EvidenceNeeded.ASKING
        gap = text.keys[text.index(previous.end) : text.index(run.start)] if previous else ()
        is_paired = gap and not lists["value_links", "value_denials"].strip_end(gap[gap[0] == "," :])  # "A, not B"
        is_signed = opens_clause and after[:1] in (("here",), ("speaking",), ("btw",), ("by",))
        if is_plausible and (is_introduced or is_paired or (is_signed and text.fills_clause(run.start, run.end))):
            # After "I'm" or "this is" nearly anything may follow, so the words themselves must look like a name.
            greets = lists["name_greetings"].opening(text.keys)
            needs = EvidenceNeeded.EXPECTING if situation.current and not is_paired else EvidenceNeeded.NOTHING
            if is_capitalised and (is_full or (is_rare and greets)):
                return 1.0, needs
            return GUESS * bool(is_rare and (is_capitalised or greets or (is_full and "is" not in before[-1:]))), needs
        is_bare = opens_clause and is_full and is_rare and is_capitalised and run.is_closed
        if is_bare and text.corrects:
            return GUESS, EvidenceNeeded.EXPECTING
        if is_bare and before[-1:] == (".",) and after[:1] == (",",) and after[1:2] and has_digit(after[1]):
            return GUESS, EvidenceNeeded.EXPECTING  # A sentence of details: "Ida Berg, 55123."
        return GUESS * (is_bare and not before and len(after) < 2 and "M" not in run.shape), EvidenceNeeded.SILENCE

    def _is_declared(self, before: Keys) -> bool:
        """Whether the words say outright that a person's name follows, which "the product name is" does not."""
        lists = self.vocabulary
        unlinked = lists["value_links", "name_links"].strip_end(before)
        if not (label := self.wording.labels.closing(unlinked)) or before[-1] == "on":
            return bool(lists["name_declarations"].closing(before))
        owner = lists["name_adjectives", "field_new_words", "field_old_words"].strip_end(unlinked[:-label])[-1:]
        is_plain = not owner or not owner[0].isalpha() or owner[0] in lists.grammar
        return is_plain or owner[0] in lists["value_fillers", "value_change_verbs"] or self.wording.is_about(owner)


def split_name(name: str, vocabulary: Vocabulary) -> tuple[str, str]:
    """The first name and the last, which keeps its particles. After a title, a lone name is the last."""
    words = [word for word in name.split() if not _is_a_title(word, vocabulary)]
    if len(words) < 2 and words == name.split():
        return name, ""
    at = next((at for at, word in enumerate(words) if at and key(word) in vocabulary["name_particles"]), -1)
    return " ".join(words[:at]), " ".join(words[at:])


def _is_a_title(word: str, vocabulary: Vocabulary) -> bool:
    return key(word).rstrip(".") in vocabulary["name_titles"]


def _runs(text: ScannedText) -> Iterator[_NameRun]:
    for match in _SHAPE.finditer("".join(_shape_letter(text, at) for at in range(len(text.keys)))):
        tokens, following = text.tokens[match.start() : match.end()], text.after(text.tokens[match.end() - 1].end())
        is_closed = not following or not following[0].isalpha() or text.vocabulary["name_followers"].opening(following)
        is_closed = is_closed or text.tokens[match.end()][0].isupper() > tokens[-1][0].isupper()
        endings = tuple(text.vocabulary.words["name_unlikely_endings"])
        doubtful = (token[0] for token in tokens if token[0].islower() or len(tokens) == 1)
        looks_english = any(len(word) >= _LONG_WORD and word.lower().endswith(endings) for word in doubtful)
        yield _NameRun(tokens[0].start(), tokens[-1].end(), match[0], bool(is_closed), looks_english)


def _shape_letter(text: ScannedText, at: int) -> str:
    """The token's letter in the message's shape, which is explained above `_SHAPE`."""
    lists, word, typed = text.vocabulary, text.keys[at], text.tokens[at][0]
    if not typed[0].isalpha():
        return "." if typed == "." else "#" if typed[0] in ":#" or typed[0].isdecimal() else ","
    if is_han(typed):
        return "-"
    if len(word) == 1 and typed.upper() != typed.lower() and word not in lists["name_particles"]:
        return "I" if word not in lists.grammar or text.keys[at + 1 : at + 2] == (".",) else "-"
    if word in lists["name_titles", "name_particles"]:
        return "T" if word in lists["name_titles"] else "P"
    if word in lists.grammar or word in lists["value_fillers"]:
        letter = "l" if word in lists["name_lookalikes"] else "-"
    elif not _WORD.fullmatch(typed) or lists["name_declarations"].closing(text.keys[max(at - REACH, 0) : at + 1]):
        letter = "-"
    else:
        is_remark = lists.is_remark(word) or ("-" in word and all(map(lists.is_remark, word.split("-"))))
        letter = "e" if lists.is_everyday(word) else "m" if is_remark else "r"
    # Capitals throughout tell nothing, while "O'Neil" and "d'Arcy" count as capitalised.
    return letter.upper() if not typed.isupper() and typed.lower() != typed else letter
