"""Postal addresses: typed whole, typed a part at a time, or taken from the company's records."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import Any

import regex
from pydantic import JsonValue

from supportbot.fields import postal
from supportbot.fields.kind import Candidate, EvidenceNeeded, FieldKind, FieldSituation
from supportbot.fields.postal import PARTS, Parts, spelling
from supportbot.fields.scanned import ScannedText
from supportbot.fields.vocabulary import Vocabulary, any_form, has_digit, key

_LONGEST_TAIL = 200  # This many characters after the street are searched for the other parts.
_MOST_WORDS_IN_A_NAME = 5
_POSTCODE_PART = regex.compile(r"[\p{L}\d]{2,7}(?:-\d{2,4})?")
_NUMBER = r"(?<![\w.$£€-])\d{1,5}[a-z]?(?![\w-]|[.:]\d)"
_STATE_AND_ZIP = regex.compile(r"\b(?P<state>\p{L}{2})(?=,? +(?P<zip>\d{5})\b)")
_SENTENCE_END = regex.compile(r"[!?;(]|\n\n|(?<=\w{4}|\d|\b\p{Lu}{2,3})\.(?!\w)|\s[-–—]\s|$")


def _street_grammar(vocabulary: Vocabulary) -> str:
    grammar = "|".join(sorted(vocabulary.grammar - {"the", "of", "a", "i"}))
    number, word = r"\d{1,6}[a-z]?(?:[-/]\d{1,5})?", rf"(?!(?:{grammar})\b)[\p{{L}}\d][\w'’.-]*"
    last, first, joined = (vocabulary.any_of(f"address_street_{where}") for where in ("last", "first", "joined"))
    return rf"""(?ix)(?<![\w#$.-])(?:
        (?P<sure>{number}(?:,(?!\ \d))?(?:\ {word}){{1,4}}\ {last}\b(?:\ [ns][ew]\b|\ [nsew]\b(?=,))?
            | p\.?\ ?o\.?\ box\ \d+
            | {number},?\ {first}(?:\ [\p{{L}}'’-]+){{1,5}}?(?=\ *(?:[,\n]|\ \d|$))
            | (?:{first}(?:\ [\p{{L}}'’-]+){{1,4}},?|[\p{{L}}-]{{2,}}\ ?{joined}\.?)\ {number}\b)
        | {number}(?:\ (?=\p{{L}}){word}){{1,4}}(?=\ *[,\n]))"""


def _unit_grammar(vocabulary: Vocabulary) -> str:
    unit = vocabulary.any_of("address_units")
    return rf"(?i)(?:\b{unit}\.? ?#? ?|(?<!\w)# ?)(?:[a-z]?-?\d{{1,5}}[a-z]?|(?<= )[b-hj-z])\b|\b\d+\w\w floor\b"


def _piece_grammar(vocabulary: Vocabulary) -> str:
    """A regular expression for the pieces between commas. A label, such as "zip code is", also starts a piece."""
    label = rf"\b{vocabulary.any_of('address_part_names')}\b(?: is\b|:| should be\b| of\b|(?= \d))"
    link = rf"(?-i:\b{vocabulary.any_of('address_links')}\b)"
    return rf"(?i){link}|(?:{label})? *(?P<words>(?:(?!{label}|{link})[^,\n;!?])+)"


def _renumbering_grammar(vocabulary: Vocabulary) -> str:
    numbers = {name: f"(?P<{name}>{_NUMBER})" for name in ("old", "new")}
    return rf"(?i)(?<!\w)(?:{'|'.join(any_form(vocabulary.words['address_number_forms'], numbers))})"


class AddressKind(FieldKind):
    type = "address"
    annotation = dict[str, str | None]
    is_literal = False
    names_a_thing = True
    is_a_record = True

    def show(self, value: JsonValue) -> str:
        return postal.on_one_line(value, self.conventions.region) if isinstance(value, dict) else str(value)

    @property
    def description(self) -> str:
        return "postal address"

    def lacking(self, value: JsonValue) -> list[str]:
        if not isinstance(value, dict):
            return []
        terms = self.vocabulary.meanings("address_terms")
        return [terms.get(postal.term_for(part, str(value["country"])), part) for part in postal.lacking(value)]

    def from_record(self, value: JsonValue, mask: Callable[[str], str] = str) -> JsonValue:
        if isinstance(value, str):
            typed = ScannedText(value, self.vocabulary, self.conventions.language)
            return next((each.value for each in self._find_typed(typed, None, is_asked=True)), value)
        if not isinstance(value, dict):
            return value
        names = self.vocabulary.meanings("address_keys")
        given = {names.get("".join(spelling(name).split("_"))): str(it) for name, it in value.items() if it}
        if "line1" not in given and (inner := next((it for it in value.values() if isinstance(it, dict)), None)):
            return self.from_record(inner)
        country = given.get("country", self.conventions.region)
        return self._with_all_parts({**given, "country": self._countries.get(spelling(country), country)})

    def from_parts(self, parts: JsonValue) -> JsonValue:
        address = self.from_record(parts)
        assert isinstance(address, dict)
        official = postal.regions(str(address["country"])).get(spelling(str(address["region"])))
        return address | {"region": official or address["region"]}

    def find(self, text: ScannedText, situation: FieldSituation) -> Iterator[Candidate]:
        # An address that is given for another question, as to say who one is, need not be the one that is meant.
        if not situation.is_other_asked:
            current = situation.current if isinstance(situation.current, dict) else None
            yield from self._find_typed(text, current, situation.is_asked)

    @cached_property
    def _countries(self) -> dict[str, str]:
        return postal.countries(self.conventions.language) | self.vocabulary.meanings("address_countries")

    def _find_typed(self, text: ScannedText, current: Parts | None, is_asked: bool) -> Iterator[Candidate]:
        typed, draft = self._with_state_codes(text.typed), current if current and postal.lacking(current) else None
        streets = list(self.vocabulary.compiled(_street_grammar).finditer(typed)) if text.has_digits else []
        streets, found = [each for each in streets if each["sure"]] or streets[:1], False
        for street, following in zip(streets, [*streets[1:], None], strict=False):
            tail = typed[: min(following.start() if following else len(typed), street.end() + _LONGEST_TAIL)]
            start, parts = street.start(), {"line1": street[0]}
            unit_before = rf"({_unit_grammar(self.vocabulary).removeprefix('(?i)')}),? *$"
            if unit := regex.search(unit_before, typed[max(start - 30, 0) : start], regex.I):
                start, parts["line2"] = start - len(unit[0]), unit[1]
            read, end = self._read(tail, street.end(), draft or {}, follows_a_street=True)
            is_next_door = current and read.keys() <= {"line2"} and self._is_same_street(street[0], current["line1"])
            address = self._with_all_parts({**((current if is_next_door else draft) or {}), **parts, **read})
            if street["sure"] or read.keys() & {"region", "postcode", "country"}:
                found, is_plain = True, bool(street["sure"] and "city" in read) or not postal.lacking(address)
                yield Candidate(start, end, address, EvidenceNeeded.NOTHING if is_plain else EvidenceNeeded.EXPECTING)
        if not found and current and (renumbered := self._renumbered(typed, current)):
            yield Candidate(0, len(typed.rstrip()), renumbered, EvidenceNeeded.NOTHING)
        elif not found and (is_asked or current):
            read, _ = self._read(typed[:_LONGEST_TAIL], 0, current or {}, follows_a_street=False)
            country = self._with_all_parts(current or {})["country"]
            if not draft and not postal.is_postcode(read.get("postcode", ""), country):
                read.pop("postcode", None)
            if read and (draft or read.keys() & {"line2", "postcode"} or read.keys() >= {"city", "region"}):
                yield Candidate(
                    0, len(typed.rstrip()), self._with_all_parts({**(current or {}), **read}), EvidenceNeeded.NOTHING
                )

    def _with_state_codes(self, text: str) -> str:
        """Puts "id", "or" and "me" in capitals before a zip code of that state, where they are no ordinary words."""
        country = self.conventions.region

        def in_capitals(match: regex.Match[str]) -> str:
            state = postal.regions(country).get(spelling(match["state"]))
            is_a_code = state == match[0].upper() and postal.is_postcode(match["zip"], country, state)
            return match[0].upper() if is_a_code else match[0]

        return _STATE_AND_ZIP.sub(in_capitals, text)

    def _is_same_street(self, typed: str, known: str | None) -> bool:
        """Whether only the number differs. "Ave" is "Avenue", but "Maple Road" is not "Maple Avenue"."""
        short_forms = self.vocabulary.meanings("pick_synonyms")
        one, other = (
            [short_forms.get(word, word) for word in spelling(line).split() if not regex.fullmatch(_NUMBER, word)]
            for line in (typed, known or "")
        )
        return one == other

    def _renumbered(self, text: str, address: Parts) -> Parts | None:
        """The address with the number that the text puts right, as "65, not 56" does."""
        if not (said := self.vocabulary.compiled(_renumbering_grammar).search(text)):
            return None
        old = said.groupdict().get("old")
        places = [
            (part, number)
            for part in (("line1", "line2", "postcode") if old else ("line1",))
            for number in regex.finditer(_NUMBER, address[part] or "", regex.I)
            if not old or number[0].casefold() == old.casefold()
        ]
        if len(places) != 1:
            return None
        [(part, number)] = places
        return address | {part: address[part][: number.start()] + said["new"] + address[part][number.end() :]}

    def _with_all_parts(self, parts: Mapping[Any, Any]) -> Parts:
        return {part: parts.get(part) for part in PARTS} | {"country": parts.get("country") or self.conventions.region}

    def _read(self, text: str, start: int, known: Parts, *, follows_a_street: bool) -> tuple[Parts, int]:
        """The parts other than the street, and where the last of them ends."""
        sentence_end = _SENTENCE_END.search(text, start + 1) if follows_a_street else None
        text, parts, end = text[: sentence_end.start() if sentence_end else None], Parts(), start
        if unit := self.vocabulary.compiled(_unit_grammar).search(text, start):
            parts["line2"], end = unit[0], unit.end()
            text = text[: unit.start()] + ",".ljust(len(unit[0])) + text[unit.end() :]
        pieces: list[list[str]] = []
        for piece in self.vocabulary.compiled(_piece_grammar).finditer(text, start):
            words, goes_on = self._place_words(piece["words"] or "", text.isupper(), not follows_a_street)
            if words:
                pieces.append(words)
                end = max(end, text.index(words[-1], piece.start("words")) + len(words[-1]))
            if follows_a_street and not goes_on:
                break
        return parts | self._split_into_parts(pieces, known, follows_a_street), end

    def _place_words(self, piece: str, is_shouted: bool, may_lead_in: bool) -> tuple[list[str], bool]:
        """The words up to the first that is plainly no part of a place, and whether that is all of them."""
        vocabulary, home = self.vocabulary, postal.regions(self.conventions.region)
        words = [word for word in (each.strip(".:\"'“”*-") for each in piece.split()) if word]

        def is_talk(word: str, is_first: bool = False) -> bool:
            if word.isupper() and len(word) > 1 and (not is_shouted or spelling(word) in home):
                return False  # "OR" and "IN" are states.
            if key(word) in vocabulary["value_fillers", "address_part_names"] and not (word.istitle() and not is_first):
                return True
            is_named = word.istitle() and bool(words[1:])
            return key(word) in vocabulary.grammar or (is_first and not is_named and vocabulary.is_remark(key(word)))

        while (
            may_lead_in and words and is_talk(words[0], is_first=True) and key(words[0]) not in vocabulary["negations"]
        ):
            del words[0]
        count = next(
            (at for at, word in enumerate(words) if is_talk(word, not at and not has_digit(piece))), len(words)
        )
        return words[:count], count == len(words)

    def _split_into_parts(self, pieces: list[list[str]], known: Parts, follows_a_street: bool) -> Parts:
        """Takes the country, the postcode and the region from the end of the pieces. What is left is the city."""
        parts, country = Parts(), known.get("country") or self.conventions.region
        lacks = postal.lacking(known) if known else ["city"]

        def take(names: Mapping[str, str], among: list[list[str]]) -> str | None:
            for words in reversed(among):
                for at in range(len(words)):
                    if name := names.get(spelling(" ".join(words[at:]))):
                        del words[at:]
                        return name
            return None

        if not take(postal.regions(country), [list(words) for words in pieces[-1:]]):
            country = parts["country"] = take(self._countries, pieces[-1:]) or country
        parts["postcode"] = self._postcode(pieces, country)
        names_one_place = sum(map(bool, pieces)) == 1 and spelling(" ".join(pieces[0])) in postal.regions(country)
        if not (names_one_place and "city" in lacks and "region" not in lacks and known):
            parts["region"] = take(postal.regions(country), pieces)
        names = [" ".join(words) for words in pieces if 0 < len(words) <= _MOST_WORDS_IN_A_NAME]
        if names and not follows_a_street and lacks[:1] == ["line1"] and known:
            parts["line1"] = names.pop(0)
        if names and (follows_a_street or "city" in lacks or parts.get("region")):
            is_placed = parts["postcode"] or parts.get("region")
            parts["city"] = names[-1 if is_placed and len(names) == 2 else 0]
            parts["line2"] = names[0] if is_placed and len(names) == 2 else None
        is_said = country != (known.get("country") or self.conventions.region)
        return {part: value for part, value in parts.items() if value and (part != "country" or is_said)}

    def _postcode(self, pieces: list[list[str]], country: str) -> str | None:
        """Takes the postcode out of `pieces`. An invalid one counts too, since its country may be named later."""
        runs = [
            (words, at, at + length)
            for words in reversed(pieces)
            for length in (2, 1)
            for at in range(len(words) - length + 1)
            if has_digit(words[at]) and _POSTCODE_PART.fullmatch(words[at])
        ]
        valid = (run for run in runs if postal.is_postcode(" ".join(run[0][run[1] : run[2]]), country))
        plausible = (run for run in runs if all(map(has_digit, run[0][run[1] : run[2]])) and len(run[0][run[1]]) > 1)
        for words, start, end in (*valid, *plausible):
            postcode, words[start:end] = " ".join(words[start:end]).upper(), []
            return postcode
        return None
