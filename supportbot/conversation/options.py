"""What the customer can pick at a question, which front ends show as buttons."""

from collections import Counter
from collections.abc import Sequence

from supportbot.config.articles import Section
from supportbot.config.base import HUMAN
from supportbot.config.flows import Flows, Target
from supportbot.conversation.questions import Entry, Option, Question
from supportbot.conversation.state import State
from supportbot.language.lexicon import plain


def takes_yes_or_no(question: Question | None, flows: Flows) -> bool:
    field = flows.fields.get(question.asking) if question else None
    return field.kind.is_yes_or_no if field else question is not None and question.asking == "confirm"


def options_after(state: State, flows: Flows) -> list[Option]:
    """The options at the end of a turn, in the order of the question's own suggestions, entries or choices."""
    question = state.question("asked")
    if state.may_leave_the_queue:
        return [_option(flows.phrase("option_leave"))]
    if question is None:
        is_stuck = state.turn.missed and state.owner != HUMAN
        return [_option(flows.phrase("option_person"))] if is_stuck else []
    if question.options:
        labels = labels_of(question.options, flows)
        suggestions = [_option(label, str(each)) for label, each in zip(labels, question.options, strict=True)]
        return [*suggestions, _option(flows.phrase("option_none"))]
    if question.among:
        texts = _texts_of(question.among)
        return [Option(label=entry.name, text=text) for entry, text in zip(question.among, texts, strict=True)]
    if question.groups:
        return [_option(answer) for answer in question.groups]
    if takes_yes_or_no(question, flows):
        return [_option(flows.phrase("option_yes")), _option(flows.phrase("option_no"))]
    field = flows.fields.get(question.asking)
    return [_option(choice) for choice in field.kind.option_labels] if field and not field.secret else []


def labels_of(suggestions: Sequence[Target | Section], flows: Flows) -> list[str]:
    """Labels that would read the same are told apart, since a label is also the text that picks its suggestion."""
    heading, text = flows.locale.heading, flows.locale.text
    labels = [heading(it) if isinstance(it, Section) else text(flows.describe(it)).rstrip(".。") for it in suggestions]
    uses = Counter(map(plain, labels))
    return [
        label if uses[plain(label)] == 1 else f"{label} ({each.article if isinstance(each, Section) else each})"
        for label, each in zip(labels, suggestions, strict=True)
    ]


def _texts_of(entries: Sequence[Entry]) -> list[str]:
    """The text that picks each entry: its id if that is shown, else its label, else its number if labels clash."""
    ids = [each.value for each in entries if isinstance(each.value, str) and each.value in each.name]
    for texts in (ids, [entry.name for entry in entries]):
        if len({plain(text) for text in texts} - {""}) == len(entries):
            return texts
    return [str(number) for number in range(1, len(entries) + 1)]


def _option(label: str, leads_to: str | None = None) -> Option:
    return Option(label=label, text=label, leads_to=leads_to)
