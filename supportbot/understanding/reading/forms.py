"""What a clause does, whatever it is about: it agrees, doubts, thanks, asks, denies and so on.

No bot's own examples go into this, so what counts as a yes is the same for every bot.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from supportbot import language
from supportbot.config.flows import Flows
from supportbot.understanding.routing.classifier import Classifier, Prediction
from supportbot.understanding.routing.encoder import Encoder
from supportbot.understanding.routing.meaning import Embedded
from supportbot.understanding.routing.router import GUESSES, OFF_TOPIC

# The encoder finds "it works" much like "it doesn't work", so wording counts for more here than it does for topics.
_FORMS_WORDING = 0.4
_OUTCOMES_WORDING = 0.8
LIKELY = 0.5
FILLER = "filler"
"""The kind of a clause that only hands over a value, as "it's" does."""


@dataclass(frozen=True)
class Form:
    shares: Mapping[str, float]
    """The probability of each kind, the likeliest first."""
    familiarity: float = 1.0
    is_exact: bool = False

    @classmethod
    def exactly(cls, kind: str) -> "Form":
        return cls({kind: 1.0}, is_exact=True)

    @classmethod
    def of(cls, prediction: Prediction) -> "Form":
        return cls(dict(prediction.ranked), prediction.familiarity)

    @property
    def kind(self) -> str:
        return next(iter(self.shares))

    @property
    def scores(self) -> tuple[tuple[str, float], ...]:
        return tuple(self.shares.items())[:GUESSES]

    def share(self, *kinds: str) -> float:
        return sum(self.shares.get(kind, 0.0) for kind in kinds)


class FormReader:
    def __init__(self, flows: Flows, encoder: Encoder | None) -> None:
        def examples(*kinds: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
            return tuple((kind, tuple(flows.examples[kind])) for kind in kinds if kind != OFF_TOPIC)

        self._forms = _fitted(examples(*language.talk(), *language.forms()), encoder, _FORMS_WORDING)
        self._outcomes = _fitted(examples(*language.outcomes()), encoder, _OUTCOMES_WORDING)
        self._fixed_outcomes = flows.outcome_phrasebook
        self._waiting = _fitted(examples(*language.waiting()), encoder, _FORMS_WORDING)

    def form(self, text: str, embedded: Embedded) -> Form:
        return Form.of(self._forms.predict(text, embedded))

    def while_waiting(self, text: str, embedded: Embedded) -> Form:
        return Form.of(self._waiting.predict(text, embedded))

    def outcome(self, text: str, embedded: Embedded) -> Form:
        """As a reply to "Did that help?"."""
        kind = self._fixed_outcomes.kind_of(text)
        return Form.exactly(kind) if kind else Form.of(self._outcomes.predict(text, embedded))


@lru_cache(maxsize=8)  # so that the bots of one process share them, and a reload keeps them
def _fitted(examples: tuple[tuple[str, tuple[str, ...]], ...], encoder: Encoder | None, wording: float) -> Classifier:
    return Classifier.fit(dict(examples), encoder, wording_share=wording)
