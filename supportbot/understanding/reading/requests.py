"""Finds the requests among a message's clauses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from supportbot.config.flows import Target
from supportbot.language.lexicon import Lexicon
from supportbot.understanding.reading.clauses import Clause, words_of
from supportbot.understanding.routing.router import VERY_SURE, Route

_WORDS_IN_A_NOUN = 2

RouteOf = Callable[[Sequence[Clause]], Route]
Follows = Callable[[Target, Target], bool]
"""Whether one of two intents leads on to the other."""


@dataclass(frozen=True)
class Request:
    route: Route
    clauses: tuple[Clause, ...]
    shares_verb: bool = False
    """It is the second half of "change my name and my email"."""

    @property
    def target(self) -> Target:
        return Target(self.route.desk) if self.route.decision == "desk" and self.route.desk else self.route.best

    @property
    def words(self) -> str:
        return words_of(self.clauses)


def find_requests(clauses: Sequence[Clause], route_of: RouteOf, follows: Follows, lexicon: Lexicon) -> list[Request]:
    """The requests that are clear, in the order given; failing that, the one best reading of the whole."""
    if not clauses:
        return []
    whole = Request(route_of(clauses), tuple(clauses))
    if len(clauses) == 1:
        return [whole]
    filled = [clauses[0], *(_with_verb_of(earlier, later, lexicon) for earlier, later in pairwise(clauses))]
    parts = [Request(route_of([full]), (own,), full is not own) for own, full in zip(clauses, filled, strict=True)]
    clear = [part for part in parts if part.route.is_request]
    clear = [part for part in clear if not lexicon.opens(part.clauses[0].words, "background")] or clear

    requests: list[Request] = []
    for part in clear:
        rival = next((other for other in requests if _same_request(other, part, follows, lexicon)), None)
        if rival is None:
            requests.append(part)
        else:
            best = max(rival, part, key=lambda request: _support(request, whole, lexicon))
            requests[requests.index(rival)] = Request(best.route, rival.clauses + part.clauses)
    if len(requests) > 1:
        return requests
    # The whole message has more to go on than a clause, unless the rest of it only distracts.
    if requests and whole.route.decision == "route" and whole.route.desk == requests[0].route.desk:
        return [Request(whole.route, requests[0].clauses)]
    return requests or [whole]


def _with_verb_of(earlier: Clause, later: Clause, lexicon: Lexicon) -> Clause:
    """After "change my name", the clause "and my email to ..." is short for "change my email to ..."."""
    thing = lexicon.without(later.words.removesuffix(" to"), "noun_openers", "courtesies")
    is_listed = later.opener == "and" or (later.words.endswith(" to") and not later.starts_sentence)
    longest = _WORDS_IN_A_NOUN if lexicon.starts(later.words, "noun_openers") else 1  # "and refund me" is no noun
    is_noun = 0 < len(thing.split()) <= longest and not lexicon.has(thing, "clause_openers", "negations")
    verb = lexicon.find(earlier.words, "noun_openers")
    if not (is_listed and is_noun and verb and verb.before):
        return later
    words = f"{verb.before} {verb.phrase} {thing}"
    return replace(later, text=words, words=words)


def _same_request(earlier: Request, later: Request, follows: Follows, lexicon: Lexicon) -> bool:
    first = later.clauses[0]
    if lexicon.has(later.words, "additions"):
        return False
    if lexicon.has(first.opener, "links") or (len(first.words.split()) < 2 and not later.shares_verb):
        return True
    if earlier.route.desk != later.route.desk:
        return False
    # People describe one problem in several clauses more often than they bring two to one desk.
    distinct = earlier.target != later.target and all(r.route.decision == "route" for r in (earlier, later))
    both_sure = distinct and min(earlier.route.confidence, later.route.confidence) >= VERY_SURE
    asks_anew = lexicon.opens(first.words, "request_openers")
    describes = lexicon.starts(first.words, "self_openers", "subjects")
    commands = lexicon.has(first.opener, "joins") and not describes
    return not (both_sure and (asks_anew or commands or later.shares_verb)) or follows(earlier.target, later.target)


def _support(request: Request, whole: Request, lexicon: Lexicon) -> tuple[bool, bool, float]:
    """In "I'd pay, but I can't sign in" the obstacle is the request. Otherwise the whole message decides."""
    is_obstacle = lexicon.has(request.clauses[0].opener, "obstacles")
    return request.route.decision == "route", is_obstacle, dict(whole.route.ranked).get(request.route.best, 0.0)
