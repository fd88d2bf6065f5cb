"""The bot in openai-agents: four agents that hand off to each other, and an SQLiteSession for each conversation.

The session stays open between turns, and the agent that has the conversation is remembered in memory.
"""

import json
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from agents import Agent, Model, ModelResponse, Runner, SQLiteSession, Usage, function_tool, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

from benchmarks.peers.conversation import Call, Customer, Message
from benchmarks.peers.peer import DESKS, Peer, next_reply


class ScriptedModel(Model):
    def __init__(self, inputs: list[Any]) -> None:
        self._inputs = inputs

    async def get_response(
        self,
        system_instructions: str | None,
        input: Any,
        model_settings: Any,
        tools: list[Any],
        output_schema: Any,
        handoffs: list[Any],
        *others: Any,
        **options: Any,
    ) -> ModelResponse:
        self._inputs.append((system_instructions, tools, handoffs, input))
        return ModelResponse(output=[_item(next_reply())], usage=Usage(), response_id=None)

    def stream_response(self, *arguments: Any, **options: Any) -> AsyncIterator[Any]:
        raise NotImplementedError("the benchmark does not stream")


class OpenAIAgents(Peer):
    def __init__(self, database: Path) -> None:
        super().__init__()
        model = ScriptedModel(self.model_inputs)
        self._agents = {
            name: Agent(name, instructions=instructions, tools=list(map(function_tool, tools)), model=model)
            for name, (instructions, tools) in DESKS.items()
        }
        for agent in self._agents.values():
            agent.handoffs = [other for other in self._agents.values() if other is not agent]
        self._database = database
        self._owners: dict[Customer, Agent] = {}
        self.sessions: dict[Customer, SQLiteSession] = {}

    async def run(self, customer: Customer, text: str) -> str:
        if customer not in self.sessions:
            self.sessions[customer] = SQLiteSession(customer.id, self._database)
        owner = self._owners.get(customer, self._agents["triage"])
        result = await Runner.run(owner, text, session=self.sessions[customer])
        self._owners[customer] = result.last_agent
        return str(result.final_output)

    async def fast_forward(self, customer: Customer, messages: Sequence[Message]) -> None:
        items: list[Any] = []
        for message in messages:
            items.append({"role": "user", "content": message.text})
            for item in map(_item, message.model):
                items.append(item.model_dump(exclude_unset=True))
                if isinstance(item, ResponseFunctionToolCall):
                    items.append({"type": "function_call_output", "call_id": item.call_id, "output": "done"})
        await self.sessions[customer].add_items(items)

    def on_the_wire(self, model_input: Any) -> Any:
        instructions, tools, handoffs, items = model_input
        schemas = [(tool.name, tool.description, tool.params_json_schema) for tool in tools]
        schemas += [(each.tool_name, each.tool_description, each.input_json_schema) for each in handoffs]
        return instructions, schemas, items


def _item(reply: Call | str) -> ResponseFunctionToolCall | ResponseOutputMessage:
    id = uuid.uuid4().hex[:12]
    if isinstance(reply, Call):
        arguments = json.dumps(reply.arguments)
        return ResponseFunctionToolCall(type="function_call", call_id=id, name=reply.tool, arguments=arguments)
    text = ResponseOutputText(type="output_text", text=reply, annotations=[])
    return ResponseOutputMessage(type="message", id=id, role="assistant", status="completed", content=[text])


@asynccontextmanager
async def open_side(database: Path) -> AsyncIterator[OpenAIAgents]:
    set_tracing_disabled(True)
    side = OpenAIAgents(database)
    yield side
    for session in side.sessions.values():
        session.close()
