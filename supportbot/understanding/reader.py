"""Reads a message: first as the answer to the open question, and only then as something new."""

from collections.abc import Callable, Sequence
from functools import cache

from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation.rules import takes_yes_or_no
from supportbot.conversation.state import State
from supportbot.understanding import answers
from supportbot.understanding.clauses import Clause, ClauseSplitter, words_of
from supportbot.understanding.fact_finder import FactFinder
from supportbot.understanding.facts import Extraction, Found
from supportbot.understanding.lexicon import Lexicon, plain
from supportbot.understanding.reading import Reading
from supportbot.understanding.requests import Request, find_requests
from supportbot.understanding.router import VERY_SURE, Route, Router
from supportbot.understanding.small_talk import exact_talk, is_foreign, wants_a_person

MAX_MESSAGE_CHARACTERS = 8_000


class Reader:
    def __init__(self, flows: Flows, router: Router) -> None:
        self.flows, self.router = flows, router
        self.lexicon = Lexicon(flows.words)
        self.splitter = ClauseSplitter(self.lexicon)
        self.finder = FactFinder(flows, self.lexicon)

    def read(self, text: str, state: State) -> Reading:
        """`state` is as it will be once the message is received, but has not heard it yet."""
        return _Message(self, text, state).read()

    def route(self, text: str, state: State) -> Route:
        """Where a message would go first, even if that is no more than the best guess."""
        message = _Message(self, text, state)
        requests = message.read().requests
        return requests[0].route if requests else message.fallback()


class _Message:
    def __init__(self, reader: Reader, text: str, state: State) -> None:
        self.flows, self.lexicon, self.finder, self.router = reader.flows, reader.lexicon, reader.finder, reader.router
        self.splitter, self.text, self.state = reader.splitter, text, state
        self.question = state.question
        self.asked = self.finder.asked(state)
        self.current = state.task.target if state.task else None
        self.reading = Reading()
        self.unclear: Route | None = None
        self.rejected = {
            task.target for task in state.ended if task.outcome == "misrouted" and task.turn >= state.turns - 1
        }
        self._route: Callable[[str], Route] = cache(lambda text: self.router.route(text, self.rejected))

        recent = state.waiting[0] if state.waiting else state.ended[-1] if state.ended else None
        self.extraction = self._extract(self.current or (recent.target if recent else None))
        # A choice such as "Pro" or "iPhone" says something of the request, so it stays in.
        found = [*self.extraction.found, *self.extraction.denied]
        self.clauses = self.splitter.split(text, [f for f in found if self.flows.fields[f.field].type != "choice"])
        self.words = words_of(self.clauses)

    def read(self) -> Reading:
        reading = self.reading
        wants_text = (
            self.question and self.question.kind == "field" and self.asked and self.finder.takes_any_text(self.asked)
        )
        if not wants_text and not self._given() and is_foreign(self.words, self.lexicon, self.router.vocabulary):
            reading.talk.add("other_language")
        elif not self._is_plain_answer():
            self._find_requests(self._without_exact_talk())
            if wants_text:
                self._read_free_text()
            else:
                self._read_closed_answer()
        self._read_facts()
        return reading

    def fallback(self) -> Route:
        if self.unclear and self.reading.candidates:
            return self.unclear
        route = self.unclear or self._route(self.text)
        return Route("unknown", route.ranked, route.ranked[0][1], route.familiarity)

    def _extract(self, target: Target | None) -> Extraction:
        return self.finder.extract(self.text, self.state, target, self.asked)

    def _given(self) -> bool:
        return any(fact.field == self.asked for fact in self.extraction.found)

    def _route_of(self, clauses: Sequence[Clause]) -> Route:
        return self._route(self.splitter.for_routing(clauses))

    def _is_plain_answer(self) -> bool:
        """A yes or a pick that is the whole message needs no routing, and "yes, cancel it" must get none."""
        if self.question and self.question.kind == "clarify":
            self.reading.choice = answers.chosen(self.clauses, self.question.options, self.lexicon)
            return self.reading.choice is not None
        if (
            self.question
            and self.question.kind == "action"
            and answers.clear_yes(self.clauses, self.lexicon, self._echo())
        ):
            self.reading.yes = True
        return bool(self.reading.yes)

    def _echo(self) -> set[str]:
        """The words with which a customer may say back what they are agreeing to."""
        assert self.question
        asks = [clause.words for clause in self.splitter.split(self.question.text, []) if clause.is_question]
        names = [self.question.subject or "", (self.current and self.current.intent) or ""]
        return set(" ".join([*asks, *map(plain, names)]).split())

    def _without_exact_talk(self) -> list[Clause]:
        """Notes the talk that the word lists are sure of, and returns the clauses that may be more."""
        talk, lexicon = self.reading.talk, self.lexicon
        asked: set[str] | None = None
        if self.question:
            asked = set(plain(f"{self.question.text} {self.flows.label(self.asked)}" if self.asked else "").split())
        if self.asked == CODE and lexicon.has(self.words, "resend"):
            talk.add("resend")
            return []
        rest = []
        for clause in self.clauses:
            kind = exact_talk(clause.words, lexicon, asked)
            if kind and (kind == "cancel" or asked or clause.words not in self.router.examples):
                talk.add(kind)
            elif lexicon.substance(lexicon.without(clause.words, "yes", "assent", "no", "corrections", "denials")):
                rest.append(clause)
        if "cancel" in talk and self.question and self.question.kind == "action":
            talk -= {"cancel"} if lexicon.has(" ".join(self._echo() & set(self.words.split())), "cancel") else set()
        if "wrong_route" in talk and self.current:
            self.rejected.add(self.current)
        return rest

    def _find_requests(self, clauses: Sequence[Clause]) -> None:
        reading = self.reading
        found = find_requests(clauses, self._route_of, self.flows.leads_on, self.lexicon)
        reading.requests = [request for request in found if request.route.is_request]
        reading.another = self.lexicon.has(self.words, "another") and not self.lexicon.has(self.words, "afterthoughts")
        reading.additional = self.lexicon.has(self.words, "additions")
        if reading.requests and self.lexicon.has(self.words, "instead"):
            reading.talk.add("instead")
        if found and not reading.requests:
            self.unclear = found[0].route
            reading.candidates, reading.explicit = self.unclear.options, self._is_explicit(found[0])
        for clause in clauses:
            if any(clause in request.clauses for request in reading.requests):
                continue
            route = self._route_of([clause])
            # Calling a person silences the bot, so a mere resemblance is not enough.
            refused = self.lexicon.has(clause.words, "negations") and self.lexicon.has(clause.words, "people")
            if route.talk and (route.talk != "person" or (route.confidence >= VERY_SURE and not refused)):
                reading.talk.add(route.talk)
            else:
                reading.unexplained = True

    def _is_explicit(self, request: Request) -> bool:
        """Whether it is worded as a request, and does not merely resemble one."""
        first = request.clauses[0]
        return (
            self.lexicon.has(first.opener, "additions")
            or self.lexicon.opens(first.words, "request_openers")
            or self.lexicon.has(self.words, "afterthoughts")
            or bool(self.reading.talk & {"cancel", "wrong_route"})
        )

    def _is_elsewhere(self, request: Request) -> bool:
        """Whether it is a clear statement, in the customer's own voice, of a matter for another desk."""
        own_voice = self.lexicon.pattern("self_openers").match(request.clauses[0].words)
        return bool(own_voice) and request.route.desk != self.state.owner and request.route.confidence >= VERY_SURE

    def _read_closed_answer(self) -> None:
        reading, question = self.reading, self.question
        if question and question.kind == "clarify":
            route = reading.requests[0].route if reading.requests else self.unclear
            if len(reading.requests) < 2 and route and (option := answers.paraphrased(route, question.options)):
                reading.choice, reading.requests = (option,), []
            return
        others = [request for request in reading.requests if request.target != self.current]
        apart = [request for request in others if self._is_explicit(request) or self._is_elsewhere(request)]
        if not self.state.task:
            apart = others
        own = [clause for clause in self.clauses if not any(clause in request.clauses for request in apart)]
        reading.yes = self._yes_or_no(own, apart) if own else None
        if self._given() or (reading.yes is not None and takes_yes_or_no(question, self.flows)):
            if self._given():
                apart = [request for request in apart if self._is_explicit(request) or request.clauses[0].opener]
            reading.requests = [request for request in reading.requests if request in apart or request not in others]
            reading.candidates = ()
            reading.talk -= {"decline", "off_topic", "help"}
        if self.state.task:
            # Being sure of the desk that is already at work is no reason to leave its task.
            here = Target(self.state.owner)
            reading.requests = [
                r for r in reading.requests if r.target != here or (r in apart and r.route.best != self.current)
            ]

    def _yes_or_no(self, own: Sequence[Clause], apart: Sequence[Request]) -> bool | None:
        question, lexicon = self.question, self.lexicon
        if question and question.kind in ("step", "field") and takes_yes_or_no(question, self.flows):
            asks = " ".join(clause.words for clause in self.splitter.split(question.text, []) if clause.is_question)
            if lexicon.has(asks, "outcome_questions") and not lexicon.has(asks, "persisting", "offers"):
                if lexicon.says_only(self.words, "assent"):
                    self.reading.talk.add("wait")  # they are off to try it
                return answers.did_it_help(own, lexicon)
        answer = answers.yes_or_no(own, lexicon)
        if answer and question and question.kind == "action":
            separate = all(r.route.desk != self.state.owner or lexicon.has(r.words, "additions") for r in apart)
            unhedged = separate and not lexicon.has(lexicon.without(self.words, "afterthoughts"), "hedges")
            return True if unhedged and answers.clear_yes(own, lexicon, self._echo()) else None
        return None if answer is False and self.reading.talk & {"wait", "why", "repeat"} else answer

    def _read_free_text(self) -> None:
        """Any words answer such a question, so it takes clear evidence that these are something else."""
        assert self.question and self.asked
        reading, lexicon = self.reading, self.lexicon
        quoted = self.text.lstrip().startswith(('"', "“", "'")) or lexicon.pattern("answer_openers").match(self.words)
        wants_story = lexicon.has(plain(self.question.text), "story_questions")

        def is_new(request: Request) -> bool:
            if lexicon.has(request.clauses[0].opener, "additions") or lexicon.has(self.words, "afterthoughts"):
                return True
            if quoted or request.target in (self.current, Target(self.state.owner)):
                return False
            if wants_story:
                return self._is_explicit(request) and request.route.confidence >= VERY_SURE
            return self._is_explicit(request) or self._is_elsewhere(request)

        reading.requests, reading.candidates = [request for request in reading.requests if is_new(request)], ()
        end = reading.requests[0].clauses[0].start if reading.requests else len(self.text)
        own = [clause for clause in self.clauses if clause.start < end]
        telling = [clause for clause in own if not self._only_steers(clause)]
        correcting = self.extraction.denied or (
            not telling
            and any(fact.lead < fact.start or lexicon.has(self.words, "corrections") for fact in self.extraction.found)
        )
        nothing_else = not (reading.requests or reading.talk or lexicon.says_only(self.words, "yes", "assent"))
        is_answer = quoted and own and not reading.talk & {"already_told", "wrong_route"}
        is_answer = is_answer or (telling and not wants_a_person(self.words, lexicon)) or nothing_else
        if correcting or not is_answer or not self.text.strip(" ?.!"):
            return
        value = self.text[: own[-1].end] if reading.requests else self.text
        reading.facts.append(Found(self.asked, value.strip(), 0, len(value), 0))
        reading.talk.clear()
        # What an answer quotes is no correction of what is known.
        new = tuple(f for f in self.extraction.found if f.start >= end or f.field not in self.state.answered)
        self.extraction = Extraction(new, (), ())

    def _only_steers(self, clause: Clause) -> bool:
        lexicon = self.lexicon
        choices = {plain(self.text[fact.start : fact.end]) for fact in self.extraction.found}
        rest = lexicon.substance(lexicon.without(clause.words, "yes", "assent", "no", "corrections", "using"))
        if not rest or rest in choices:
            return True
        if exact_talk(clause.words, lexicon, set(plain(self.question.text if self.question else "").split())):
            return True
        route = self._route_of([clause])
        personal = clause.is_question or lexicon.pattern("self_openers", "question_openers").match(clause.words)
        steers = route.talk not in (None, "off_topic", "help") and route.confidence >= VERY_SURE
        return bool(steers and (personal or route.talk in ("frustration", "cancel")))

    def _read_facts(self) -> None:
        reading, finder = self.reading, self.finder
        targets = [*(reading.choice or ()), *(request.target for request in reading.requests)]
        target = next((target for target in targets if target != self.current), None)
        extraction = self._extract(target) if target and not reading.facts else self.extraction
        reading.facts += extraction.found
        reading.denied, reading.invalid = list(extraction.denied), list(extraction.invalid)
        finder.settle(reading, self.text)

        outside = [clause for clause in self.clauses if not any((clause,) == r.clauses for r in reading.requests)]
        if subject := target or self.current:
            reading.declined = finder.declined_unasked(outside, self.flows.needs(subject))
        given = {fact.field for fact in reading.facts}
        if self.asked and self.question and self.question.kind == "field" and self.asked not in given:
            offered = self.lexicon.pattern("yes_no_openers").match(plain(self.question.text))
            refused = offered and reading.yes is False and self.lexicon.says_only(self.words, "no")
            if "already_told" in reading.talk:
                reading.facts += filter(None, [finder.look_back(self.state, self.asked)])
            elif "decline" in reading.talk or (refused and not takes_yes_or_no(self.question, self.flows)):
                reading.declined.append(self.asked)
        reading.declined = [name for name in dict.fromkeys(reading.declined) if name not in given]
