"""The agents and the handoffs that their steps can make, as Mermaid."""

from collections import defaultdict

from supportbot.config.base import HUMAN, TRIAGE
from supportbot.config.flows import Flows, Target
from supportbot.config.steps import EscalateStep, TransferStep


def mermaid(flows: Flows) -> str:
    # The nodes are numbered, since a specialist may be named like a Mermaid keyword, such as "end".
    ids = {agent: f"a{number}" for number, agent in enumerate([TRIAGE, *flows.specialists, HUMAN])}
    edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    for agent, specialist in flows.specialists.items():
        edges[TRIAGE, agent] += specialist.intents
        for name, intent in specialist.intents.items():
            steps = [node.step for node in intent.nodes]
            receivers = {Target.parse(step.transfer).agent for step in steps if isinstance(step, TransferStep)}
            is_limited = any(action.allow_if for action in flows.actions_of(Target(agent, name)))
            if is_limited or any(isinstance(step, EscalateStep) for step in steps):
                receivers.add(HUMAN)
            for receiver in sorted(receivers - {agent}):
                edges[agent, receiver].append(name)

    lines = ["flowchart LR", "    %% A customer's new request, or asking for a person, can also lead from any agent."]
    lines += [f'    {id}(["a person"])' if agent == HUMAN else f'    {id}["{agent}"]' for agent, id in ids.items()]
    for (sender, receiver), intents in edges.items():
        label = f'|"{"<br>".join(intents)}"|' if intents else ""
        lines.append(f"    {ids[sender]} {'-.->' if receiver == HUMAN else '-->'}{label} {ids[receiver]}")
    for (sender, receiver), services in _consults(flows).items():
        lines.append(
            f'    {ids[sender]} o--o|"{"<br>".join(f"consults {name}" for name in services)}"| {ids[receiver]}'
        )
    return "\n".join(lines)


def _consults(flows: Flows) -> dict[tuple[str, str], list[str]]:
    edges: dict[tuple[str, str], list[str]] = defaultdict(list)
    for agent, specialist in flows.specialists.items():
        procedures = [*specialist.intents.values(), *specialist.services.values()]
        services = {each.service for procedure in procedures for each in procedure.consulted}
        services.update(specialist.consults, *(service.consults for service in specialist.services.values()))
        for receiver, name in sorted(map(Target.parse, services)):
            if receiver != agent:
                edges[agent, receiver].append(str(name))
    return edges
