"""Routes opening messages without a conversation, by the flows or by a file of labelled examples."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from supportbot.config.examples import OUT_OF_SCOPE, normalised_label, read_examples
from supportbot.config.flows import Flows, Target
from supportbot.config.settings import Thresholds
from supportbot.errors import SupportbotError
from supportbot.understanding.reading.expectation import Expectation
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS, Reader
from supportbot.understanding.routing.classifier import Progress
from supportbot.understanding.routing.encoder import encoder_for, load_encoder
from supportbot.understanding.routing.router import OFF_TOPIC, Route, Router, Topic


@dataclass(frozen=True)
class Routing:
    """A router with the intents that it can choose, as `supportbot route` and `supportbot eval` use it."""

    router: Router
    _route: Callable[[str], Route]
    targets: tuple[Target, ...]
    has_desks: bool

    @classmethod
    def from_flows(cls, flows: Flows, progress: Progress | None = None) -> Self:
        reader = Reader.for_flows(flows, progress)
        opening = Expectation(today=flows.settings.today(datetime.now(UTC)))
        targets = [target for agent in flows.specialists for target in (Target(agent), *flows.intents_of(agent))]
        return cls(reader.router, lambda text: reader.route(text, opening), tuple(targets), has_desks=True)

    @classmethod
    def from_examples(
        cls, path: Path, columns: tuple[str, str], settings_of: Flows | None, progress: Progress | None = None
    ) -> Self:
        """Makes each label of the file an intent, with a specialist of its own."""
        spellings: dict[str, str] = {}
        examples: dict[Target, list[str]] = {}
        out_of_scope: list[str] = []
        for row in read_examples(path, *columns, needs_labels=True):
            if not row["text"] or not row["intent"]:
                raise SupportbotError(f"{path}:{row.line}: the row needs both a text and an intent.")
            if normalised_label(row["intent"]) == OUT_OF_SCOPE:
                out_of_scope.append(row["text"])
                continue
            label = spellings.setdefault(normalised_label(row["intent"]), row["intent"])
            examples.setdefault(Target(label, label), [label.replace("_", " ")]).append(row["text"])
        if not examples:
            raise SupportbotError(f"{path}: there is no example of any intent.")
        encoder = encoder_for(settings_of) if settings_of else load_encoder()
        thresholds = settings_of.settings.thresholds if settings_of else Thresholds()
        router = Router(examples, {OFF_TOPIC: out_of_scope}, encoder, thresholds, progress)
        return cls(router, router.route, tuple(examples), has_desks=False)

    def route(self, text: str) -> Route:
        """The confidence is always that of the best intent, even where the router chose small talk or an article."""
        route = self._route(text[:MAX_MESSAGE_CHARACTERS])
        if route.talk or route.decision == "article":
            return replace(route, decision="unknown", confidence=route.ranked[0][1], options=route.options[:1])
        return replace(route, options=()) if route.decision == "route" else route

    def name(self, topic: Topic) -> str:
        return topic.agent if isinstance(topic, Target) and not self.has_desks else str(topic)

    def labels(self) -> dict[str, list[Target]]:
        """Returns the targets that each label could mean. Two specialists can have intents of the same name."""
        meanings: dict[str, list[Target]] = {}
        for target in self.targets:
            for name in dict.fromkeys(map(normalised_label, _names(target))):
                meanings.setdefault(name, []).append(target)
        return meanings


def _names(target: Target) -> Iterable[str]:
    return (str(target), target.intent) if target.intent else (target.agent,)
