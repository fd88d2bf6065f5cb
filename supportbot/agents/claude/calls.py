"""Plays the tool calls of one reply as moves, and gives each its result."""

from collections.abc import Generator
from dataclasses import dataclass

from pydantic import JsonValue

from supportbot.agents.base import Moves
from supportbot.agents.claude import tools
from supportbot.agents.claude.actions import ActionCalls
from supportbot.agents.claude.evidence import Evidence
from supportbot.agents.claude.lookups import MAX_REASON_CHARACTERS, Block, Lookups
from supportbot.agents.claude.sources import ShownPassages
from supportbot.agents.claude.tools import Unfounded
from supportbot.agents.verification import Verification
from supportbot.config.base import HUMAN, OTHER_REQUEST
from supportbot.config.flows import Flows, Target
from supportbot.config.specialist import CODE
from supportbot.conversation import moves as m
from supportbot.conversation import rules
from supportbot.conversation.events import StepPassed
from supportbot.conversation.handoff import Fact
from supportbot.conversation.references import as_json
from supportbot.conversation.state import State
from supportbot.language import name_of
from supportbot.understanding.reading.acts import Acts, RequestAct
from supportbot.understanding.redaction import redact

Result = Generator[m.Move, None, str]
HELD_BACK = "Not done, because another call of this reply failed. Nothing was said or asked; call it again if it fits."


@dataclass
class ToolCall:
    id: str
    name: str
    tool: tools.Tool | None = None
    result: str = "Done."
    is_error: bool = False


class ToolCalls(ActionCalls):
    def __init__(self, state: State, flows: Flows, message: str, acts: Acts, sources: ShownPassages) -> None:
        super().__init__(state, flows, Evidence(message, state, flows))
        self._acts, self._sources, self._tools = acts, sources, tools.tools_of(state.owner, flows)
        self._lookups = Lookups(state, flows, flows.consults_of(state.owner))
        self._consults = {tools.consult_name(service) for service in flows.consults_of(state.owner)}
        self._consulted: dict[str, dict[str, JsonValue]] = {}
        self.started = self.spoke = False

    def play(self, blocks: list[Block]) -> Generator[m.Move, None, list[Block]]:
        calls = [ToolCall(block["id"], block["name"]) for block in blocks]
        # The language comes first, since the checks of the others depend on it.
        for call, block in sorted(zip(calls, blocks, strict=True), key=lambda pair: pair[0].name != "language"):
            yield from self._store_result(call, self._play_or_check(call, block, blocks))
        closing = self._closing(calls)
        says = [each for each in closing if isinstance(each.tool, tools.SayTool)]
        for call in says:
            yield from self._store_result(call, self._play_closing(call.tool))
        if not self.failed:
            yield from self.ask_what_the_actions_need()
        for call in (each for each in closing if each not in says):
            yield from self._store_result(call, self._play_closing(call.tool))
        for call in (each for each in calls if each.id in self.waiting and not self.finished):
            call.result = HELD_BACK
        return [
            {
                "type": "tool_result",
                "tool_use_id": it.id,
                "content": it.result,
                **({"is_error": True} if it.is_error else {}),
            }
            for it in calls
        ]

    def _closing(self, calls: list[ToolCall]) -> list[ToolCall]:
        """The calls that speak or end the turn, in the order in which they are played after all the others."""
        targets = {it.id: self._target_of(it.tool) for it in calls if isinstance(it.tool, tools.StartTool)}
        go_last = [
            key for key, one in targets.items() if any(self.flows.goes_after(one, it) for it in targets.values())
        ]
        ranks = {it.id: (it.tool.closing, it.id in go_last) for it in calls if it.tool and it.tool.closing}
        return sorted((each for each in calls if each.id in ranks), key=lambda each: ranks[each.id])

    def _store_result(self, call: ToolCall, playing: Result) -> Moves:
        try:
            try:
                call.result = "A person has taken over." if self.state.owner == HUMAN else (yield from playing)
            except Unfounded as problem:
                yield m.InvalidMove(str(problem))
        except m.Refused as refusal:
            self.failed, call.tool, call.result, call.is_error = True, None, f"Refused: {refusal}", True

    def _play_or_check(self, call: ToolCall, block: Block, blocks: list[Block]) -> Result:
        """Plays a call or, if it is one that closes the reply, only finds out whether it would be refused."""
        if call.name in self._consults:
            return (yield from self._consult(block, blocks))
        state, call.tool = self.state, tools.parse(block, self._tools)
        match tool := call.tool:
            case tools.LearnTool():
                yield m.Learn.of(tool.field, self.evidence.stated(tool))
            case tools.ForgetTool(field=field):
                if field not in self.flows.open_to_models or not state.at_hand.get(field):
                    raise Unfounded(f"{field} is not among the facts that you can take back")
                yield m.Withdraw(field)
            case tools.DeclineTool():
                if not (question := state.question("open")) or question.kind != "field" or not question.subject:
                    raise Unfounded("no field has been asked for")
                if question.subject == CODE and state.challenge:
                    raise Unfounded("without the code only a person can help; call escalate")
                yield m.Decline(question.subject)
            case tools.LanguageTool(name=language):
                if not (len(language) <= 30 and language.replace(" ", "").isalpha()):
                    raise Unfounded("give only the name of the language")
                yield m.NoteLanguage(
                    None if language.casefold() == name_of(self.flows.locale.code).casefold() else language
                )
            case tools.AnswerTool(answer=answer) if not state.question("yes", "no", "settled"):
                if answer == "yes" and (question := state.question("open")) and question.kind in ("action", "guess"):
                    self.evidence.check_yes()
                yield from self.take_answer(answer == "yes")
            case tools.CancelTool():
                yield m.End("cancelled")
                yield self.say("cancelled")
            case tools.SearchTool(query=query):
                self.looked_up = True
                return as_json(self._sources.search(query))
            case tools.OpenTool():
                self.looked_up = True
                return as_json(self._lookups.open(tool))
            case tools.RunTool():
                return (
                    yield from self.run(call.id, tools.action_of(call.name, state.owner, self.flows), block["input"])
                )
            case tools.SayTool(text=text) if "?" in text:
                raise Unfounded("say is for statements; ask with ask, or in a reply without tool calls")
            case tools.AskTool(field=field) if not self._steps_will_ask(field):
                if field == CODE and self.flows.settings.identity:
                    raise Unfounded("call verify instead")
                yield from self._try_out(m.Ask(field))
            case tools.StartTool():
                start, _ = self._start_of(tool)
                if not self._is_in_hand(tool):
                    yield from self._try_out(start)
        return "Done."

    def _try_out(self, move: m.Move) -> Moves:
        try:
            rules.decide(move, self.state, self.flows)
        except m.Refused:
            yield move  # It is played only so that its refusal is logged.

    def _play_closing(self, tool: tools.Tool | None) -> Result:
        state = self.state
        match tool:
            case tools.EscalateTool(reason=reason):
                yield m.Escalate(reason[:MAX_REASON_CHARACTERS] or "Claude asked for a person", "model_decided")
            case _ if self.failed:
                return HELD_BACK
            case tools.SayTool(text=text):
                yield m.SayProse(redact(text, self.flows.vocabularies, fields=self.flows.fields), self._sources.shown)
                self.spoke = True
            case tools.VerifyTool() if not (self.finished or state.meets(self._strictest_requirement)):
                yield from self.lead_a_task()
                yield from Verification(state, self.flows).moves()
                self.looked_up |= not self.finished
            case tools.AskTool(field=field) if not (self.finished or self._steps_will_ask(field)):
                yield from self.lead_a_task()
                yield m.Ask(field)
            case tools.StartTool():
                return (yield from self._start(tool))
        return "Done."

    def _steps_will_ask(self, field: str) -> bool:
        task = self.state.task
        return task is not None and field in self.flows.needs(task.target) and field not in self.state.answered

    @property
    def _strictest_requirement(self) -> str:
        """Details are asked for first. Only a customer who has given them is sent a code, if any action takes one."""
        actions = self.flows.specialists[self.state.owner].actions.values()
        return "code" if any(action.requires == "code" for action in actions) else "identity"

    def _consult(self, call: Block, calls: list[Block]) -> Result:
        """The first consult of a reply makes them all, so that they run at once."""
        if self.finished or self.state.answer:
            raise Unfounded("the engine has to deal with the customer first")
        if not self._consulted:
            yield from self.lead_a_task()
            self._consulted, self.looked_up = (yield from self._lookups.consult(calls)), True
            assert self.state.task
            consulted = self.state.task.consulted
            used = {name for handoff in consulted.values() for name in handoff.context.facts}
            yield m.PassStep(StepPassed(next=0, used=tuple(sorted(used)), made=tuple(consulted)))
        return as_json(self._consulted[call["id"]])

    def _target_of(self, tool: tools.StartTool) -> Target:
        target = Target.parse(tool.request)
        is_a_desk = target.agent in self.flows.specialists and not target.intent
        return Target(target.agent, OTHER_REQUEST) if is_a_desk else target

    def _is_in_hand(self, tool: tools.StartTool) -> bool:
        task = self.state.task
        is_new = (tool.another or self.started) and self.flows.has_steps(self._target_of(tool))
        return task is not None and task.target == self._target_of(tool) and not is_new

    def _start_of(self, tool: tools.StartTool) -> tuple[m.Start, dict[str, Fact]]:
        """Returns the move, and the facts that are not per task. The reader's values stand unless Claude differs."""
        target, facts = self._target_of(tool), {it.field: self.evidence.stated(it) for it in tool.facts}
        read = [each for each in self._acts.of(RequestAct) if each.target in (target, Target(target.agent))]
        own = {it.field: Fact(value=it.value, confidence=it.confidence) for each in read for it in each.values}
        own = {} if read[1:] or tool.another or self.started else own
        own |= {name: facts.pop(name) for name in [*facts] if self.flows.fields[name].per == "task"}
        return m.Start(target, f"Claude: {tool.reason[:MAX_REASON_CHARACTERS]}", own, tool.another), facts

    def _start(self, tool: tools.StartTool) -> Result:
        state, (start, others) = self.state, self._start_of(tool)
        is_in_hand = self._is_in_hand(tool)
        yield from (m.Learn.of(name, fact) for name, fact in (others | start.facts if is_in_hand else others).items())
        if is_in_hand:
            return "That is the task in hand."
        if self.started or self.looked_up or state.question("asked", "yes"):
            yield m.QueueRequest(start)
            return "Queued: it starts when the task in hand ends."
        claudes_task = state.task if state.task and not self.flows.has_steps(state.task.target) else None
        yield from self.resume_or_start(start)
        self.started = True
        if claudes_task and claudes_task in state.waiting:
            yield m.End("transferred", claudes_task.id)
        return "Started."
