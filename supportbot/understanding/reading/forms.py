"""What a clause does, whatever it is about: it agrees, doubts, thanks, asks, denies and so on.

No bot's own examples go into this, so what counts as a yes is the same for every bot.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from supportbot import language
from supportbot.config.flows import Flows
from supportbot.understanding.routing.classifier import Classifier, Prediction, Progress
from supportbot.understanding.routing.encoder import Encoder
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.router import MOST_GUESSES, OFF_TOPIC

# The encoder finds "it works" much like "it doesn't work", so wording counts for more here than it does for topics.
_FORMS_WORDING_SHARE = 0.4
_OUTCOMES_WORDING_SHARE = 0.8
_EVERY_NTH_ENGLISH_EXAMPLE = 3
LIKELY = 0.5
FILLER = "filler"
"""The kind of a clause that only introduces a value, as "it's" does."""


@dataclass(frozen=True)
class ClauseForm:
    shares: Mapping[str, float]
    """The probability of each kind, the likeliest first."""
    familiarity: float = 1.0
    is_exact: bool = False

    @classmethod
    def exactly(cls, kind: str) -> "ClauseForm":
        return cls({kind: 1.0}, is_exact=True)

    @classmethod
    def of(cls, prediction: Prediction) -> "ClauseForm":
        return cls(dict(prediction.ranked), prediction.familiarity)

    @property
    def kind(self) -> str:
        return next(iter(self.shares))

    @property
    def scores(self) -> tuple[tuple[str, float], ...]:
        return tuple(self.shares.items())[:MOST_GUESSES]

    def share(self, *kinds: str) -> float:
        return sum(self.shares.get(kind, 0.0) for kind in kinds)


class FormReader:
    def __init__(self, flows: Flows, encoder: Encoder | None, progress: Progress | None = None) -> None:
        def fitted(kinds: Iterable[str], wording: float) -> Classifier:
            examples = tuple((kind, _examples(kind, flows, encoder)) for kind in kinds if kind != OFF_TOPIC)
            return _fitted(examples, encoder, wording, _Unkeyed(progress))

        self._forms = fitted([*language.talk(), *language.forms()], _FORMS_WORDING_SHARE)
        self._outcomes = fitted(language.outcomes(), _OUTCOMES_WORDING_SHARE)
        self._fixed_outcomes = flows.locale.outcome_phrasebook
        self._waiting = fitted(language.waiting(), _FORMS_WORDING_SHARE)

    def form(self, text: str, embedded: Embedded) -> ClauseForm:
        return ClauseForm.of(self._forms.predict(text, embedded))

    def while_waiting(self, text: str, embedded: Embedded) -> ClauseForm:
        return ClauseForm.of(self._waiting.predict(text, embedded))

    def outcome(self, text: str, embedded: Embedded) -> ClauseForm:
        """Classifies the text as a reply to "Did that help?"."""
        kind = self._fixed_outcomes.kind_of(text)
        return ClauseForm.exactly(kind) if kind else ClauseForm.of(self._outcomes.predict(text, embedded))


def _examples(kind: str, flows: Flows, encoder: Encoder | None) -> tuple[str, ...]:
    """Through a multilingual encoder, a share of the many English examples helps another language's few."""
    is_helped = encoder and flows.locale.code != language.ENGLISH
    return (*flows.examples[kind], *(language.examples()[kind][::_EVERY_NTH_ENGLISH_EXAMPLE] if is_helped else ()))


@dataclass(frozen=True)
class _Unkeyed:
    """Keeps the progress callback out of the key of `_fitted`'s cache."""

    progress: Progress | None = field(compare=False)


@lru_cache(maxsize=24)  # The bots of one process share the classifiers, and a reload keeps them.
def _fitted(
    examples: tuple[tuple[str, tuple[str, ...]], ...], encoder: Encoder | None, wording: float, unkeyed: _Unkeyed
) -> Classifier:
    return Classifier.fit(dict(examples), encoder, unkeyed.progress, wording)
