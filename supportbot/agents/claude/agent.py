"""Claude as the owner: ask it, play its calls, send back the results, until the turn is the engine's again."""

import json
from collections.abc import Callable, Generator
from typing import Any

from supportbot.agents.base import AgentPart, Moves
from supportbot.agents.claude import prompt
from supportbot.agents.claude.calls import ToolCalls
from supportbot.agents.claude.lookups import Block
from supportbot.agents.claude.sources import ShownPassages
from supportbot.agents.claude.view import view
from supportbot.agents.proposals import Proposals
from supportbot.conversation import moves as m
from supportbot.conversation.events import ModelCalled
from supportbot.conversation.prose import without_closer
from supportbot.conversation.state import State
from supportbot.language import ENGLISH, name_of
from supportbot.understanding.reading.acts import Acts
from supportbot.understanding.reading.reader import Reader
from supportbot.understanding.redaction import redact

_ASKED_AGAIN: dict[str, Callable[[str], m.Move]] = {"field": m.Ask, "guess": m.CheckGuess}


class ClaudeAgent(AgentPart):
    def __init__(self, state: State, reader: Reader, message: str, acts: Acts) -> None:
        super().__init__(state, reader.flows)
        self._reader, self._message, self._acts = reader, message, acts
        self._available = True

    def attempt(self) -> Generator[m.Move, None, bool]:
        """Returns False if there was no reply to use, or Claude left the turn to the local agent."""
        try:
            return self._available and (yield from self._converse())
        except m.ModelUnavailable:
            self._available = False
            return False

    def translate(self) -> Moves:
        """Translates the turn's replies or, in a language that the bot has, only those that Claude wrote.

        If this fails, the customer gets them untranslated.
        """
        state, code = self.state, self.flows.locale.code
        texts = state.turn.replies if state.foreign_language else state.turn.prose if code != ENGLISH else []
        if not (texts and self._available):
            return
        try:
            request = prompt.translation_request(state.foreign_language or name_of(code), texts, self.flows)
            translations = [str(text) for text in json.loads(_text((yield from self._ask(request))))["texts"]]
            if not state.foreign_language:
                translated = dict(zip(texts, translations, strict=True))
                translations = [translated.get(text, text) for text in state.turn.replies]
            yield m.Translate(translations)
        except (m.Refused, ValueError, LookupError, TypeError):
            return

    def _converse(self) -> Generator[m.Move, None, bool]:
        state, flows, sources = self.state, self.flows, ShownPassages(self.state.owner, self._reader.knowledge)
        request = prompt.agent_request(state.owner, flows.original)
        # This list is only appended to: an edit would invalidate the thinking blocks that follow it.
        messages: list[Block] = [
            {"role": "user", "content": view(self._message, self._acts, state, self._reader.finder, flows, sources)}
        ]
        while True:
            reply = yield from self._ask(request | {"messages": list(messages)})
            messages.append({"role": "assistant", "content": reply.content})
            if reply.stop_reason == "tool_use":
                uses = [block for block in reply.content if block["type"] == "tool_use"]
                if all(use["name"] == "proceed" for use in uses) and not (self._is_leading and state.question("open")):
                    return False
                calls = ToolCalls(state, flows, self._message, self._acts, sources)
                results = yield from calls.play(uses)
                if self._is_over(calls):
                    if not calls.started:
                        yield from self._wrap_up()
                    return True
                messages.append({"role": "user", "content": results})
            elif reply.stop_reason != "pause_turn":
                try:
                    yield from self._write(_text(reply), sources)
                except m.ModelUnavailable:
                    raise
                except m.Refused as refusal:
                    messages.append({"role": "user", "content": f"The engine did not send that: {refusal}."})
                else:
                    yield from self._wrap_up()
                    return True

    @property
    def _is_leading(self) -> bool:
        return self.state.task is not None and not self.flows.has_steps(self.state.task.target)

    def _ask(self, request: dict[str, Any]) -> Generator[m.Move, None, ModelCalled]:
        yield m.AskModel(request)
        assert self.state.turn.model_reply
        return self.state.turn.model_reply

    def _is_over(self, calls: ToolCalls) -> bool:
        """Whether the engine can go on without Claude seeing the results."""
        state = self.state
        if self.finished or calls.started or (state.answer and not calls.looked_up):
            return True
        if calls.failed or calls.looked_up:
            return False
        if state.task:
            return self.flows.has_steps(state.task.target) or calls.spoke or state.question("open") is not None
        return bool(state.turn.replies)

    def _write(self, text: str, sources: ShownPassages) -> Moves:
        state, flows = self.state, self.flows
        if text and text not in state.turn.replies:
            text = redact(without_closer(text, flows.original.lexicon), flows.vocabularies, fields=flows.fields)
            yield m.SayProse(text, sources.shown)
        elif not (
            state.turn.replies or (state.task and (flows.has_steps(state.task.target) or state.question("open")))
        ):
            raise m.ModelUnavailable("the reply was empty")

    def _wrap_up(self) -> Moves:
        """A task that Claude leads lasts while something is being asked, by the engine or in Claude's own words."""
        state, question = self.state, self.state.question("open")
        if not self._is_leading or self.finished or state.answer or state.prose_turn == state.turns:
            return
        if question and question.kind == "action":
            if not state.turn.replies:
                yield self.say("need_yes_or_no")
            yield from Proposals(state, self.flows).ask_again(question.parts or (question,))
        elif question and question.subject and question.kind in _ASKED_AGAIN:
            yield _ASKED_AGAIN[question.kind](question.subject)
        if not self.finished:
            yield m.End("done" if state.answer is None else "declined")


def _text(reply: ModelCalled) -> str:
    return "\n".join(str(block["text"]) for block in reply.content if block["type"] == "text").strip()
