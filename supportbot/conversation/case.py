"""An escalation in words, for the person who takes it."""

from collections.abc import Iterator, Mapping

from pydantic import JsonValue

from supportbot.config.templates import shown
from supportbot.conversation.handoff import Handoff


def outline(values: Mapping[str, JsonValue], depth: int = 0) -> Iterator[tuple[int, str, str]]:
    """A line for each value: its depth, its name and its text."""
    for name, value in values.items():
        parts = value if isinstance(value, list) else [value]
        if isinstance(value, dict):
            yield depth, name, ""
            yield from outline(value, depth + 1)
        elif any(isinstance(part, dict) for part in parts):
            yield depth, name, ""
            for part in parts:
                cells = part.values() if isinstance(part, dict) else [part]
                yield depth + 1, "•", ", ".join(shown(cell) for cell in cells if cell is not None)
        elif value is not None:
            yield depth, name, "; ".join(map(shown, parts))


def case_as_text(escalation: Handoff) -> str:
    context = escalation.context
    sections = {
        f"Why, from {escalation.sender}": [escalation.reason],
        "Customer": [f"Verified as {context.customer_id}" if context.customer_id else "Not verified"],
        "Summary": [context.summary],
        "Open questions": context.open_questions,
        "Known": [f"{name}: {shown(fact.value)}" for name, fact in context.facts.items()],
        "Missing": context.missing_fields,
        "Looked up": _lines(context.lookups),
        "Advice, for you to judge": _lines(context.advice),
        "Limits": context.constraints,
    }
    return "\n\n".join("\n".join([f"**{title}**", *lines]) for title, lines in sections.items() if lines)


def _lines(values: Mapping[str, JsonValue]) -> list[str]:
    return [f"{'  ' * depth}- {name.strip('•')}{': ' * (name != '•')}{text}" for depth, name, text in outline(values)]
