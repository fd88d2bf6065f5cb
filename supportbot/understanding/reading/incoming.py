"""One message while it is being read: its clauses, the values in it, and where each part would be routed."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from supportbot.config.flows import Flows, Target
from supportbot.conversation.state import State
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import Extraction, Found
from supportbot.understanding.reading.clauses import Clause, ClauseSplitter, words_of
from supportbot.understanding.reading.fact_finder import FactFinder
from supportbot.understanding.reading.requests import Request
from supportbot.understanding.reading.result import Reading
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.router import VERY_SURE, Route, Router

_WORDS_IN_A_STATEMENT = 4


class Incoming:
    def __init__(
        self, text: str, state: State, flows: Flows, router: Router, splitter: ClauseSplitter, finder: FactFinder
    ) -> None:
        self.text, self.state, self.flows, self.router, self.finder = text, state, flows, router, finder
        self.lexicon, self._splitter = splitter.lexicon, splitter
        self.question = state.question
        self.current = state.task.target if state.task else None
        self.asked = finder.corrected(text, state) or finder.asked(state)
        self.reading = Reading()
        self.rejected = {t.target for t in state.ended if t.outcome == "misrouted" and t.turn >= state.turns - 1}
        self.embedded: Embedded = {}
        self._routes: dict[str, Route] = {}

        recent = state.waiting[0] if state.waiting else state.ended[-1] if state.ended else None
        self.extraction = self.extract(self.current or (recent.target if recent else None))
        # A choice such as "Pro" or "iPhone" says something of the request, so it stays in.
        found = [*self.extraction.found, *self.extraction.denied]
        cut = [fact for fact in found if flows.fields[fact.field].type != "choice"]
        self.clauses = splitter.split(text, [self._keeping_its_noun(fact) for fact in cut], self._nouns(cut))
        self.words = words_of(self.clauses)

    def _keeping_its_noun(self, fact: Found) -> Found:
        """In "my order ORD-1 is late" the words before the id are the subject, unlike in "my order number is ORD-1"."""
        lead = plain(self.text[fact.lead : fact.start])
        is_subject = self.flows.fields[fact.field].pattern and lead and not self.lexicon.has(lead, "labelling")
        return replace(fact, lead=fact.start) if is_subject and self.text[fact.end :].lstrip()[:1].isalpha() else fact

    def _nouns(self, facts: Sequence[Found]) -> dict[int, str]:
        """Where an id is the subject, as in "ORD-1 never came", what it is the id of stands in for it."""
        return {
            fact.start: self.flows.label(fact.field).split()[0][: fact.end - fact.start]
            for fact in facts
            if self.flows.fields[fact.field].pattern
            and fact.field != self.asked
            and not self.text[: fact.start].strip()
            and len(self.lexicon.substance(plain(re.split(r"[,.;!?]", self.text[fact.end :])[0])).split()) > 1
        }

    def extract(self, target: Target | None) -> Extraction:
        return self.finder.extract(self.text, self.state, target, self.asked)

    def clause_at(self, position: int) -> Clause | None:
        return next((clause for clause in self.clauses if clause.start <= position <= clause.end), None)

    def asks(self, kind: str) -> bool:
        return self.question is not None and self.question.kind == kind

    @cached_property
    def question_words(self) -> str:
        """Those of the open question itself, without the statements around it."""
        clauses = self._splitter.split(self.question.text, []) if self.question else []
        ends = [index for index, clause in enumerate(clauses) if clause.is_question]
        starts = [index for index, clause in enumerate(clauses) if clause.starts_sentence]
        first = max((start for start in starts if ends and start <= ends[0]), default=0)
        return words_of(clauses[first : ends[-1] + 1] if ends else clauses)

    @property
    def gives_a_value(self) -> bool:
        """Whether it holds the value that was asked for, or corrects one that is known."""
        known = self.state.known
        return any(
            fact.field == self.asked or ((earlier := known.get(fact.field)) and earlier.value != fact.value)
            for fact in self.extraction.found
        )

    def route(self, text: str) -> Route:
        if text not in self._routes:
            self._routes[text] = self.router.route(text, self.rejected, self.embedded)
        return self._routes[text]

    def route_of(self, clauses: Sequence[Clause]) -> Route:
        route = self.route(self.without_pleasantries(clauses))
        if route.is_request and self.lexicon.opens(clauses[0].words, "hypotheticals"):
            return replace(route, decision="clarify", options=(route.best,))
        return route

    def without_pleasantries(self, clauses: Sequence[Clause]) -> str:
        return self._splitter.for_routing(clauses)

    def is_added(self, request: Request) -> bool:
        """Whether the customer says outright that it is a further matter."""
        return self.lexicon.has(request.clauses[0].opener, "additions") or self.lexicon.has(self.words, "afterthoughts")

    def is_explicit(self, request: Request) -> bool:
        """Whether it is worded as a request, and does not merely resemble one."""
        replaces_the_task = bool(self.reading.talk & {"cancel", "wrong_route"})
        asks = self.lexicon.opens(request.clauses[0].words, "request_openers")
        return asks or replaces_the_task or self.is_added(request)

    def is_elsewhere(self, request: Request) -> bool:
        """Whether it is a clear statement, in the customer's own voice, of a matter for another desk."""
        words, route = request.clauses[0].words, request.route
        is_statement = len(words.split()) >= _WORDS_IN_A_STATEMENT or not self.asked
        own_voice = self.lexicon.starts(words, "self_openers")
        return own_voice and is_statement and route.desk != self.state.owner and route.confidence >= VERY_SURE
