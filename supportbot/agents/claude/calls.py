"""Plays the tool calls of one reply as moves, and gives each its result."""

import json
from collections.abc import Generator

from pydantic import JsonValue

from supportbot.agents.base import Moves, Part
from supportbot.agents.claude import tools
from supportbot.agents.claude.evidence import Evidence
from supportbot.agents.claude.lookups import MAX_REASON_CHARACTERS, Block, Lookups
from supportbot.agents.claude.tools import Unfounded
from supportbot.agents.steps import StepFollower
from supportbot.agents.verification import Verification
from supportbot.config.base import HUMAN, OTHER_REQUEST
from supportbot.config.flows import Target
from supportbot.config.specialist import CODE
from supportbot.conversation import moves as m
from supportbot.conversation.events import StepPassed
from supportbot.conversation.handoff import Fact
from supportbot.conversation.permission import NotCurrent, OverLimit, needs_confirming, unconfirmed_guess
from supportbot.conversation.references import as_json, capped
from supportbot.conversation.state import State
from supportbot.understanding.reading.reader import Reader
from supportbot.understanding.redaction import redact

PASSAGES_RETURNED = 3
Result = Generator[m.Move, None, str]


class Calls(Part):
    def __init__(self, state: State, reader: Reader, message: str, sources: list[str]) -> None:
        """What a search finds is added to `sources`."""
        super().__init__(state, reader.flows)
        self._evidence, self._agent = Evidence(message, state, reader.flows), state.owner
        self._tools, self._knowledge, self._sources = tools.tools_of(state.owner, self.flows), reader.knowledge, sources
        self._lookups = Lookups(state, self.flows, self.flows.consults_of(state.owner))
        self._consults = {tools.consult_name(service) for service in self.flows.consults_of(state.owner)}
        self._consulted: dict[str, dict[str, JsonValue]] = {}
        self.refused = self.looked_up = self.started = self.spoke = False

    def play(self, calls: list[Block]) -> Generator[m.Move, None, list[Block]]:
        results: dict[int, Block] = {}
        kinds = self._tools | dict.fromkeys(self._consults, tools.Run)
        for index, call in sorted(enumerate(calls), key=lambda pair: kinds.get(pair[1]["name"], tools.Tool).order):
            try:
                playing = self._consult(call, calls) if call["name"] in self._consults else self._play(call)
                results[index] = {"content": (yield from playing)}
            except m.Refused as refusal:
                self.refused, results[index] = True, {"content": f"Refused: {refusal}", "is_error": True}
        return [{"type": "tool_result", "tool_use_id": call["id"], **results[i]} for i, call in enumerate(calls)]

    def _play(self, call: Block) -> Result:
        try:
            return (yield from self._perform(call["name"], tools.parse(call, self._tools)))
        except Unfounded as problem:
            yield m.Invalid(str(problem))
            raise

    def _perform(self, name: str, tool: tools.Tool) -> Result:
        state = self.state
        match tool:
            case _ if state.owner == HUMAN:
                return "A person has taken over."
            case tools.Learn():
                yield self._learn(tool)
            case tools.Decline():
                if not (question := state.question("open")) or question.kind != "field" or not question.subject:
                    raise Unfounded("no field has been asked for")
                if question.subject == CODE and state.challenge:
                    raise Unfounded("without the code only a person can help; call escalate")
                yield m.Decline(question.subject)
            case tools.Language(name=language):
                if not (len(language) <= 30 and language.replace(" ", "").isalpha()):
                    raise Unfounded("give only the name of the language")
                yield m.NoteLanguage(None if language.casefold() == "english" else language)
            case tools.Answer(answer=answer) if not state.question("yes", "no", "settled"):
                if answer == "yes" and (question := state.question("open")) and question.kind in ("action", "guess"):
                    self._evidence.check_yes()
                yield from self.take_answer(answer == "yes")
            case tools.Cancel():
                yield m.End("cancelled")
                yield self.say("cancelled")
            case tools.Say(text=text):
                if "?" in text:
                    raise Unfounded("say is for statements; ask with ask, or in a reply without tool calls")
                yield m.Write(redact(text, self.flows.words, fields=self.flows.fields), tuple(self._sources))
                self.spoke = True
            case tools.Search(query=query):
                return self._search(query)
            case tools.Open():
                self.looked_up = True
                return as_json(self._lookups.open(tool))
            case tools.Run():
                return (yield from self._run(name.removeprefix(tools.ACTION_PREFIX)))
            case tools.Verify() if not state.meets(self._strictest_requirement):
                yield from self._lead()
                yield from Verification(state, self.flows).moves()
            case tools.Ask(field=field):
                if not (state.task and field in self.flows.needs(state.task.target) and field not in state.answered):
                    yield from self._ask(field)  # otherwise the steps ask for it in its turn
            case tools.Start():
                return (yield from self._start(tool))
            case tools.Escalate(reason=reason):
                yield m.Escalate(reason[:MAX_REASON_CHARACTERS] or "Claude asked for a person")
        return "Done."

    @property
    def _strictest_requirement(self) -> str:
        """Details are asked for first. Only a customer who has given them is sent a code, if any action takes one."""
        actions = self.flows.specialists[self._agent].actions.values()
        return "code" if any(action.requires == "code" for action in actions) else "identity"

    def _consult(self, call: Block, calls: list[Block]) -> Result:
        """The first consult of a reply makes them all, so that they run at once."""
        if self.finished or self.state.answer:
            raise Unfounded("the engine has to deal with the customer first")
        if not self._consulted:
            yield from self._lead()
            self._consulted, self.looked_up = (yield from self._lookups.consult(calls)), True
            assert self.state.task
            consulted = self.state.task.consulted
            used = {name for handoff in consulted.values() for name in handoff.context.facts}
            yield m.Pass(StepPassed(next=0, used=tuple(sorted(used)), made=tuple(consulted)))
        return as_json(self._consulted[call["id"]])

    def _search(self, query: str) -> str:
        self.looked_up = True
        hits = [hit.passage for hit in self._knowledge.search(query)]
        own = [passage for passage in hits if passage.agent in (None, self._agent)][:PASSAGES_RETURNED]
        self._sources += [passage.text for passage in own]
        found: list[dict[str, str]] = [{"article": passage.article, "text": passage.text} for passage in own]
        if hits and hits[0] not in own:
            found.insert(
                0, {"article": hits[0].article, "text": f"Only {hits[0].agent} can read this; start a request there."}
            )
        return json.dumps(found, ensure_ascii=False)

    def _learn(self, stated: tools.Stated) -> m.Learn:
        fact = self._evidence.fact(stated)
        return m.Learn(stated.field, fact.value, fact.confidence, fact.source)

    def _lead(self) -> Moves:
        """Puts a task without steps in hand, since what Claude does by itself must not disturb one that has them."""
        if not self.state.task or self.flows.has_steps(self.state.task.target):
            yield from self.begin(m.Start(Target(self._agent, OTHER_REQUEST), "no steps cover it"))

    def _ask(self, field: str) -> Moves:
        if field == CODE and self.flows.settings.identity:
            raise Unfounded("call verify instead")
        if field not in self.state.answered and field in self.flows.specialists[self._agent].visible:
            yield from self._lead()
        yield m.Ask(field)

    def _run(self, name: str) -> Result:
        state, action = self.state, self.flows.specialists[self._agent].actions[name]
        if (question := state.question("yes")) and question.subject == name:
            return "The customer has confirmed, and the engine is about to run it."
        if state.question("asked", "yes"):
            raise Unfounded("the engine has to deal with the customer's answer first")
        yield from self._lead()
        if guess := unconfirmed_guess(self.flows.specialists[self._agent].with_lookups(name), state):
            yield m.CheckGuess(guess)
            return f"Not run: {guess} is a guess. The customer is being asked about it."
        try:
            yield m.Confirm(name) if needs_confirming(action, state, self.flows) else m.Run(name)
        except OverLimit as refusal:
            yield from StepFollower(state, self.flows).over_limit(action, refusal)
        except NotCurrent:
            pass  # a lookup that it rests on has failed, and that is its result
        if self.finished:
            return "Not run: the customer has not confirmed these values. They are being asked."
        assert state.task and state.task.just_ran
        run, failure, self.looked_up = state.task.just_ran, self._lookups.failure(), True
        yield m.Pass(StepPassed(next=0, used=tuple(run.inputs), made=(run.name,)))
        return failure or as_json(capped({run.name: run.result})[run.name])

    def _start(self, tool: tools.Start) -> Result:
        state, target = self.state, Target.parse(tool.request)
        if target.agent in self.flows.specialists and not target.intent:
            target = Target(target.agent, OTHER_REQUEST)
        learned = [self._learn(stated) for stated in tool.facts]
        own = [move for move in learned if self.flows.fields[move.field].per == "task"]
        if state.task and state.task.target == target and not (tool.another or self.started):
            yield from learned
            return "That is the task in hand."
        yield from (move for move in learned if move not in own)
        facts = {move.field: Fact(value=move.value, source=move.source, confidence=move.confidence) for move in own}
        start = m.Start(target, f"Claude: {tool.reason[:MAX_REASON_CHARACTERS]}", facts, tool.another)
        if self.started or (self.looked_up and state.task) or state.question("asked", "yes"):
            yield m.Queue(start)
            return "Queued: it starts when the task in hand ends."
        unled = state.task if state.task and not self.flows.has_steps(state.task.target) else None
        yield from self.begin(start)
        self.started = True
        if unled and unled in state.waiting:
            yield m.End("transferred", unled.id)
        return "Started."
