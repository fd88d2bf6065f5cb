"""Finds the matters that a message raises: requests, questions for the articles, and requests that it rules out."""

from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from supportbot.config.articles import Section
from supportbot.config.flows import Target
from supportbot.language.lexicon import plain
from supportbot.understanding.knowledge import RELEVANT
from supportbot.understanding.reading.clauses import Clause, joined
from supportbot.understanding.reading.forms import LIKELY
from supportbot.understanding.reading.utterance import Utterance
from supportbot.understanding.routing.classifier import Prediction
from supportbot.understanding.routing.router import MOST_GUESSES, Route

_ASKING_FORMS = ("request", "question", "doubt")
_WORDS_IN_A_NOUN = 3
_FAMILIARITY_SLACK = 0.05
# These weigh the predictions that `_blend` combines. The prediction for the whole message has a weight of 1.
_ANY_SENTENCE, _SURE_SENTENCE, _WITH_EARLIER_MESSAGES = 0.15, 3.0, 2.0
_JUST_OFFERED_BOOST = 4.0
_WORDS_IN_A_FOLLOW_UP, _NEAR_IN_AN_ARTICLE, _FOLLOW_UP_BONUS = 14, 0.27, 0.25


@dataclass(frozen=True)
class Matter:
    """One thing that a message raises: the clauses that say it, and where the router would send them."""

    route: Route
    clauses: tuple[Clause, ...]
    is_added: bool = False
    """The customer says outright that it is a further matter."""
    is_denied: bool = False

    @property
    def span(self) -> tuple[int, int]:
        return self.clauses[0].start, self.clauses[-1].end

    @property
    def words(self) -> str:
        return plain(f"{self.clauses[0].opener} {joined(self.clauses)}")

    def holds(self, clause: Clause) -> bool:
        return self.span[0] <= clause.start < self.span[1]

    def asks_with(self, verbs: Set[str]) -> bool:
        """A clause that opens with such a verb is an order, whatever else it resembles."""
        openings = [clause.words.split()[0] for clause in self.clauses]
        return not verbs.isdisjoint(self.words.split() if self.asks else openings)

    def reads_as(self, *kinds: str) -> bool:
        return self.share(*kinds) >= LIKELY

    def share(self, *kinds: str) -> float:
        return max(clause.form.share(*kinds) for clause in self.clauses)

    @property
    def is_question(self) -> bool:
        return any(clause.is_question or (clause.kind == "question" and " " in clause.words) for clause in self.clauses)

    @property
    def asks(self) -> bool:
        """Whether the matter is worded as a request or a question, and does not merely mention something."""
        kinds = _ASKING_FORMS if len(self.words.split()) > _WORDS_IN_A_NOUN else ("request",)
        return self.reads_as(*kinds) or any(clause.is_question for clause in self.clauses)


def matters_in(utterance: Utterance) -> list[Matter]:
    """The matters that are clear, in the order given. Failing that, the one best reading of the whole message."""
    denials = [denial for clause in utterance.content if (denial := _denial(clause, utterance))]
    clauses = [clause for clause in utterance.content if not any(clause in denial.clauses for denial in denials)]
    if not clauses:
        return denials
    segments = _segments(clauses, utterance)
    whole = _whole_message(clauses, segments, utterance)
    separate: list[Matter] = []
    for segment in segments if segments[1:] else ():
        if segment.route.topic and all(_is_separate(earlier, segment, whole, utterance) for earlier in separate):
            separate.append(segment)
        elif segment.route.topic and segment.asks and not separate[-1].asks:
            separate[-1] = segment  # What came before only set the scene.
    found = separate if separate[1:] else [whole]
    if whole.route.topic and separate and not separate[0].is_added:  # An added request is kept even if unclear.
        found += [each for each in segments[1:] if each.is_added and each.asks and not each.route.topic]
    return [*denials, *(_downgraded_if_risky(matter, utterance) for matter in found)]


def _denial(clause: Clause, utterance: Utterance) -> Matter | None:
    """The encoder barely notices a negation, so the clause is compared with what it would say without."""
    lexicon = utterance.lexicon
    negation = lexicon.find(clause.words, "negations") or lexicon.find(clause.words, "dropping")
    if not negation or not negation.after or clause.is_question or clause.words in utterance.router.examples:
        return None
    is_noun = lexicon.starts(negation.after, "noun_openers") and len(negation.after.split()) <= 1 + _WORDS_IN_A_NOUN
    is_contrast = is_noun and not negation.before  # "my email, not my phone"
    share = clause.form.share  # A denial often sounds like the request that it denies, or like the reason for another.
    if not is_contrast and share("denial", "no", "cancel", "wrong_route") < LIKELY * (1 - share("request", "remark")):
        return None
    negated, affirmed = utterance.route([clause]), utterance.route([replace(clause, text=negation.after)])
    # "I don't want to renew" stays a request, because "want to renew" is less like it, or means something else.
    means_the_same = affirmed.best == negated.best and affirmed.familiarity >= negated.familiarity - _FAMILIARITY_SLACK
    return (
        Matter(affirmed, (clause,), is_denied=True) if is_contrast or (negated.is_request and means_the_same) else None
    )


def _segments(clauses: Sequence[Clause], utterance: Utterance) -> list[Matter]:
    """Each sentence, cut again where an "and" or an "also" may begin another request."""
    lexicon, groups = utterance.lexicon, list[list[Clause]]()
    for earlier, clause in zip([None, *clauses], clauses, strict=False):
        filled = _with_verb_of(earlier, clause, utterance) if earlier else clause
        is_joined = lexicon.has(clause.opener, "joins") or filled is not clause
        if not groups or (clause.starts_sentence and not lexicon.has(clause.opener, "links")) or is_joined:
            groups.append([])
        groups[-1].append(filled)
    routes = (_by_its_verb(utterance.route(group), group, utterance) for group in groups)
    return [Matter(route, tuple(it), _is_added(it, utterance)) for route, it in zip(routes, groups, strict=True)]


def _is_added(clauses: Sequence[Clause], utterance: Utterance) -> bool:
    lexicon, words = utterance.lexicon, plain(f"{clauses[0].opener} {joined(clauses)}")
    is_one_more = lexicon.has(clauses[0].opener, "joins") and lexicon.starts(clauses[0].words, "another")
    return (
        clauses[0].is_listed
        or is_one_more
        or lexicon.has(words, "additions")
        or lexicon.has(words.split()[-1], "closing_additions")
    )


def _with_verb_of(earlier: Clause, later: Clause, utterance: Utterance) -> Clause:
    """After "change my name", the clause "and my email to ..." is short for "change my email to ..."."""
    lexicon = utterance.lexicon
    thing = lexicon.without(
        later.words.removesuffix(" to"), "noun_openers", "courtesies", "additions", "closing_additions"
    )
    is_listed = later.opener == "and" or (later.words.endswith(" to") and not later.starts_sentence)
    is_noun = 0 < len(thing.split()) < _WORDS_IN_A_NOUN and not lexicon.has(thing, "common", "negations", "pronouns")
    verb = lexicon.find(earlier.words, "noun_openers")
    if is_listed and is_noun and verb and verb.before and earlier.form.share("request", "correction") >= LIKELY:
        return replace(later, text=f"{verb.before} {verb.phrase} {thing}", form=earlier.form)
    return later


def _is_separate(earlier: Matter, later: Matter, whole: Matter, utterance: Utterance) -> bool:
    """People describe one problem in several sentences more often than they bring two."""
    first, second = earlier.route.topic, later.route.topic
    if first == second or later.is_added:
        return first != second
    if isinstance(first, Section) and isinstance(second, Section) and later.clauses[0].opener == "and":
        return True
    are_elsewhere = False
    if isinstance(first, Target) and isinstance(second, Target):
        are_elsewhere = first.agent != second.agent
        if utterance.flows.can_transfer_between(first, second) or not (
            are_elsewhere or (first.intent and second.intent)
        ):
            return False
        verbs = utterance.flows.verbs_of(first, unlike=second), utterance.flows.verbs_of(second, unlike=first)
        if all(it.asks_with(each) for each, it in zip(verbs, (earlier, later), strict=True)):
            return utterance.lexicon.has(later.clauses[0].opener, "joins") or not utterance.lexicon.has(
                later.words, "pronouns"
            )
    lexicon, both = utterance.lexicon, (earlier, later)
    is_a_third_thing = whole.route.decision != "desk" and whole.route.topic not in (first, second, None)
    if is_a_third_thing or not all(each.route.is_very_sure for each in both):
        return False
    if not lexicon.has(later.clauses[0].opener, "joins"):
        return all(each.asks for each in both) and not lexicon.has(later.words, "pronouns")

    def stands_alone(matter: Matter) -> bool:
        only_tells = not matter.asks and lexicon.starts(matter.clauses[0].words, "subjects")
        return are_elsewhere if matter.reads_as("problem") else not only_tells

    return all(map(stands_alone, both))


def _whole_message(clauses: Sequence[Clause], segments: Sequence[Matter], utterance: Utterance) -> Matter:
    """Blends the predictions for the whole message and for its parts. The sentence that asks counts for most."""
    expected, text = utterance.expected, joined(clauses)
    evidence = [(utterance.predict(text), 1.0)]
    groups = [*(segment.clauses for segment in segments), *((clause,) for clause in clauses)]
    for piece, group in {joined(group): group for group in groups}.items():
        matter = Matter(utterance.route(group), group)
        if piece != text and matter.route.options:
            weight = (matter.share(*_ASKING_FORMS) + matter.share("problem") + _ANY_SENTENCE) * matter.route.familiarity
            evidence.append((utterance.predict(piece), weight * (_SURE_SENTENCE if matter.route.topic else 1)))
    route = utterance.router.decide(_blend(evidence, utterance), text, expected.ruled_out)
    if expected.unresolved and not (route.is_sure or route.talk):
        with_earlier = " ".join([*map(utterance.router.mend, expected.unresolved), text])
        evidence.insert(0, (utterance.predict(with_earlier), _WITH_EARLIER_MESSAGES))
        together = utterance.router.decide(_blend(evidence, utterance), text, expected.ruled_out)
        route = together if together.options and (route.options or together.topic) else route
    if (task := expected.task or expected.ended) and not route.topic and any(each.is_question for each in clauses):
        route = _about_the_task(text, task, utterance, route)
    if expected.article and not route.talk:
        route = _as_a_follow_up(text, clauses, expected.article, utterance, route)
    asked_for = {each.route.topic for each in segments if each.asks and each.route.decision == "route"}
    if route.decision == "route" and asked_for and route.best not in asked_for and len(clauses) > 1:
        route = route.less_sure()  # The story points one way, and the sentence that asks another.
    route = _by_its_verb(route, clauses, utterance)
    sure = [segment for segment in segments if segment.route.topic == route.topic]
    return Matter(route, tuple(clauses), any(segment.is_added for segment in sure or segments))


def _by_its_verb(route: Route, clauses: Sequence[Clause], utterance: Utterance) -> Route:
    """A guess becomes a route if the customer asks with a verb that only its intent has, and with no rival's verb."""
    flows, guesses = utterance.flows, [each for each in route.options if isinstance(each, Target)]
    if route.decision not in ("desk", "clarify") or not 1 < len(guesses) == len(route.options):
        return route
    asking = {
        word
        for clause in clauses
        if not utterance.lexicon.has(clause.words, "negations")
        for word in clause.words.split()[: None if clause.form.share("request") >= LIKELY else 1]
    }
    has_a_verb = {it: [asking & flows.verbs_of(it, unlike=other) for other in guesses if other != it] for it in guesses}
    named = [guess for guess, verbs in has_a_verb.items() if any(verbs)]
    if named != [route.best] or not all(has_a_verb[route.best]):
        return route
    return replace(route, decision="route") if any(action.confirm for action in flows.actions_of(route.best)) else route


def _about_the_task(question: str, task: Target, utterance: Utterance, alone: Route) -> Route:
    """Reads a question such as "what happens to my notes?" with the task in hand, to settle on a guessed article."""
    text = f"{question} {utterance.flows.describe(task)}"
    prediction = utterance.predict(text)
    others = {label: share for label, share in prediction.ranked if label != str(task)}
    route = utterance.router.decide(Prediction.of(others, prediction.familiarity), text)
    return route if route.decision == "article" and route.topic in alone.options else alone


def _as_a_follow_up(text: str, clauses: Sequence[Clause], article: str, utterance: Utterance, alone: Route) -> Route:
    """After an article, "how long does it take?" is about that article, if any part of it comes near."""
    lexicon, words, search = utterance.lexicon, plain(text), utterance.router.knowledge.search
    continues = lexicon.has(clauses[0].opener, "joins") or lexicon.opens(words, "following_on")
    if not (continues or any(each.is_question for each in clauses)):
        return alone
    refers_back = continues or lexicon.has(words, "pronouns")
    is_clear = alone.is_request and (alone.is_very_sure or not refers_back)
    if is_clear or (alone.topic and not refers_back) or len(words.split()) > _WORDS_IN_A_FOLLOW_UP:
        return alone
    own = search(text, utterance.embedded, _NEAR_IN_AN_ARTICLE, lambda passage: passage.article == article)
    rival = search(text, utterance.embedded, -1)[0].score if own else 0
    if not own or own[0].score + (_FOLLOW_UP_BONUS if refers_back else _FOLLOW_UP_BONUS / 3) < rival:
        return alone
    section = own[0].passage.section
    is_sure = refers_back or own[0].score >= RELEVANT
    options = (section, *(each for each in alone.options if each != section))[:MOST_GUESSES]
    return replace(alone, decision="article" if is_sure else "clarify", options=options)


def _blend(evidence: Sequence[tuple[Prediction, float]], utterance: Utterance) -> Prediction:
    offered = {option.leads_to for option in utterance.expected.options if not utterance.turns_down_the_guesses}
    shares: dict[str, float] = defaultdict(float)
    for prediction, weight in evidence:
        for label, share in prediction.ranked:
            shares[label] += weight * share * (_JUST_OFFERED_BOOST if label in offered else 1)
    best = max(shares, key=shares.__getitem__)
    backers = [prediction for prediction, weight in evidence if weight and prediction.ranked[0][0] == best]
    whole = evidence[0][0]
    blended = Prediction.of(shares, max(each.familiarity for each in backers or [whole]))
    return replace(blended, nearness=whole.nearness, off_topic_likeness=whole.off_topic_likeness)


def _downgraded_if_risky(matter: Matter, utterance: Utterance) -> Matter:
    """A request is only offered if it is a "what if", or if a misread would be acted on before it could be seen."""
    route = matter.route
    if route.is_request and utterance.lexicon.opens(matter.clauses[0].words, "hypotheticals"):
        return replace(matter, route=replace(route, decision="clarify"))
    is_risky = route.decision == "route" and not route.is_very_sure and utterance.flows.writes_unasked(route.best)
    return replace(matter, route=route.less_sure()) if is_risky else matter
