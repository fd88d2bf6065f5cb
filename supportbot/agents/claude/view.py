"""The turn as Claude sees it. It is built afresh, so its size does not depend on the length of the chat."""

import json
import re

from supportbot.agents.claude.lookups import results_of
from supportbot.agents.claude.sources import ShownPassages
from supportbot.config.flows import Flows, Target
from supportbot.conversation.context import context_for
from supportbot.conversation.references import capped
from supportbot.conversation.state import State, values_of
from supportbot.language import name_of
from supportbot.understanding.finder import ValueFinder
from supportbot.understanding.reading.acts import Acts, readings_of

WITHHELD = "[withheld]"
MOST_ITEMS_IN_VIEW = 50


def view(message: str, acts: Acts, state: State, finder: ValueFinder, flows: Flows, sources: ShownPassages) -> str:
    """The turn as the owner may see it. It is JSON, so no text in it can pass for part of the prompt."""
    owner, task, today = state.owner, state.task, flows.settings.today(state.now)
    visible = flows.visible_to(owner)
    hidden = [str(value) for name, value in values_of(state.answered).items() if name not in visible]

    def withheld(text: str) -> str:
        for fact in reversed(finder.extract(text, today=today, known=values_of(state.at_hand)).found):
            text = text if fact.field in visible else text[: fact.start] + WITHHELD + text[fact.end :]
        for value in hidden:
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", WITHHELD, text, flags=re.IGNORECASE)
        return text

    history = [
        {
            # An answer to another specialist's question is that specialist's, whatever form it took.
            "customer": WITHHELD if heard.asking in flows.fields.keys() - visible else withheld(heard.text),
            "you": withheld(heard.replies[owner]),
        }
        for heard in state.heard[:-1]
        if owner in heard.replies
    ]
    question, turned_down = state.question("open"), state.question("no")
    # A task whose turn has only now come was asked for earlier, and this turn's message was for another.
    is_earlier = task is not None and task.requested_turn < state.turns
    was_waiting = is_earlier and task is not None and task.activated_turn == state.turns
    requested_with = task.requested_with[: None if is_earlier else -1] if task else []
    context = context_for(task.target if task else Target(owner), state, flows)
    extras = {
        "lists": _lists(state, flows),
        "customer_said_no_to": turned_down and turned_down.text,
        "articles": sources.search(requested_with[-1] if was_waiting and requested_with else message),
        "provisional_reading": [] if was_waiting else _reading(acts, message),
    }
    turn = {
        "today": today.isoformat(),
        "language": state.foreign_language or name_of(flows.locale.code),
        **context.model_dump(mode="json", exclude={"intent", "customer_id", "advice"}),
        "verified": state.verified,
        "task": task and {"request": str(task.target), "led_by": "steps" if flows.has_steps(task.target) else "you"},
        "results": capped(results_of(state, flows)),
        "requested_with": [withheld(text) for text in requested_with],
        "history": history,
        "open_question": question and {"asking": question.asking, "text": question.text},
        **{key: value for key, value in extras.items() if value},
        "already_said_in_this_turn": state.heard[-1].replies.get(owner),
        "message": None if was_waiting else message,
    }
    return json.dumps(turn, ensure_ascii=False)


def _lists(state: State, flows: Flows) -> dict[str, list[dict[str, str]]]:
    """By field, the items that the customer is picking from or has picked from."""
    task, lists = state.task, {}
    for listing in (each for each in task.listings if each is task.listing(each.field)) if task else ():
        if field := flows.open_to_models.get(listing.field):
            entries = [listing.entries[row] for row in listing.on_offer[:MOST_ITEMS_IN_VIEW]]
            lists[listing.field] = [{"value": field.kind.show(it.value), "label": it.name} for it in entries]
    return lists


def _reading(acts: Acts, message: str) -> list[dict[str, str | None]]:
    return [{"act": each.act, "about": each.about, "words": each.words} for each in readings_of(acts, message)]
