"""Detects which of the bot's languages a message is in. A conversation switches only on clear evidence."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from supportbot import language
from supportbot.config.flows import Flows
from supportbot.formats.text import unaccented
from supportbot.language.lexicon import Lexicon, plain
from supportbot.language.restoring import simplified
from supportbot.language.spacing import is_han, spaced, unspaced

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

LACKING = "other"
"""This code stands for any language that the bot does not have."""
# The evidence, in nats, that it takes to leave the language of a conversation that has none yet, and of any other.
_TO_CHOOSE, _TO_SWITCH = 1.5, 6.0
_UNSEEN_WORD_FREQUENCY = 3e-6  # The frequency of a word that a language's texts lack.
_UNLIKELY, _UNKNOWN_WORD_SHARE, _WORDS_IN_A_SENTENCE = 0.12, 0.4, 3
# The library's votes for these close relatives count for the language itself.
_READ_AS = {"wuu": "zh", "yue": "zh", "an": "es", "ext": "es", "pcm": "en", "sco": "en", "gsw": "de", "lb": "de"}
_NOT_WORDS = re.compile(r"\[[^]]*\]|https?://\S+|[!-~]*[\d@][!-~]*")
# A title says nothing of the language.
_TITLE = re.compile(r"(?<=\w )[A-Z][a-z]+(?: (?:of |the |a |is )*[A-Z][a-z]*)+")
_CHARACTERS_READ = 600


class LanguageDetector:
    """Combines py3langid, which is weak on texts like "refund pls", with word counts from the bot's own texts."""

    def __init__(self, flows: Flows) -> None:
        self._flows, self._identifier = flows.by_language, _identifier()
        self._counts = {code: Counter(_words(" . ".join(_texts_in(each)))) for code, each in self._flows.items()}
        self._totals = {code: counts.total() or 1 for code, counts in self._counts.items()}
        self._requests = [_request_lexicon(each) for each in self._flows.values()]

    def language_of(self, text: str, current: str | None) -> str | None:
        """The language of a text with its values removed. None if it gives no reason to choose or change one."""
        kept = current if current in self._flows else next(iter(self._flows))
        if asked := self.asked_for(text):
            return asked
        text = _NOT_WORDS.sub(" ", spaced(text[:_CHARACTERS_READ]).text)
        text = _TITLE.sub(" ", text)
        words, locale = _words(text), self._flows[kept].locale
        is_stock_answer = locale.answer_phrasebook.cover(locale.restore(text)) is not None
        if (
            not words
            or is_stock_answer
            or next(iter(self._flows.values())).locale.phrasebook.kind_of(text) in ("ok", "no")
        ):
            return None
        odds: Counter[str] = Counter()
        for code, share in self._identifier.rank(unspaced(text.lower())):
            odds[_READ_AS.get(code, code)] += share
        scores = {code: math.log(odds[code] + 1e-3) + self._likelihood(words, code) for code in self._flows}
        best = max(scores, key=scores.__getitem__)
        if self._is_foreign(words, odds, best):
            return LACKING
        if current and len(words) == 1 and not self._flows[best].locale.phrasebook.kind_of(text):
            return None  # A lone word such as "Code" or "refund" is borrowed by many languages.
        lead = scores[best] - (
            scores[kept] if best != kept else max(it for it in (*scores.values(), -1e9) if it < scores[best])
        )
        return best if lead > (_TO_SWITCH if current or best == kept else _TO_CHOOSE) else None

    def asked_for(self, text: str) -> str | None:
        """The language that a text such as "in English, please" asks for, or `LACKING` if the bot does not have it."""
        words = " ".join(_words(text[:_CHARACTERS_READ]))
        for lexicon in self._requests:
            rest = lexicon.without(words, "names")
            named = [code for code in (*self._flows, LACKING) if rest != words and lexicon.has(words, code)]
            if len(named) == 1 and not lexicon.without(rest, "around") and (rest or named != [LACKING]):
                return named[0]
        return None

    def _likelihood(self, words: list[str], code: str) -> float:
        return sum(math.log(self._counts[code][word] / self._totals[code] + _UNSEEN_WORD_FREQUENCY) for word in words)

    def _is_foreign(self, words: list[str], odds: Counter[str], best: str) -> bool:
        unknown = [word for word in words if word not in self._counts[best] and not (is_han(word) and best == "zh")]
        is_unlike_ours = sum(odds[code] for code in self._flows) < _UNLIKELY
        has_enough_unknown = len(words) >= _WORDS_IN_A_SENTENCE and len(unknown) >= _UNKNOWN_WORD_SHARE * len(words)
        return is_unlike_ours and (has_enough_unknown or not all(map(str.isascii, unknown)))


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def _words(text: str) -> list[str]:
    """The text's words without accents and in simplified characters, so that every way of typing them matches."""
    return [word for word in unaccented(plain(simplified(text))).split() if word.isalpha()]


def _texts_in(flows: Flows) -> Iterable[str]:
    yield from flows.locale.own_texts()
    for specialist in () if flows.locale.first else flows.specialists.values():
        yield from (text for intent in specialist.intents.values() for text in (intent.description, *intent.examples))


def _request_lexicon(flows: Flows) -> Lexicon:
    """The names of the languages, in this one and in themselves, and the words that may stand around a name."""
    within, codes = flows.locale.code, flows.by_language
    further = flows.conventions.vocabulary.meanings("language_names")
    lists = {
        code: [
            language.name_of(code, within),
            language.name_of(code, code),
            *(it for it in further if further[it] == code),
        ]
        for code in codes
    }
    others = (code for code in _identifier().nb_classes if len(code) == 2 and code not in codes)
    lists[LACKING] = [name for code in others if (name := language.name_of(code, within)) != code]
    lists["names"] = [name for names in lists.values() for name in names]
    lists["around"] = [word for name in ("language_requests", "courtesies", "fillers") for word in flows.words[name]]
    return Lexicon({name: [" ".join(_words(each)) for each in entries] for name, entries in lists.items()})
