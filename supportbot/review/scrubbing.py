"""Takes personal values out of what is to become an example or an article."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

from supportbot.config.fields import Field
from supportbot.config.flows import Flows
from supportbot.fields.scanned import MASK
from supportbot.language.lexicon import any_of
from supportbot.understanding.facts import Extractor
from supportbot.understanding.reading.mail import MailTrimmer
from supportbot.understanding.redaction import redact

_IDENTIFIER = re.compile(r"\S*@\S+|(?<!\S)(?=\S*\d)(?:#\S+|(?=(?:[^\s\d]*\d){5})[^\s$€£]*\w|[^\W\d]+[-_]?\d{3}\w*)")
_LINK = re.compile(r"https?://\S+")
_PRIVATE_LINK = re.compile(r"https?://\S*(?:\?|\w{24})\S*")
_GREETED = re.compile(r"^((?i:hi|hello|hey|dear|thanks|thank you)),? (?:[A-Z]\w+\.? ?){1,3}(?=[,!\n])")


class Scrubber:
    def __init__(self, flows: Flows) -> None:
        usual = {kind: Field.model_validate({"type": kind}) for kind in ("name", "email", "phone", "address")}
        own = {name: field for name, field in flows.fields.items() if field.pattern}
        self._vocabularies, self._mail = flows.vocabularies, MailTrimmer(flows.words)
        self._extractor = Extractor(usual | own, flows.conventions)

    def example(self, text: str, known: Sequence[str] = ()) -> str:
        return " ".join(self._without_values(_LINK.sub("", self._mail.own_words(text)), known, "").split())

    def reply(self, text: str, known: Sequence[str] = ()) -> str:
        """Puts an ellipsis in place of each personal value, so that the owner notices the gap."""
        return self._without_values(_PRIVATE_LINK.sub("…", self._mail.own_words(text)), known, "…")

    def _without_values(self, text: str, known: Sequence[str], gap: str) -> str:
        text = MASK.sub(gap, redact(_GREETED.sub(r"\1", text), self._vocabularies))
        facts = self._extractor.extract(text, today=datetime.now(UTC).date(), wanted=["address"])
        for start, end in sorted({(each.start, each.end) for each in (*facts.found, *facts.denied)}, reverse=True):
            text = text[:start] + gap + text[end:]
        names = [word for value in known if value.replace(" ", "").isalpha() for word in value.split() if len(word) > 2]
        text = any_of([*known, *names]).sub(gap, text)
        return re.sub(r" +([,.?!])", r"\1", _IDENTIFIER.sub(gap, text)).strip(" ,")
