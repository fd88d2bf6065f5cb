"""Recognises the clauses that steer the conversation instead of asking for something."""

import re
from collections.abc import Sequence

from supportbot.config.specialist import CODE
from supportbot.language.lexicon import Lexicon, plain
from supportbot.understanding.reading.answers import denies_success
from supportbot.understanding.reading.clauses import Clause
from supportbot.understanding.reading.incoming import Incoming
from supportbot.understanding.routing.router import VERY_SURE

_WORDS_BETWEEN = 3  # as in "speak to *one of your* agents"
_WORDS_OF_THANKS = 8  # any more, and a request has run on from it
_ENDS_SOMETHING = {"cancel", "decline", "wrong_route", "bye"}


def take_exact(message: Incoming) -> list[Clause]:
    """Notes the talk that the word lists are sure of, and returns the clauses that may be more."""
    talk, lexicon = message.reading.talk, message.lexicon
    if message.asked == CODE and any(_cannot_read_mail(clause.words, lexicon) for clause in message.clauses):
        talk.add("decline")
        return []
    if message.asked == CODE and _got_no_code(message.words, lexicon):
        talk.add("resend")
        return []
    rest = []
    for clause in message.clauses:
        kind = exact_kind(message, clause)
        if kind and (message.question or clause.words not in message.router.examples):
            talk.add(kind)
        elif lexicon.substance(lexicon.without(clause.words, "yes", "assent", "no", "corrections", "denials")):
            rest.append(clause)
    if "cancel" in talk and message.asks("action"):
        echoed = set(message.question_words.split()) & set(message.words.split())
        if lexicon.has(" ".join(echoed), "cancel"):
            talk.remove("cancel")  # to "Shall I cancel your plan?", a bare "cancel" could mean either
    if "wrong_route" in talk and message.current:
        message.rejected.add(message.current)
    return rest


def take_likely(message: Incoming, clauses: Sequence[Clause]) -> None:
    """Notes the talk that the classifier finds."""
    lexicon = message.lexicon
    for clause in clauses:
        route = message.route_of([clause])
        # Calling a person silences the bot, and a clause that had a value cut out of it is easily misread.
        may_call = route.confidence >= VERY_SURE and _may_want_a_person(clause.words, lexicon)
        is_remnant = any(clause.start <= fact.start <= clause.end for fact in message.extraction.found)
        if (
            not route.talk
            or (route.talk == "person" and not may_call)
            or (route.talk in _ENDS_SOMETHING and (is_remnant or denies_success(clause, lexicon)))
        ):
            message.reading.unexplained = True
        else:
            message.reading.talk.add(route.talk)


def exact_kind(message: Incoming, clause: Clause) -> str | None:
    words, lexicon = clause.words, message.lexicon
    if _asks_for_a_person(words, lexicon):
        return "person"
    if lexicon.has(words, "wrong_route"):
        return "wrong_route"
    if lexicon.starts(words, "thanks_for") and len(words.split()) <= _WORDS_OF_THANKS:
        return "thanks"
    if message.state.just_wrote and lexicon.says_only(words, "undo", besides=lexicon.phrases("corrections")):
        return "undo"
    if message.question:
        besides = set(" ".join(lexicon.words["decline_tails"]).split())
        if message.asked:
            besides.update(plain(f"{message.question.text} {message.flows.label(message.asked)}").split())
        for kind in ("already_told", "decline", "why", "where", "wait"):
            if lexicon.says_only(words, kind, besides=besides):
                return kind
        if lexicon.says_only(words, "cancel"):
            return "cancel"
        looks_for_code = message.asked == CODE and lexicon.has(words, "mailboxes")
        if lexicon.starts(words, "wait") and (looks_for_code or not message.route_of([clause]).is_request):
            return "wait"
    if lexicon.without(words, "apologies") in lexicon.phrases("interjections"):
        return "repeat"
    kinds = ("repeat", "bye", "thanks", "help", "greeting")
    idle = () if message.question else lexicon.phrases("acknowledgements")  # "ok thanks" agrees to nothing then
    return next((kind for kind in kinds if lexicon.says_only(words, kind, besides=idle)), None)


def _cannot_read_mail(words: str, lexicon: Lexicon) -> bool:
    unable = lexicon.find(words, "unable")
    if unable and lexicon.opens(unable.after, "accessing") and lexicon.has(unable.after, "mailboxes"):
        return True
    return lexicon.has(words, "mailboxes") and lexicon.has(words, "shut_out")


def _got_no_code(words: str, lexicon: Lexicon) -> bool:
    return lexicon.has(words, "resend") or (lexicon.has(words, "not_found") and lexicon.has(words, "mailboxes"))


def _may_want_a_person(words: str, lexicon: Lexicon) -> bool:
    """Not if it turns one down, or only tells what happened with one."""
    return lexicon.has(words, "pleas") or not lexicon.has(words, "negations", "reports")


def _asks_for_a_person(words: str, lexicon: Lexicon) -> bool:
    if not (lexicon.has(words, "people") and _may_want_a_person(words, lexicon)):
        return False
    reaching, people = lexicon.pattern("reaching"), lexicon.pattern("people")
    if re.search(rf"{reaching}(?: \w+){{0,{_WORDS_BETWEEN}}} {people}", words):
        return True
    return lexicon.says_only(words, "people") and not lexicon.has(words, "question_openers", "greeting", "thanks")


def is_foreign(message: Incoming) -> bool:
    """Whether a message is in neither English nor the language of the bot's own examples."""
    every = [word for word in message.words.split() if word.isalpha()]
    strange = [word for word in every if word not in message.router.vocabulary]
    foreign = sum(not word.isascii() or message.lexicon.has(word, "foreign") for word in strange)
    if not foreign or 2 * len(strange) < len(every):
        return False
    return foreign > sum(message.lexicon.has(word, "english") for word in every)
