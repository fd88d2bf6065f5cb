"""Groups cases by their meaning, and says what each group is likely to be about."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from supportbot.config.flows import Flows
from supportbot.language.lexicon import plain
from supportbot.review.cases import ReviewCase
from supportbot.review.scrubbing import Scrubber
from supportbot.understanding.reading.expectation import Expectation
from supportbot.understanding.reading.reader import MAX_MESSAGE_CHARACTERS, Reader
from supportbot.understanding.routing.encoder import Encoder, encoder_for
from supportbot.understanding.routing.router import OFF_TOPIC, Route, Topic

MIN_SIMILARITY = 0.35
MIN_TEXT_SIMILARITY = 0.4  # This applies with no encoder, when messages are compared by their letters.
MIN_PICKED_SIMILARITY = 0.1
MOST_REREAD = 1_000  # That takes about ten seconds.
_BLOCK, _BUCKETS, _CHARACTERS_READ = 512, 1_024, 400
Vectors = NDArray[np.float32]


@dataclass
class Group:
    cases: list[ReviewCase]
    """The most typical case comes first."""
    likely: Topic | None = None

    @property
    def reasons(self) -> dict[str, int]:
        return dict(Counter(case.why for case in self.cases).most_common())

    @property
    def staff_replies(self) -> list[str]:
        return [*dict.fromkeys(case.staff_reply for case in self.cases if case.staff_reply)]


def topics_of(flows: Flows) -> list[Topic]:
    return [*flows.every_intent(), *dict.fromkeys(passage.section for passage in flows.passages)]


def grouped(
    cases: Sequence[ReviewCase], flows: Flows, reader: Reader | None, progress: Callable[[int, int], None]
) -> list[Group]:
    """Returns the groups, the largest first. What the bot has since been taught, or now gets right, is left out."""
    texts, encoder = [*dict.fromkeys(case.text for case in cases)], encoder_for(flows)
    vectors: dict[str, Vectors] = {}
    routes: dict[str, Route] = {}
    with ThreadPoolExecutor(2) as threads:
        for text, vector in zip(texts, threads.map(lambda text: vector_of(text, encoder), texts), strict=True):
            vectors[text] = vector
            if reader:
                prediction = reader.router.predict(text, {text: vector} if encoder else {})
                routes[text] = reader.router.decide(prediction, text)
            progress(len(vectors), len(texts))
    is_taught, topics = _taught_check(flows), {str(topic): topic for topic in topics_of(flows)}
    untaught = [case for case in cases if not is_taught(case, routes.get(case.text))]
    left = _still_missed(untaught, routes, reader, progress) if reader else untaught
    # A pick says what a message meant, so it needs less likeness to its group, and stays out of the others.
    by_pick: dict[str | None, list[ReviewCase]] = defaultdict(list)
    for case in left:
        by_pick[case.meant if case.why == "picked" else None].append(case)
    groups = []
    for pick, alike in by_pick.items():
        least = MIN_PICKED_SIMILARITY if pick else MIN_SIMILARITY if encoder else MIN_TEXT_SIMILARITY
        clusters = _clusters(np.array([vectors[case.text] for case in alike]), least)
        groups += [Group([alike[row] for row in rows]) for rows in clusters]
    # Between groups of one size, the one that the bot got wrong matters more than one that it was only unsure of.
    groups.sort(key=lambda group: (-len(group.cases), -sum(case.rejected is not None for case in group.cases)))
    for group in groups:
        group.likely = topics.get(_likeliest(group.cases, routes))
    return groups


def vector_of(text: str, encoder: Encoder | None) -> Vectors:
    if encoder:
        return encoder.embed(text[:_CHARACTERS_READ])
    words = f" {plain(text[:_CHARACTERS_READ])} "
    pieces = [zlib.crc32(words[at : at + 4].encode()) % _BUCKETS for at in range(max(len(words) - 3, 1))]
    counts = np.bincount(pieces, minlength=_BUCKETS).astype(np.float32)
    return counts / float(np.linalg.norm(counts))


def _still_missed(
    cases: Sequence[ReviewCase], routes: dict[str, Route], reader: Reader, progress: Callable[[int, int], None]
) -> list[ReviewCase]:
    """A turn weighs each clause too, so it can be unsure where the router alone is sure.

    That reading is several times slower, so it is only given to the messages that would otherwise be left out. Of too
    many, it takes the most frequent, and then those that the router is least sure of.
    """
    opening = Expectation(today=reader.flows.settings.today(datetime.now(UTC)))
    times = Counter(case.text for case in cases if _is_now_right(case, routes[case.text]))
    texts = sorted(times, key=lambda text: (-times[text], routes[text].confidence))[:MOST_REREAD]
    in_a_turn: dict[str, Route] = {}
    with ThreadPoolExecutor(2) as threads:
        read = threads.map(lambda text: reader.route(text[:MAX_MESSAGE_CHARACTERS], opening), texts)
        for text, route in zip(texts, read, strict=True):
            in_a_turn[text] = route
            progress(len(in_a_turn), len(texts))
    return [case for case in cases if not _is_now_right(case, in_a_turn.get(case.text, routes[case.text]))]


def _is_now_right(case: ReviewCase, route: Route) -> bool:
    if case.why == "to a person":
        return False
    return route.is_sure and str(route.topic) != case.rejected and case.meant in (None, str(route.topic))


def _taught_check(flows: Flows) -> Callable[[ReviewCase, Route | None], bool]:
    """Scrubbing is slow, so a message is scrubbed for the comparison only if it is very like an example."""
    intents = [
        it
        for specialist in flows.specialists.values()
        for intent in specialist.intents.values()
        for it in intent.examples
    ]
    sections = [example for passage in flows.passages for example in passage.examples]
    ruled_out = [*flows.examples[OFF_TOPIC], *flows.settings.reviewed.get(OFF_TOPIC, ())]
    known, scrubber = {plain(it) for it in (*intents, *sections, *ruled_out)}, Scrubber(flows)

    def is_taught(case: ReviewCase, route: Route | None) -> bool:
        is_near = route is not None and route.familiarity > 0.7 and str(route.topic) != case.rejected
        is_an_example = plain(case.text) in known or (
            is_near and plain(scrubber.example(case.text, case.personal)) in known
        )
        return is_an_example and not (route and case.rejected and str(route.topic) == case.rejected)

    return is_taught


def _clusters(vectors: Vectors, alike: float) -> list[list[int]]:
    """Each cluster forms around the unassigned message with the most neighbours, and takes those near its centre."""
    blocks = range(0, len(vectors), _BLOCK)
    crowding = [
        count for at in blocks for count in np.maximum(vectors[at : at + _BLOCK] @ vectors.T - alike, 0).sum(axis=1)
    ]
    free, clusters = np.ones(len(vectors), dtype=bool), []
    for seed in np.argsort(crowding)[::-1]:
        if free[seed]:
            near = free & (vectors @ vectors[seed] >= alike)
            middle = vectors[near].sum(axis=0)
            closeness = vectors @ (middle / np.linalg.norm(middle))
            rows = np.union1d(np.flatnonzero(near & (closeness >= alike)), [seed])
            clusters.append(rows[np.argsort(-closeness[rows], kind="stable")].tolist())
            free[rows] = False
    return clusters


def _likeliest(cases: Sequence[ReviewCase], routes: dict[str, Route]) -> str:
    """Votes on a group's topic. What customers chose or rejected counts for more than the bot's own guesses."""
    votes: Counter[str] = Counter()
    for case in cases:
        guesses = [str(each) for each in routes[case.text].options] if case.text in routes else []
        if case.meant:
            votes[case.meant] += 3
        votes.update(guesses[:1])
        if case.rejected:
            votes[case.rejected] -= 4
    return next((name for name, count in votes.most_common(1) if count >= len(cases) / 3), "")
