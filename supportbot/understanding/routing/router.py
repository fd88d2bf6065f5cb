"""From one clause to where it should go, and how sure that is."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from supportbot.config.flows import Flows, Target
from supportbot.config.settings import Thresholds
from supportbot.language.lexicon import plain
from supportbot.understanding.routing.classifier import Classifier, Prediction, Progress
from supportbot.understanding.routing.encoder import Encoder, encoder_for
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.spelling import Speller

OFF_TOPIC = "off_topic"
VERY_SURE = 0.8
_SMALL_TALK = ":"  # starts the label of a built-in kind of talk; no agent's name can
_WORTH_OFFERING = 0.12
_DISCOUNT = 0.75  # a route that goes on to ask which request it is costs little if it is wrong


@dataclass(frozen=True)
class Route:
    decision: Literal["route", "desk", "clarify", "unknown"]
    """Sure of the intent, sure only of the desk, torn between desks, or none of these."""
    ranked: tuple[tuple[Target, float], ...]
    """Every intent with its probability, best first."""
    confidence: float
    familiarity: float
    options: tuple[Target, ...] = ()
    """The intents worth offering when it is not sure of one."""
    desk: str | None = None
    talk: str | None = None
    """The kind of small talk that it is, if it is no request."""

    @property
    def best(self) -> Target:
        return self.ranked[0][0]

    @property
    def is_request(self) -> bool:
        return self.decision in ("route", "desk")


class Router:
    def __init__(
        self,
        examples: Mapping[Target, Sequence[str]],
        small_talk: Mapping[str, Sequence[str]],
        encoder: Encoder | None,
        thresholds: Thresholds,
        progress: Progress | None = None,
    ) -> None:
        self._targets = {str(target): target for target in examples}
        labelled = {str(target): texts for target, texts in examples.items()}
        labelled |= {_SMALL_TALK + kind: texts for kind, texts in small_talk.items() if texts}
        self._classifier = Classifier.fit(labelled, encoder, progress)
        self.encoder, self.sure = encoder, thresholds.sure
        self.familiar = self._classifier.min_familiarity if thresholds.familiar is None else thresholds.familiar
        self.examples = frozenset(plain(text) for texts in examples.values() for text in texts)
        self.vocabulary = frozenset(word for text in self.examples for word in text.split())
        self._speller = Speller(self.vocabulary, encoder) if encoder else None
        self._examples_of = examples

    @classmethod
    def for_flows(cls, flows: Flows, progress: Progress | None = None) -> Self:
        examples: dict[Target, list[str]] = {}
        for agent, specialist in flows.specialists.items():
            vague = [text.replace("{}", plain(agent)) for text in flows.words["desk_examples"]]
            examples[Target(agent)] = [specialist.description, *specialist.examples, *vague]
            for name, intent in specialist.intents.items():
                own_words = filter(None, [name.replace("_", " "), intent.description])
                examples[Target(agent, name)] = [*intent.examples, *own_words]
        small_talk = _not_the_bots_own(flows, [plain(text) for texts in examples.values() for text in texts])
        return cls(examples, small_talk, encoder_for(flows), flows.settings.thresholds, progress)

    def route(self, text: str, excluding: Collection[Target] = (), embedded: Embedded | None = None) -> Route:
        mended = self._speller.mend(text) if self._speller else text
        route = self._decide(self._classifier.predict(mended, embedded), excluding)
        best = route.best
        only_tells = route.decision == "route" and _tells_of(best, text)
        if only_tells and not any(_tells_of(best, example) for example in self._examples_of[best]):
            return replace(route, decision="clarify", options=(best,))
        return route

    def _decide(self, prediction: Prediction, excluding: Collection[Target]) -> Route:
        shares = [(self._targets[label], share) for label, share in prediction.ranked if label in self._targets]
        shares = [(target, 0.0 if target in excluding else share) for target, share in shares]
        desks: dict[str, float] = defaultdict(float)
        for target, share in shares:
            desks[target.agent] += share
        # A desk's own examples speak for the desk, and take no side among its intents.
        vague = {target.agent: share for target, share in shares if not target.intent}
        intents = sorted((pair for pair in shares if pair[0].intent), key=lambda pair: -pair[1])
        ranked = tuple(intents or shares or [(next(iter(self._targets.values())), 0.0)])
        best, share = ranked[0]
        desk = max(desks, key=desks.__getitem__, default=best.agent)
        familiarity = prediction.familiarity
        label, top_share = prediction.ranked[0]
        elsewhere = sum(desks.values()) - desks[desk]
        sure_of_desk = desks[desk] >= max(self.sure * _DISCOUNT, 2 * elsewhere)
        if sure_of_desk:  # the best guess is then one of that desk's intents
            ranked = tuple(sorted([*ranked, (Target(desk), 0.0)], key=lambda pair: pair[0].agent != desk))
            best, share = ranked[0]

        if familiarity < self.familiar:
            return Route("unknown", ranked, share, familiarity)
        if label.startswith(_SMALL_TALK) and top_share > desks[desk]:
            talk = label.removeprefix(_SMALL_TALK) if top_share >= self.sure else None
            return Route("unknown", ranked, top_share if talk else share, familiarity, talk=talk)
        backing = vague.get(best.agent, 0.0)
        if best.intent and share > backing and share + backing >= self.sure:
            return Route("route", ranked, share + backing, familiarity, desk=best.agent)
        likely = [(target, share) for target, share in intents if share >= _WORTH_OFFERING][:3]
        if sure_of_desk:
            options = tuple(target for target, _ in likely if target.agent == desk)
            return Route("desk", ranked, desks[desk], familiarity, options if len(options) > 1 else (), desk)
        if sum(share for _, share in likely) >= self.sure * _DISCOUNT:
            return Route("clarify", ranked, share, familiarity, tuple(target for target, _ in likely))
        return Route("unknown", ranked, share, familiarity)


def _tells_of(target: Target, text: str) -> bool:
    """Whether a text has an intent's verb in the past: "my flight was cancelled" is no request to cancel it."""
    verb, *objects = plain(target.intent or "").split() or [""]
    past = rf"\b(?:(?:was|were|been|got|you) {re.escape(verb)}\w?e?d|did you {re.escape(verb)})\b"
    return bool(objects and re.search(past, plain(text)))


def _not_the_bots_own(flows: Flows, own: Sequence[str]) -> dict[str, list[str]]:
    """The small talk, less whatever this bot has made its business."""
    uncommon = flows.lexicon.without(" ".join(own), "fillers", "english", "request_openers", "negations")
    own_texts, telling = set(own), {word for word in uncommon.split() if len(word) > 3}

    def is_own(kind: str, text: str) -> bool:
        built_in_topic = kind == OFF_TOPIC and text not in flows.settings.examples.get(OFF_TOPIC, ())
        words = plain(text)
        return words in own_texts or (built_in_topic and not telling.isdisjoint(words.split()))

    return {kind: [text for text in texts if not is_own(kind, text)] for kind, texts in flows.small_talk.items()}
