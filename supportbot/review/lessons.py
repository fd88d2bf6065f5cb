"""The lessons that a group can teach the bot. Each returns the new text of every file that it would change."""

import math
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from supportbot.config.articles import FOLDER, Section
from supportbot.config.editing import as_block, file_of, text_of, with_value
from supportbot.config.flows import Flows, Target
from supportbot.config.loader import BOT
from supportbot.config.locale import KEEP_BUILT_IN
from supportbot.errors import SupportbotError
from supportbot.language.lexicon import plain
from supportbot.review.cases import ReviewCase
from supportbot.review.groups import Vectors, vector_of
from supportbot.review.scrubbing import Scrubber
from supportbot.understanding.routing.encoder import encoder_for
from supportbot.understanding.routing.router import OFF_TOPIC, Topic

MOST_EXAMPLES = 25
LONGEST_EXAMPLE = 300
MOST_SERVED = 500
COUNTERWEIGHTS_PER_EXAMPLE = 1
MIN_COUNTERWEIGHT_SIMILARITY = 0.3
DEFAULT_SPECIALIST = "support"
_NEW_SPECIALIST_YAML = "description: General questions.\n"
Edits = dict[Path, str]


class Lessons:
    def __init__(self, flows: Flows, served: Sequence[ReviewCase] = ()) -> None:
        """`served` are messages that the bot got right, as their customers showed by going on."""
        self._flows, self._scrubber = flows, Scrubber(flows)
        self._served = [case for case in served if flows.intent(Target.parse(case.meant or ""))][:MOST_SERVED]

    def teach(self, cases: Sequence[ReviewCase], topic: Topic, *, balanced: bool = True) -> Edits:
        """Adds the messages as examples of a topic, except those whose customer rejected that topic."""
        examples = self._examples([case for case in cases if case.rejected != str(topic)])
        edits = self._counterweights(cases, str(topic)) if balanced else {}
        if isinstance(topic, Section):
            return self._with_examples(edits, BOT, ("article_examples", topic.article, topic.heading), examples)
        return self._with_examples(edits, topic.agent, ("intents", topic.intent or "", "examples"), examples)

    def rule_out(self, cases: Sequence[ReviewCase], *, balanced: bool = True) -> Edits:
        examples = [*([] if OFF_TOPIC in self._flows.settings.examples else [KEEP_BUILT_IN]), *self._examples(cases)]
        edits = self._counterweights(cases, OFF_TOPIC) if balanced else {}
        return self._with_examples(edits, BOT, ("examples", OFF_TOPIC), examples)

    def _counterweights(self, cases: Sequence[ReviewCase], topic: str) -> Edits:
        """Adds the nearest messages that other intents got right, so that the new examples don't draw those away."""
        others = {case.meant for case in self._served} - {topic}
        edits: Edits = {}
        if not others:
            return edits
        taught = np.array([vector_of(case.text, encoder_for(self._flows)) for case in cases[:MOST_EXAMPLES]])
        nearness = (self._served_vectors @ taught.T).max(axis=1)
        near = [self._served[row] for row in np.argsort(-nearness) if nearness[row] >= MIN_COUNTERWEIGHT_SIMILARITY]
        near = [case for case in near if case.meant in others][: COUNTERWEIGHTS_PER_EXAMPLE * len(taught)]
        for name in dict.fromkeys(case.meant or "" for case in near):
            target, texts = Target.parse(name), self._scrubbed([case for case in near if case.meant == name])
            known = {
                plain(each) for each in self._flows.specialists[target.agent].intents[target.intent or ""].examples
            }
            if new := [text for text in texts if plain(text) not in known]:
                edits = self._with_examples(edits, target.agent, ("intents", target.intent or "", "examples"), new)
        return edits

    @cached_property
    def _served_vectors(self) -> Vectors:
        return np.array([vector_of(case.text, encoder_for(self._flows)) for case in self._served])

    def draft_intent(self, cases: Sequence[ReviewCase], likely: Topic | None) -> str:
        """Returns a new intent as YAML under its specialist's name, for the owner to edit."""
        examples, reply = self._examples(cases), self._reply(cases)
        specialist = (likely and likely.agent) or next(iter(self._flows.specialists), DEFAULT_SPECIALIST)
        step = {"say": re.sub(r"\{(?=[{%#])", "{ ", reply)} if reply else {"transfer": "human"}
        intent = {"description": examples[0][:80], "steps": [step], "examples": examples}
        return as_block({specialist: {self._slug(examples[0], "_"): intent}}, 0)  # type: ignore[dict-item]

    def add_intent(self, draft: str) -> Edits:
        try:
            [(specialist, intents)] = YAML(typ="base").load(draft).items()
            [(name, intent)] = intents.items()
        except (YAMLError, AttributeError, ValueError):
            raise SupportbotError("Keep the draft's shape: a specialist's name, and one intent under it.") from None
        if not re.fullmatch(r"\w[\w-]*", specialist) or self._flows.intent(Target(specialist, name)):
            raise SupportbotError(f"{specialist}.{name} exists already, or is no name. Choose another.")
        path = file_of(self._flows.folder, specialist)
        return {path: with_value(text_of(path) or _NEW_SPECIALIST_YAML, ("intents", name), intent)}

    def draft_article(self, cases: Sequence[ReviewCase]) -> str:
        examples = [example.replace("-->", "") for example in self._examples(cases)]
        listed = "".join(f"- {example}\n" for example in examples)
        return f"# {examples[0][:1].upper()}{examples[0][1:80]}\n\n{self._reply(cases)}\n\n<!-- examples\n{listed}-->\n"

    def add_article(self, draft: str) -> Edits:
        title, _, body = draft.strip().partition("\n")
        if not body.partition("<!--")[0].strip():
            raise SupportbotError("Write the answer under the title first.")
        path = self._flows.folder / FOLDER / f"{self._slug(title, '-')}.md"
        if path.exists():
            raise SupportbotError(f"{path} exists already. Change the title.")
        if self._flows.specialists:
            return {path: draft}
        return {path: draft, file_of(self._flows.folder, DEFAULT_SPECIALIST): _NEW_SPECIALIST_YAML}

    def _with_examples(self, edits: Edits, name: str, place: Sequence[str], examples: list[str]) -> Edits:
        path = file_of(self._flows.folder, name)
        return edits | {path: with_value(edits.get(path) or text_of(path), place, [*examples])}

    def _examples(self, cases: Sequence[ReviewCase]) -> list[str]:
        if not (examples := self._scrubbed(cases)):
            raise SupportbotError("No message is left to learn from.")
        return examples

    def _scrubbed(self, cases: Sequence[ReviewCase]) -> list[str]:
        """Returns distinct examples with no personal values. A large group is sampled evenly."""
        distinct = [*{plain(case.text): case for case in cases}.values()]
        chosen = distinct[:: math.ceil(len(distinct) / MOST_EXAMPLES) or 1]
        scrubbed = (self._scrubber.example(case.text, case.personal)[:LONGEST_EXAMPLE] for case in chosen)
        return [*{plain(text): text for text in scrubbed if plain(text)}.values()]

    def _reply(self, cases: Sequence[ReviewCase]) -> str:
        case = next((each for each in cases if each.staff_reply), None)
        return self._scrubber.reply(case.staff_reply or "", case.personal) if case else ""

    def _slug(self, text: str, joiner: str) -> str:
        meaningful = self._flows.lexicon.without(plain(text), "courtesies", "fillers", "common", "question_openers")
        return joiner.join([word for word in meaningful.split() if word.isalpha()][:3]) or "question"
