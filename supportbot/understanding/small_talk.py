"""Recognises, by its words alone, a clause that steers the conversation instead of asking for something."""

import re
from collections.abc import Collection

from supportbot.understanding.lexicon import Lexicon, plain

_WORDS_BETWEEN = 3  # as in "speak to *one of your* agents"


def exact_talk(words: str, lexicon: Lexicon, asked: Collection[str] | None) -> str | None:
    """The kind of talk, if there is no doubt of it. `asked` has the words of the open question, if there is one."""
    if wants_a_person(words, lexicon):
        return "person"
    if lexicon.has(words, "wrong_route"):
        return "wrong_route"
    if asked is not None:
        besides = {*asked, *" ".join(lexicon.words["decline_tails"]).split()}
        for kind in ("already_told", "decline", "why", "where", "wait"):
            if lexicon.says_only(words, kind, besides=besides):
                return kind
        if lexicon.says_only(words, "cancel"):
            return "cancel"
    if lexicon.without(words, "apologies") in map(plain, lexicon.words["interjections"]):
        return "repeat"
    kinds = ("repeat", "bye", "thanks", "help", "greeting")
    return next((kind for kind in kinds if lexicon.says_only(words, kind)), None)


def wants_a_person(words: str, lexicon: Lexicon) -> bool:
    if lexicon.has(words, "negations") and not lexicon.has(words, "pleas"):
        return False
    reaching, people = lexicon.pattern("reaching").pattern, lexicon.pattern("people").pattern
    if re.search(rf"{reaching}(?: \w+){{0,{_WORDS_BETWEEN}}} {people}", words):
        return True
    return lexicon.says_only(words, "people") and not lexicon.has(words, "question_openers", "greeting", "thanks")


def is_foreign(words: str, lexicon: Lexicon, own_vocabulary: Collection[str]) -> bool:
    """Whether a message is in neither English nor the language of the bot's own examples."""
    every = [word for word in words.split() if word.isalpha()]
    strange = [word for word in every if word not in own_vocabulary]
    foreign = sum(not word.isascii() or lexicon.has(word, "foreign") for word in strange)
    english = sum(lexicon.has(word, "english") for word in every)
    return foreign > english and 2 * len(strange) >= len(every)
