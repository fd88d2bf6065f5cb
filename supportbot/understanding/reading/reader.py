"""Reads a message: first as the answer to the open question, and only then as something new."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from supportbot.config.flows import Flows, Target
from supportbot.conversation.rules import takes_yes_or_no
from supportbot.conversation.state import State, values_of
from supportbot.language.lexicon import plain
from supportbot.understanding.knowledge import Knowledge
from supportbot.understanding.reading import closed_answers, free_text, questions, small_talk, values
from supportbot.understanding.reading.clauses import Clause, ClauseSplitter
from supportbot.understanding.reading.fact_finder import FactFinder
from supportbot.understanding.reading.incoming import Incoming
from supportbot.understanding.reading.requests import find_requests
from supportbot.understanding.reading.result import Reading
from supportbot.understanding.routing.classifier import Progress
from supportbot.understanding.routing.router import Route, Router

MAX_MESSAGE_CHARACTERS = 8_000
_DETAIL = re.compile(r"(?:[\w']+ ){0,3}\w+(?: ?[:#=] ?\S+| is #?\S*\d\S*)")  # as in "Account ID: K7Q2"


class Reader:
    def __init__(self, flows: Flows, router: Router) -> None:
        self.flows, self.router = flows, router
        self.lexicon = flows.lexicon
        self.splitter, self.finder = ClauseSplitter(self.lexicon), FactFinder(flows, self.lexicon)
        self.knowledge = Knowledge(flows.passages, router.encoder)

    @classmethod
    def for_flows(cls, flows: Flows, progress: Progress | None = None) -> Self:
        return cls(flows, Router.for_flows(flows, progress))

    def read(self, text: str, state: State) -> Reading:
        """`state` is as it will be once the message is received, but has not heard it yet."""
        return self._read(text, state).reading

    def route(self, text: str, state: State) -> Route:
        """Where a message would go first, even if that is no more than the best guess."""
        message = self._read(text, state)
        reading = message.reading
        if reading.requests:
            return reading.requests[0].route
        if reading.unclear:
            return reading.unclear.route
        route = message.route(text)
        return replace(route, decision="unknown", options=(), confidence=0.0 if route.is_request else route.confidence)

    def _read(self, text: str, state: State) -> Incoming:
        message = Incoming(text, state, self.flows, self.router, self.splitter, self.finder)
        takes_any_text = message.asks("field") and message.asked and self.finder.takes_any_text(message.asked)
        if not (takes_any_text or message.gives_a_value) and small_talk.is_foreign(message):
            message.reading.talk.add("other_language")
        elif not closed_answers.read_whole(message):
            rest = small_talk.take_exact(message)
            self._read_requests(message, [] if closed_answers.is_bare_value(message, rest) else rest)
            (free_text if takes_any_text else closed_answers).read(message)
            questions.read(message, self.knowledge)
        values.read(message)
        message.reading.for_another = _is_for_another(message)
        return message

    def _read_requests(self, message: Incoming, clauses: Sequence[Clause]) -> None:
        reading, lexicon = message.reading, self.lexicon
        clauses = [clause for clause in clauses if not self._rules_out(message, clause)]
        found = find_requests(clauses, message.route_of, self.flows.leads_on, lexicon)
        reading.requests = [request for request in found if request.route.is_request]
        if found and not reading.requests:
            reading.unclear = found[0]
            reading.candidates, reading.explicit = found[0].route.options, message.is_explicit(found[0])
        reading.another = lexicon.has(message.words, "another") and not lexicon.has(message.words, "afterthoughts")
        reading.additional = lexicon.has(message.words, "additions")
        if reading.requests and lexicon.has(message.words, "instead"):
            reading.talk.add("instead")
        in_requests = {clause for request in reading.requests for clause in request.clauses}
        small_talk.take_likely(message, [clause for clause in clauses if clause not in in_requests])

    def _rules_out(self, message: Incoming, clause: Clause) -> bool:
        """Whether a clause names a topic only to give a detail or to turn it down. The encoder barely notices that."""
        lexicon = self.lexicon
        if message.state.turns > 1 and _DETAIL.fullmatch(clause.text):
            message.reading.unexplained = True
            return True
        if clause.words in self.router.examples or lexicon.has(clause.words, "no_longer"):
            return False
        if lexicon.has(clause.words, "no_trouble") and not lexicon.has(clause.words, "negations"):
            return not takes_yes_or_no(message.question, self.flows)
        refusal = lexicon.opens(clause.words, "refusals") and lexicon.find(clause.words, "refusals")
        if not refusal:
            return False
        # "I don't want to renew" stays a request, because "renew" alone means something else.
        route, unrefused = message.route_of([clause]), message.route(refusal.after)
        if not (route.is_request and unrefused.is_request and route.best == unrefused.best):
            return False
        kind = "undo" if route.best and _was_done(route.best, message) else "refusal"
        message.reading.talk.add("cancel" if route.best == message.current else kind)
        return True


def _was_done(target: Target, message: Incoming) -> bool:
    """Whether the conversation has made the change that the target makes, and the message names no other value."""
    is_done = any(name in message.state.deeds for name in message.flows.action_names(target))
    known = values_of(message.state.answered)
    return is_done and all(fact.value == known.get(fact.field) for fact in message.extraction.found)


def _is_for_another(message: Incoming) -> bool:
    """As in "my wife's plan" and "my son wants his plan changed". A pick from a menu goes by what led to the menu."""
    lexicon, reading, heard = message.lexicon, message.reading, message.state.heard
    words = plain(heard[-1].text) if reading.choice and heard else message.words if reading.requests else ""
    owners = re.findall(r"\b(?:my|our) (\w+)s \w", words)
    if lexicon.has(words, "third_person"):
        owners += re.findall(r"\b(?:my|our) (\w+)", words)
    return lexicon.has(" ".join(owners), "value_other_people") or lexicon.has(words, "on_behalf")
