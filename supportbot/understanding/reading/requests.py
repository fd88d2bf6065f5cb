"""Finds the matters that a message raises: requests, questions for the articles, and requests that it rules out."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.reading.clauses import joined
from supportbot.understanding.reading.utterance import Part, Utterance
from supportbot.understanding.routing.classifier import Prediction
from supportbot.understanding.routing.router import VERY_SURE, Route

_ASKS = ("request", "question", "doubt")
_WORDS_IN_A_NOUN = 3
_FAVOUR = 4.0  # by which the odds rise of what has just been offered


@dataclass(frozen=True)
class Matter:
    route: Route
    parts: tuple[Part, ...]
    is_added: bool = False
    """The customer says outright that it is a further matter."""
    is_denied: bool = False

    @property
    def span(self) -> tuple[int, int]:
        return self.parts[0].start, self.parts[-1].end

    @property
    def words(self) -> str:
        return plain(f"{self.parts[0].opener} {joined(self.parts)}")

    def share(self, *kinds: str) -> float:
        return max(part.form.share(*kinds) for part in self.parts)

    @property
    def is_question(self) -> bool:
        return any(part.is_question or (part.kind == "question" and " " in part.words) for part in self.parts)

    @property
    def asks(self) -> bool:
        """Whether it is worded as a request or a question, and does not merely mention something."""
        kinds = _ASKS if len(self.words.split()) > _WORDS_IN_A_NOUN else ("request",)
        return self.share(*kinds) >= 0.5 or any(part.is_question for part in self.parts)


def matters_in(utterance: Utterance) -> list[Matter]:
    """Those that are clear, in the order given; failing that, the one best reading of the whole."""
    denials = [denial for part in utterance.content if (denial := _denial(part, utterance))]
    parts = [part for part in utterance.content if not any(part in denial.parts for denial in denials)]
    if not parts:
        return denials
    thoughts = _thoughts(parts, utterance)
    whole = _whole(parts, thoughts, utterance)
    separate: list[Matter] = []
    for thought in thoughts if thoughts[1:] else ():
        if thought.route.topic and all(_is_separate(earlier, thought, whole, utterance) for earlier in separate):
            separate.append(thought)
        elif thought.route.topic and thought.asks and not separate[-1].asks:
            separate[-1] = thought  # what came before only set the scene
    found = separate if separate[1:] else [whole]
    return [*denials, *(_unless_hypothetical(matter, utterance) for matter in found)]


def _denial(part: Part, utterance: Utterance) -> Matter | None:
    """The encoder barely notices a negation, so the clause is compared with what it would say without."""
    lexicon = utterance.lexicon
    negation = lexicon.find(part.words, "negations")
    if not negation or not negation.after or part.is_question or part.words in utterance.tools.router.examples:
        return None
    is_noun = lexicon.starts(negation.after, "noun_openers") and len(negation.after.split()) <= 1 + _WORDS_IN_A_NOUN
    is_contrast = is_noun and not negation.before  # "my email, not my phone"
    if not is_contrast and part.form.share("denial", "no", "cancel", "wrong_route") < 0.5:
        return None
    negated, affirmed = utterance.route([part]), utterance.route([replace(part, text=negation.after)])
    # "I don't want to renew" stays a request, because "want to renew" is less like it, or means something else.
    means_the_same = affirmed.best == negated.best and affirmed.familiarity >= negated.familiarity - 0.05
    return Matter(affirmed, (part,), is_denied=True) if is_contrast or (negated.is_request and means_the_same) else None


def _thoughts(parts: Sequence[Part], utterance: Utterance) -> list[Matter]:
    """Each sentence, cut again where an "and" or an "also" may begin another request."""
    lexicon, groups = utterance.lexicon, list[list[Part]]()
    for earlier, part in zip([None, *parts], parts, strict=False):
        filled = _with_verb_of(earlier, part, utterance) if earlier else part
        is_joined = lexicon.has(part.opener, "joins") or filled is not part
        if not groups or (part.starts_sentence and not lexicon.has(part.opener, "links")) or is_joined:
            groups.append([])
        groups[-1].append(filled)
    return [Matter(utterance.route(group), tuple(group), _is_added(group, utterance)) for group in groups]


def _is_added(parts: Sequence[Part], utterance: Utterance) -> bool:
    lexicon, words = utterance.lexicon, plain(f"{parts[0].opener} {joined(parts)}")
    is_one_more = lexicon.has(parts[0].opener, "joins") and lexicon.starts(parts[0].words, "another")
    return (
        parts[0].is_listed
        or is_one_more
        or lexicon.has(words, "additions")
        or lexicon.has(words.split()[-1], "closing_additions")
    )


def _with_verb_of(earlier: Part, later: Part, utterance: Utterance) -> Part:
    """After "change my name", the clause "and my email to ..." is short for "change my email to ..."."""
    lexicon = utterance.lexicon
    thing = lexicon.without(
        later.words.removesuffix(" to"), "noun_openers", "courtesies", "additions", "closing_additions"
    )
    is_listed = later.opener == "and" or (later.words.endswith(" to") and not later.starts_sentence)
    is_noun = 0 < len(thing.split()) < _WORDS_IN_A_NOUN and not lexicon.has(thing, "english", "negations", "pronouns")
    verb = lexicon.find(earlier.words, "noun_openers")
    if is_listed and is_noun and verb and verb.before and earlier.form.share("request", "correction") >= 0.5:
        return replace(later, text=f"{verb.before} {verb.phrase} {thing}", form=earlier.form)
    return later


def _is_separate(earlier: Matter, later: Matter, whole: Matter, utterance: Utterance) -> bool:
    """People describe one problem in several sentences more often than they bring two."""
    first, second = earlier.route.topic, later.route.topic
    if first == second:
        return False
    if later.is_added:
        return True
    if isinstance(first, Target) and isinstance(second, Target):
        if utterance.flows.leads_on(first, second) or not (
            (first.intent and second.intent) or first.agent != second.agent
        ):
            return False
    both, is_a_third = (
        (earlier, later),
        whole.route.decision != "desk" and whole.route.topic not in (first, second, None),
    )
    if min(each.route.confidence for each in both) < VERY_SURE or is_a_third:
        return False
    lexicon = utterance.lexicon
    if not lexicon.has(later.parts[0].opener, "joins"):
        return all(each.asks for each in both) and not lexicon.has(later.words, "pronouns")
    are_elsewhere = isinstance(first, Target) and isinstance(second, Target) and first.agent != second.agent
    return all(
        are_elsewhere
        if each.share("problem") >= 0.5
        else each.asks or not lexicon.starts(each.parts[0].words, "subjects")
        for each in both
    )


def _whole(parts: Sequence[Part], thoughts: Sequence[Matter], utterance: Utterance) -> Matter:
    """A story has more to go on than any sentence of it, but the sentence that asks counts for most."""
    expected, router, text = utterance.expected, utterance.tools.router, joined(parts)
    evidence = [(utterance.predict(text), 1.0)]
    pieces = {joined(group): group for group in [*(thought.parts for thought in thoughts), *([part] for part in parts)]}
    for piece, group in pieces.items():
        matter = Matter(utterance.route(group), tuple(group))
        if piece != text and matter.route.options:
            weight = (matter.share(*_ASKS) + matter.share("problem") + 0.15) * matter.route.familiarity
            evidence.append((utterance.predict(piece), weight * (3 if matter.route.topic else 1)))
    route = router.decide(_blend(evidence, utterance), text, expected.ruled_out)
    if expected.unresolved and route.decision not in ("route", "article") and not route.talk:
        earlier = " ".join(router.mend(each) for each in expected.unresolved)
        together = router.decide(
            _blend([(utterance.predict(f"{earlier} {text}"), 2.0), *evidence], utterance), text, expected.ruled_out
        )
        route = together if together.options and (route.options or together.topic) else route
    if expected.task and route.decision != "article" and any(part.is_question for part in parts):
        # "What happens to my notes?" is a question about the task in hand.
        asked = f"{text} {utterance.flows.describe(expected.task)}"
        in_context = router.decide(utterance.predict(asked), asked)
        route = (
            in_context
            if in_context.decision == "article" and in_context.topic in route.options and not route.topic
            else route
        )
    sure = [thought for thought in thoughts if thought.route.topic == route.topic]
    return Matter(route, tuple(parts), any(thought.is_added for thought in sure or thoughts))


def _blend(evidence: Sequence[tuple[Prediction, float]], utterance: Utterance) -> Prediction:
    offered = {option.leads_to for option in utterance.expected.options}
    shares: dict[str, float] = defaultdict(float)
    for prediction, weight in evidence:
        for label, share in prediction.ranked:
            shares[label] += weight * share * (_FAVOUR if label in offered else 1)
    best = max(shares, key=shares.__getitem__)
    backers = [prediction for prediction, weight in evidence if weight and prediction.ranked[0][0] == best]
    return Prediction.of(shares, max(each.familiarity for each in backers or [evidence[0][0]]))


def _unless_hypothetical(matter: Matter, utterance: Utterance) -> Matter:
    wonders = matter.route.is_request and utterance.lexicon.opens(matter.parts[0].words, "hypotheticals")
    return replace(matter, route=replace(matter.route, decision="clarify")) if wonders else matter
