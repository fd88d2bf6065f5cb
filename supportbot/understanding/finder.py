"""Finds the values of a bot's own fields. The reader, the masking of secrets and Claude's checks all use it."""

from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property

from pydantic import JsonValue

from supportbot.config.flows import Flows
from supportbot.config.specialist import CODE
from supportbot.language.lexicon import plain
from supportbot.understanding.facts import Extraction, Extractor


class ValueFinder:
    def __init__(self, flows: Flows) -> None:
        self.flows = flows
        # Six digits are a verification code only while one is out; otherwise "error code 404404" would be one.
        self._ordinary = self._extractor(without=CODE if flows.settings.identity else None)
        self.labels = {name: _labels(name, flows) for name in flows.fields}
        """What a customer may call each field."""

    @cached_property
    def _with_code(self) -> Extractor:
        return self._extractor(without=None)

    def _extractor(self, without: str | None) -> Extractor:
        flows = self.flows
        fields = {name: field for name, field in flows.fields.items() if name != without and field.source != "steps"}
        return Extractor(fields, flows.conventions)

    def extract(
        self,
        text: str,
        *,
        today: date,
        asked: str | None = None,
        wanted: Sequence[str] = (),
        known: Mapping[str, JsonValue] = {},
        awaits_code: bool = False,
    ) -> Extraction:
        extractor = self._with_code if awaits_code or asked == CODE else self._ordinary
        wanted = [name for name in wanted if name != CODE or awaits_code]
        return extractor.extract(text, today=today, asked=asked, wanted=wanted, known=known)


def _labels(name: str, flows: Flows) -> set[str]:
    """A field's full labels and their single words, less those such as "number" that would fit any id."""
    full = {plain(flows.label(name)), plain(name), plain(name).replace(" id", " number")}
    return full | {
        word for label in full for word in flows.lexicon.without(label, "fillers", "labelling", "hedges").split()
    }
