"""What a text is about: an intent, a section of an article, or neither. It also says how sure that is."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

from supportbot import language
from supportbot.config.articles import Passage, Section
from supportbot.config.flows import Flows, Target
from supportbot.config.settings import Thresholds
from supportbot.language.lexicon import any_of, plain
from supportbot.understanding.knowledge import ArticleSearch
from supportbot.understanding.routing.classifier import Classifier, Prediction, Progress
from supportbot.understanding.routing.encoder import Encoder, encoder_for
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.spelling import Speller
from supportbot.understanding.routing.track_record import Guess, TrackRecord

Topic = Target | Section

OFF_TOPIC = "off_topic"
VERY_SURE = 0.8
MOST_GUESSES = 3
MAX_SECTION_EXAMPLES = 3_000
"""A help centre with more texts is learned from a sample under one label, and search then finds the section."""

_TALK_PREFIX = ":"  # This starts the label of a built-in kind of talk. No agent's name can start so.
_ANY_ARTICLE = "article:"
_TALK_EXAMPLES = 12  # A few of each kind keep talk from passing for a request, and more would slow the fit.
_CHOICE_EXAMPLES = 8
_SPECIALIST_DISCOUNT = 0.75  # A wrong specialist costs little, because it goes on to ask which request it is.
_ARTICLE_MARGIN = 0.06  # A question is always near some section, whether or not that section answers it.
_OFFER_DISCOUNT = 0.6
_WORTH_OFFERING = 0.25
# The more examples there are, the nearer one of them comes to any text by chance.
_NEAR, _NEAR_GROWTH, _FEW_EXAMPLES = 0.23, 0.09, 50
_WORDS_IN_A_STORY = 4
_SEARCH_SHARPNESS = 20
_LETTERS_IN_A_SYLLABLE = 6
_LEAST_TRUST = 0.5
_LIKE_AN_EXAMPLE = 0.7  # However poor a topic's record is, a text this familiar is taken at its word.
_LIKE_A_RULED_OUT_MESSAGE, _ALMOST_THE_SAME, _RULED_OUT_LEAD = 0.65, 0.9, 0.2


@dataclass(frozen=True)
class Route:
    decision: Literal["route", "desk", "article", "clarify", "unknown"]
    """In order: sure of the intent, only of the specialist, or of a section; has guesses to offer; has none."""
    ranked: tuple[tuple[Target, float], ...]
    """Every intent with its probability, best first."""
    confidence: float
    familiarity: float
    options: tuple[Topic, ...] = ()
    """The best guesses, intents and sections alike."""
    specialist: str | None = None
    talk: str | None = None
    """The kind of small talk, if the text is no request."""
    scores: tuple[tuple[str, float], ...] = ()
    """The likeliest labels of any kind."""

    @property
    def best(self) -> Target:
        return self.ranked[0][0]

    @property
    def is_request(self) -> bool:
        return self.decision in ("route", "desk")

    @property
    def is_sure(self) -> bool:
        """Whether the bot would start an intent or quote a section without asking."""
        return self.decision in ("route", "article")

    @property
    def is_very_sure(self) -> bool:
        return self.confidence >= VERY_SURE

    @property
    def topic(self) -> Topic | None:
        """The intent, specialist or section that the router is sure of, if any."""
        if self.decision == "desk" and self.specialist:
            return Target(self.specialist)
        return self.best if self.decision == "route" else self.options[0] if self.decision == "article" else None

    def less_sure(self) -> Self:
        """The route with its guesses only offered. It keeps its specialist if that much is clear."""
        others = sum(share for target, share in self.ranked[1:] if target.agent == self.specialist)
        return replace(self, decision="desk" if self.confidence + others >= VERY_SURE else "clarify")


class Router:
    def __init__(
        self,
        examples: Mapping[Target, Sequence[str]],
        small_talk: Mapping[str, Sequence[str]],
        encoder: Encoder | None,
        thresholds: Thresholds,
        progress: Progress | None = None,
        passages: Sequence[Passage] = (),
        other_words: Collection[str] | None = (),
        glossary: Mapping[str, str] | None = None,
        reviewed: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """Misspellings are mended to the words of the examples, the passages and `other_words`, unless that is None.

        A `glossary`, even an empty one, says that the messages are in another language than the examples.
        `reviewed` lists real messages by the intent that they were for, or under `off_topic`.
        """
        self._glossary, self._glossary_pattern = glossary or {}, any_of(glossary or ())
        self.knowledge = ArticleSearch(passages, encoder, progress)
        sections: dict[Section, list[str]] = defaultdict(list)
        for passage, own in zip(passages, self.knowledge.search_texts, strict=True):
            sections[passage.section] += own
        topics: list[Topic] = [*examples, *sections]
        self._topics = {_label(topic): topic for topic in topics}
        labelled = {_label(target): texts for target, texts in examples.items()}
        search_texts = [text for texts in sections.values() for text in texts]
        if len(search_texts) <= MAX_SECTION_EXAMPLES:
            labelled |= {_label(section): texts for section, texts in sections.items()}
        else:
            labelled[_ANY_ARTICLE] = _sample(search_texts, MAX_SECTION_EXAMPLES)
        self._near = _NEAR + _NEAR_GROWTH * math.log(sum(map(len, labelled.values())) / _FEW_EXAMPLES)
        labelled |= {_TALK_PREFIX + kind: texts for kind, texts in small_talk.items() if texts}
        self._classifier = Classifier.fit(labelled, encoder, progress, is_across_languages=glossary is not None)

        self.encoder, self.sure = encoder, thresholds.sure
        self.familiar = self._classifier.min_familiarity if thresholds.familiar is None else thresholds.familiar
        self.examples = frozenset(plain(text) for texts in examples.values() for text in texts)
        typed = {word for text in search_texts for word in text.split()}
        self.vocabulary = frozenset(" ".join([*self.examples, plain(" ".join(typed))]).split())
        self._speller = Speller(self.vocabulary, other_words, encoder) if encoder and other_words is not None else None
        self._examples_of, self._record = examples, None
        if reviewed := {label: [*map(self.mend, texts)] for label, texts in (reviewed or {}).items() if texts}:
            key = self._classifier.key, search_texts, self._glossary, self.sure, self.familiar
            self._record = TrackRecord(reviewed, encoder, self._first_guess, key, progress)

    @classmethod
    def for_flows(cls, flows: Flows, progress: Progress | None = None) -> Self:
        examples: dict[Target, list[str]] = {}
        text, own = flows.locale.text, flows.locale.intent_examples
        for agent, specialist in flows.specialists.items():
            vague = [each.replace("{}", text(plain(agent))) for each in flows.words["desk_examples"]]
            about = [*dict.fromkeys([specialist.description, text(specialist.description)])]
            examples[Target(agent)] = [*about, *specialist.examples, *vague, *own.get(agent, ())]
            for name, intent in specialist.intents.items():
                about = [
                    *filter(None, dict.fromkeys([name.replace("_", " "), intent.description, text(intent.description)]))
                ]
                examples[Target(agent, name)] = [*intent.examples, *about, *own.get(f"{agent}.{name}", ())]
        for name, field in flows.fields.items():
            takers = [target for target in examples if name in flows.needs(target)]
            if len(takers) == 1:  # Whoever names such a choice is likely to mean that intent.
                examples[takers[0]] += [
                    f"{choice} {flows.label(name)}" for choice in list(field.choices)[:_CHOICE_EXAMPLES]
                ]
        locale, known = flows.locale, [plain(each) for texts in examples.values() for each in texts]
        # Small talk in the customer's language would beat any intent whose examples are in another.
        is_across = locale.first is not None and not own
        small_talk = _small_talk_outside_the_business(flows.original if is_across else flows, known)
        if locale.first and not is_across:  # What is out of scope in one language is so in any.
            small_talk[OFF_TOPIC] += _small_talk_outside_the_business(flows.original, known)[OFF_TOPIC]
        is_english = locale.code == language.ENGLISH and not locale.first
        talk_words = locale.phrasebook.vocabulary | locale.outcome_phrasebook.vocabulary if is_english else None
        encoder, thresholds = encoder_for(flows), flows.settings.thresholds
        glossary = _glossary(flows) if is_across else None
        reviewed = flows.reviewed
        return cls(examples, small_talk, encoder, thresholds, progress, flows.passages, talk_words, glossary, reviewed)

    def mend(self, text: str) -> str:
        return self._speller.mend(text) if self._speller else text

    def route(self, text: str) -> Route:
        return self.decide(self.predict(self.mend(text), {}), text)

    def predict(self, text: str, embedded: Embedded) -> Prediction:
        prediction = self._by_examples(text, embedded)
        label, likeness = self._record.nearest(text, embedded) if self._record else (None, 0)
        lead = likeness - max([prediction.familiarity, *prediction.nearness.values()])
        # Turning a customer away costs more than a needless guess, so the examples win anything like a tie.
        is_nearest = label == OFF_TOPIC and lead > min(_RULED_OUT_LEAD, 1.01 - likeness)
        is_ruled_out = is_nearest and plain(text) not in self.examples
        return replace(prediction, off_topic_likeness=likeness) if is_ruled_out else prediction

    def decide(self, prediction: Prediction, text: str, excluding: Collection[Topic] = ()) -> Route:
        """The record of real messages can hold a route back or turn a text away. It never starts anything."""
        route = self._decide_by_examples(prediction, text, excluding)
        if self._record and route.is_sure and route.familiarity < _LIKE_AN_EXAMPLE:
            trust = self._record.trust(text, _guess(route, prediction))
            route = replace(route, decision="clarify", confidence=trust) if trust < _LEAST_TRUST else route
        likeness = prediction.off_topic_likeness
        if route.talk or likeness < (_ALMOST_THE_SAME if route.is_sure else _LIKE_A_RULED_OUT_MESSAGE):
            return route
        return Route("unknown", route.ranked, likeness, route.familiarity, talk=OFF_TOPIC)

    def _first_guess(self, text: str, embedded: Embedded) -> Guess | None:
        prediction = self._by_examples(text, embedded)
        route = self._decide_by_examples(prediction, text, ())
        return _guess(route, prediction) if route.options else None

    def _by_examples(self, text: str, embedded: Embedded) -> Prediction:
        if self._glossary:
            text = self._glossary_pattern.sub(lambda form: self._glossary.get(form[0].lower(), form[0]), text)
        prediction = self._classifier.predict(text, embedded)
        shares = dict(prediction.ranked)
        if (any_article := shares.pop(_ANY_ARTICLE, None)) is None:
            return prediction
        hits = self.knowledge.search(text, embedded, least=-1)[: 3 * MOST_GUESSES]
        # The sample may lack the very section, so a hit that is nearer than any example counts by itself.
        if prediction.ranked[0][0] != _ANY_ARTICLE:
            any_article += math.exp(_SEARCH_SHARPNESS * (hits[0].score - prediction.familiarity - _ARTICLE_MARGIN))
        odds = {_label(hit.passage.section): math.exp(_SEARCH_SHARPNESS * hit.score) for hit in reversed(hits)}
        is_best = any_article > max(shares.values())
        shares |= {label: any_article * odd / sum(odds.values()) for label, odd in odds.items()}
        return Prediction.of(shares, hits[0].score if is_best else prediction.familiarity)

    def _decide_by_examples(self, prediction: Prediction, text: str, excluding: Collection[Topic]) -> Route:
        known = [(self._topics[label], share) for label, share in prediction.ranked if label in self._topics]
        shares = [(topic, share) for topic, share in known if topic not in excluding]
        targets = [(topic, share) for topic, share in shares if isinstance(topic, Target)]
        specialists: dict[str, float] = defaultdict(float)
        for target, share in targets:
            specialists[target.agent] += share
        specialist = max(specialists, key=specialists.__getitem__, default="")
        is_sure_of_specialist = specialists[specialist] >= max(
            self.sure * _SPECIALIST_DISCOUNT, 2 * (sum(s for _, s in shares) - specialists[specialist])
        )

        # A specialist's own examples speak for the specialist, and take no side among its intents.
        vague = {target.agent: share for target, share in targets if not target.intent}
        ranked = [pair for pair in targets if pair[0].intent] or targets or [(next(iter(self._examples_of)), 0.0)]
        guesses = [pair for pair in shares if isinstance(pair[0], Section) or pair[0].intent]
        if is_sure_of_specialist:  # The best guesses are then that specialist's.
            ranked = sorted([*ranked, (Target(specialist), 0.0)], key=lambda pair: pair[0].agent != specialist)
            guesses.sort(key=lambda pair: pair[0].agent != specialist)
        (best, share), familiarity = ranked[0], prediction.familiarity
        scores = tuple(
            (_shown(self._topics.get(label, label)), share) for label, share in prediction.ranked[:MOST_GUESSES]
        )
        options = tuple(topic for topic, _ in guesses[:MOST_GUESSES])
        route = Route("unknown", tuple(ranked), share, familiarity, scores=scores)

        label, top_share = prediction.ranked[0]
        if familiarity >= self.familiar:
            backing = vague.get(best.agent, 0.0)
            if label.startswith(_TALK_PREFIX) and top_share > specialists[specialist]:
                if top_share >= max(self.sure, VERY_SURE if label == _TALK_PREFIX + OFF_TOPIC else 0):
                    return replace(route, confidence=top_share, talk=label.removeprefix(_TALK_PREFIX))
            elif options and isinstance(options[0], Section):
                if guesses[0][1] >= max(self.sure, VERY_SURE) and familiarity >= self.familiar + _ARTICLE_MARGIN:
                    return replace(route, decision="article", confidence=guesses[0][1], options=options)
            elif best.intent and share > backing and share + backing >= self.sure:
                decision: Literal["route", "clarify"] = "clarify" if self._reports_in_the_past(best, text) else "route"
                return replace(
                    route, decision=decision, confidence=share + backing, options=options, specialist=best.agent
                )
            elif is_sure_of_specialist:
                return replace(
                    route, decision="desk", confidence=specialists[specialist], options=options, specialist=specialist
                )
        likelihood = sum(share for _, share in guesses[:MOST_GUESSES]) + max(vague.values(), default=0)
        is_likely = familiarity >= self.familiar * _OFFER_DISCOUNT and likelihood >= _WORTH_OFFERING
        # A few short examples lose to the built-in small talk on any story, though they rank well among themselves.
        is_near = any(prediction.nearness.get(_label(option), 0) >= self._near for option in options)
        if options and (is_likely or (is_near and len(plain(text).split()) >= _WORDS_IN_A_STORY)):
            return replace(route, decision="clarify", options=options)
        return route

    def _reports_in_the_past(self, target: Target, text: str) -> bool:
        """Whether a text has an intent's verb in the past: "my flight was cancelled" is no request to cancel it."""
        verb, *objects = plain(target.intent or "").split() or [""]
        past = re.compile(rf"\b(?:(?:was|were|been|got|you) {re.escape(verb)}\w?e?d|did you {re.escape(verb)})\b")
        is_told = objects and past.search(plain(text))
        return bool(is_told) and not any(past.search(plain(example)) for example in self._examples_of[target])


def _glossary(flows: Flows) -> dict[str, str]:
    """Verbs to put into English, since the encoder is weak on some. Short forms are ambiguous, and are left out."""
    if flows.settings.languages[0] != language.ENGLISH:
        return {}
    verbs = flows.conventions.vocabulary.meanings("glossary_verbs")
    return {form: verb for form, verb in verbs.items() if " " in form or len(form) > _LETTERS_IN_A_SYLLABLE}


def _label(topic: Topic) -> str:
    return f"{topic}:{topic.article}:{topic.agent}" if isinstance(topic, Section) else str(topic)


def _guess(route: Route, prediction: Prediction) -> Guess:
    label = _label(route.options[0])
    return Guess(label, dict(prediction.ranked)[label], route.familiarity, route.is_sure)


def _shown(topic: Topic | str) -> str:
    return str(topic).removeprefix(_TALK_PREFIX)


def _sample(texts: Sequence[str], most: int) -> list[str]:
    return list(texts[:: math.ceil(len(texts) / most) or 1])


def _small_talk_outside_the_business(flows: Flows, own: Sequence[str]) -> dict[str, list[str]]:
    """The built-in small talk, less any example that is this bot's business."""
    common = flows.lexicon.without(" ".join(own), "courtesies", "fillers", "common", "question_openers", "negations")
    own_texts, content_words = set(own), {word for word in common.split() if len(word) > 3}

    def is_own(kind: str, text: str) -> bool:
        built_in_topic = kind == OFF_TOPIC and text in language.built_in(flows.locale.code, "talk").get(OFF_TOPIC, ())
        words = plain(text)
        return words in own_texts or (built_in_topic and not content_words.isdisjoint(words.split()))

    kept = {kind: [text for text in flows.examples[kind] if not is_own(kind, text)] for kind in language.talk()}
    return {
        kind: texts if kind in (OFF_TOPIC, "aside") else _sample(texts, _TALK_EXAMPLES) for kind, texts in kept.items()
    }
