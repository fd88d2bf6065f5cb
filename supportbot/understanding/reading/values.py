"""Notes which fields a message gives, declines or disowns, once its requests are known."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from supportbot.config.flows import Target
from supportbot.conversation.rules import takes_yes_or_no
from supportbot.language.lexicon import alternation, plain
from supportbot.understanding.facts import GUESS, Found
from supportbot.understanding.reading import amendments
from supportbot.understanding.reading.incoming import Incoming


def read(message: Incoming) -> None:
    reading, extraction = message.reading, message.extraction
    targets = [*(reading.choice or ()), *(request.target for request in reading.requests)]
    target = next((target for target in targets if target != message.current), None)
    if target and extraction.has_candidates and not reading.facts:
        extraction = message.extract(target)  # the new request may want other fields
    reading.facts += extraction.found
    if not target:
        reading.facts = [fact for fact in reading.facts if not _is_only_asked_about(fact, message)]
    reading.invalid += extraction.invalid
    subject = target or message.current
    _settle(message, subject)
    amendments.read_addition(message)

    given = {fact.field for fact in reading.facts}
    wanted = message.flows.needs(subject) if subject else ()
    declined = _declined_by_name(message, wanted)
    if message.asks("field") and message.asked and message.asked not in given:
        if "already_told" in reading.talk:
            reading.facts += filter(None, [message.finder.look_back(message.state, message.asked)])
        elif "decline" in reading.talk or _refuses(message):
            declined.append(message.asked)
    reading.declined = [name for name in dict.fromkeys(declined) if name not in given]
    wrong = [*reading.wrong, *_disowned(message, extraction.denied, wanted)]
    reading.wrong = [name for name in dict.fromkeys(wrong) if name not in given]


def _is_only_asked_about(fact: Found, message: Incoming) -> bool:
    """Whether a value other than the task's stands in a question about it, which is then no correction."""
    known = message.state.task.known.get(fact.field) if message.state.task else None
    clause = message.clause_at(fact.start)
    return bool(known and clause and known.value != fact.value and message.lexicon.starts(clause.words, "asking_about"))


def _settle(message: Incoming, subject: Target | None) -> None:
    """Leaves one value for each field and request: several are a list, a correction, or a doubt."""
    reading, fields = message.reading, message.flows.fields
    kept: list[Found] = []
    listed: dict[str, list[Found]] = {}
    for fact in reading.facts:
        earlier = next((other for other in reversed(kept) if other.field == fact.field), None)
        if earlier is None or _in_different_requests(earlier, fact, message):
            kept.append(fact)
        elif earlier.value != fact.value:
            if message.lexicon.has(plain(message.text[earlier.end : fact.start]), "corrections"):
                kept[kept.index(earlier)] = fact
            else:
                listed.setdefault(fact.field, []).append(fact)

    # Two ids are two tasks, and so are "yoga on Monday and spin on Friday"; two dates alone may be a range.
    own = [name for name in listed if fields[name].per == "task"]
    may_be_tasks = own[1:] or any(fields[name].type == "text" for name in own)
    are_tasks = may_be_tasks and "or" not in plain(message.text).split()
    in_doubt = [name for name in listed if not (are_tasks and name in own)]
    later = [facts for name, facts in listed.items() if name not in in_doubt]
    reading.further = [list(filter(None, facts)) for facts in zip_longest(*later)]
    reading.facts = [
        _guess([fact, *listed[fact.field]], subject, message) if fact.field in in_doubt else fact for fact in kept
    ]


def _guess(rivals: Sequence[Found], subject: Target | None, message: Incoming) -> Found:
    """The value whose clause is most like the request: in "I owe $45 but can pay $20", the second."""

    def likeness(fact: Found) -> float:
        clause = message.clause_at(fact.start)
        return dict(message.route_of([clause]).ranked).get(subject, 0) if clause and subject else 0

    return replace(max(rivals, key=likeness), confidence=GUESS)


def _in_different_requests(first: Found, second: Found, message: Incoming) -> bool:
    starts = [request.clauses[0].start for request in message.reading.requests]
    return message.flows.fields[first.field].per == "task" and any(first.start < at <= second.start for at in starts)


def _refuses(message: Incoming) -> bool:
    """A bare no declines a question for a value that is worded as "Do you have ...?"."""
    question, lexicon = message.question, message.lexicon
    if not question or message.reading.yes is not False or takes_yes_or_no(question, message.flows):
        return False
    return lexicon.says_only(message.words, "no") and lexicon.starts(plain(question.text), "yes_no_openers")


def _declined_by_name(message: Incoming, wanted: Sequence[str]) -> list[str]:
    """The fields that a clause such as "I don't have my order number" names."""
    lexicon, requests = message.lexicon, [request.clauses for request in message.reading.requests]
    clauses = [each for each in message.clauses if lexicon.has(each.words, "decline") and (each,) not in requests]
    tails = " ".join(lexicon.words["decline_tails"]).split()
    return [
        name
        for name in wanted
        for clause in clauses
        for label in (plain(message.flows.label(name)), plain(name).replace(" id", " number"))
        if f" {label} " in f" {clause.words} "
        and lexicon.says_only(clause.words, "decline", besides={*label.split(), *tails})
    ]


def _disowned(message: Incoming, denied: Sequence[Found], wanted: Sequence[str]) -> list[str]:
    """The known fields that the customer says are wrong, by value ("not A") or by name."""
    known = {name: fact for name, fact in message.state.at_hand.items() if fact}
    names = [fact.field for fact in denied if fact.field in known and known[fact.field].value == fact.value]
    if message.lexicon.has(message.words, "wrong", "another"):
        names += [name for name in wanted if name in known and _is_called_wrong(name, message)]
    return names


def _is_called_wrong(name: str, message: Incoming) -> bool:
    """As in "wrong email" and "another order"."""
    field = message.flows.fields[name]
    wrong, another = map(message.lexicon.pattern, ("wrong", "another"))
    label = alternation([plain(message.flows.label(name)), plain(name), plain(name).split()[0]])
    ways = [rf"{wrong} {label}", rf"{label}(?: \w+)? (?:is|was) {wrong}"] if message.state.task else []
    if field.type == "text" and field.per == "conversation":
        ways.append(rf"{another} {label}")
    return any(re.search(way, message.words) for way in ways)
