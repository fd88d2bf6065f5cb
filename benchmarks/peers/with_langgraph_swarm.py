"""The bot in langgraph-swarm: four agents that hand off to each other, and one AsyncSqliteSaver.

Checkpoints have the default durability, "async": they are written while the next step runs.
"""

import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, ToolMessage, convert_to_openai_messages
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph_swarm import create_handoff_tool, create_swarm

from benchmarks.peers.conversation import Call, Customer, Message
from benchmarks.peers.peer import DESKS, Peer, next_reply


class ScriptedModel(BaseChatModel):
    inputs: Any
    bound: Sequence[Any] = ()

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> "ScriptedModel":
        self.bound = tools
        return self

    def _generate(self, messages: list[BaseMessage], *arguments: Any, **options: Any) -> ChatResult:
        self.inputs.append((self.bound, messages))
        return ChatResult(generations=[ChatGeneration(message=_message(next_reply()))])

    async def _agenerate(self, messages: list[BaseMessage], *arguments: Any, **options: Any) -> ChatResult:
        return self._generate(messages)  # the inherited one would pay for a thread


class LangGraphSwarm(Peer):
    def __init__(self, saver: AsyncSqliteSaver) -> None:
        super().__init__()
        agents = [
            create_agent(
                ScriptedModel(inputs=self.model_inputs),
                [*tools, *(create_handoff_tool(agent_name=other) for other in DESKS if other != name)],
                system_prompt=instructions,
                name=name,
            )
            for name, (instructions, tools) in DESKS.items()
        ]
        self._swarm = create_swarm(agents, default_active_agent="triage").compile(checkpointer=saver)

    async def run(self, customer: Customer, text: str) -> str:
        state = await self._swarm.ainvoke({"messages": [HumanMessage(text)]}, _thread(customer))
        return str(state["messages"][-1].content)

    async def fast_forward(self, customer: Customer, messages: Sequence[Message]) -> None:
        history: list[BaseMessage] = []
        for message in messages:
            history.append(HumanMessage(message.text))
            for reply in map(_message, message.model):
                history += [reply, *(ToolMessage("done", tool_call_id=call["id"]) for call in reply.tool_calls)]
        await self._swarm.aupdate_state(_thread(customer), {"messages": history})

    def on_the_wire(self, model_input: Any) -> Any:
        tools, messages = model_input
        return list(map(convert_to_openai_tool, tools)), convert_to_openai_messages(messages)


def _message(reply: Call | str) -> AIMessage:
    if isinstance(reply, Call):
        return AIMessage("", tool_calls=[{"name": reply.tool, "args": reply.arguments, "id": uuid.uuid4().hex[:12]}])
    return AIMessage(reply)


def _thread(customer: Customer) -> dict[str, Any]:
    return {"configurable": {"thread_id": customer.id}}


@asynccontextmanager
async def open_side(database: Path) -> AsyncIterator[LangGraphSwarm]:
    async with AsyncSqliteSaver.from_conn_string(str(database)) as saver:
        yield LangGraphSwarm(saver)
