"""Finds examples that are repeated under another intent, or are more like its examples than their own intent's."""

from collections.abc import Iterator

from supportbot.config.flows import Flows, Target
from supportbot.language.lexicon import plain
from supportbot.understanding.routing.encoder import encoder_for
from supportbot.understanding.routing.meaning import MeaningIndex

MIN_SIMILARITY = 0.7
MIN_LEAD = 0.25  # The rival's example must be this much more similar than any of the intent's own.


def rival_examples(flows: Flows) -> Iterator[str]:
    intents = {
        target: flows.specialists[target.agent].intents[target.intent or ""]
        for agent in flows.specialists
        for target in flows.intents_of(agent)
    }
    groups = {target: intent.examples for target, intent in intents.items() if intent.examples}
    rows = [(target, position, text) for target, texts in groups.items() for position, text in enumerate(texts)]
    if not rows:
        return
    index = MeaningIndex(groups.values(), encoder_for(flows), lambda: None)
    first_under: dict[str, Target] = {}
    start = 0
    for target, texts in groups.items():
        own = slice(start, start + len(texts))
        for position, text in enumerate(texts):
            where = flows.locate(target.agent, ("intents", target.intent or "", "examples", position))
            alike = index.similarities_among_examples(slice(start + position, start + position + 1))[0]
            alike[start + position] = 0
            rival, _, nearest = rows[int(alike.argmax())]
            too_alike = max(MIN_SIMILARITY, alike[own].max() + MIN_LEAD)
            if (other := first_under.setdefault(plain(text), target)) != target:
                yield f"{where}: '{text}' is also an example of {other}; keep it under one"
            elif texts[1:] and alike.max() >= too_alike and plain(nearest) != plain(text):
                yield f"{where}: '{text}' is more like '{nearest}' of {rival} than like its own; move or reword it"
        start = own.stop
