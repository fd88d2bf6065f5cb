"""What a group can teach, each as the new texts of the files that it would change."""

import re
from collections.abc import Sequence
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from supportbot.config.articles import FOLDER, Section
from supportbot.config.editing import as_block, file_of, text_of, with_value
from supportbot.config.flows import Flows, Target
from supportbot.config.loader import BOT
from supportbot.errors import SupportbotError
from supportbot.language.lexicon import plain
from supportbot.review.cases import Case
from supportbot.review.scrubbing import Scrubber
from supportbot.understanding.routing.router import OFF_TOPIC, Topic

MOST_EXAMPLES = 25
LONGEST_EXAMPLE = 300
FIRST_DESK = "support"
Edits = dict[Path, str]


class Lessons:
    def __init__(self, flows: Flows) -> None:
        self._flows, self._scrubber = flows, Scrubber(flows)

    def teach(self, cases: Sequence[Case], topic: Topic) -> Edits:
        """Customers who said that it was not this topic are left out."""
        examples = self._examples([case for case in cases if case.rejected != str(topic)])
        if isinstance(topic, Section):
            return self._added(BOT, ("article_examples", topic.article, topic.heading), examples)
        return self._added(topic.agent, ("intents", topic.intent or "", "examples"), examples)

    def rule_out(self, cases: Sequence[Case]) -> Edits:
        built_in = [] if OFF_TOPIC in self._flows.settings.examples else ["..."]
        return self._added(BOT, ("examples", OFF_TOPIC), [*built_in, *self._examples(cases)])

    def draft_intent(self, cases: Sequence[Case], likely: Topic | None) -> str:
        """As YAML under its desk's name, for the owner to edit."""
        examples, reply = self._examples(cases), self._reply(cases)
        desk = (likely and likely.agent) or next(iter(self._flows.specialists), FIRST_DESK)
        step = {"say": re.sub(r"\{(?=[{%#])", "{ ", reply)} if reply else {"transfer": "human"}
        intent = {"description": examples[0][:80], "steps": [step], "examples": examples}
        return as_block({desk: {self._name(examples[0], "_"): intent}}, 0)  # type: ignore[dict-item]

    def add_intent(self, draft: str) -> Edits:
        try:
            [(desk, intents)] = YAML(typ="base").load(draft).items()
            [(name, intent)] = intents.items()
        except (YAMLError, AttributeError, ValueError):
            raise SupportbotError("Keep the draft's shape: a specialist's name, and one intent under it.") from None
        if not re.fullmatch(r"\w[\w-]*", desk) or self._flows.intent(Target(desk, name)):
            raise SupportbotError(f"{desk}.{name} exists already, or is no name. Choose another.")
        path = file_of(self._flows.folder, desk)
        return {path: with_value(text_of(path) or "description: General questions.\n", ("intents", name), intent)}

    def draft_article(self, cases: Sequence[Case]) -> str:
        examples = [example.replace("-->", "") for example in self._examples(cases)]
        listed = "".join(f"- {example}\n" for example in examples)
        return f"# {examples[0][:1].upper()}{examples[0][1:80]}\n\n{self._reply(cases)}\n\n<!-- examples\n{listed}-->\n"

    def add_article(self, draft: str) -> Edits:
        title, _, body = draft.strip().partition("\n")
        if not body.partition("<!--")[0].strip():
            raise SupportbotError("Write the answer under the title first.")
        path = self._flows.folder / FOLDER / f"{self._name(title, '-')}.md"
        if path.exists():
            raise SupportbotError(f"{path} exists already. Change the title.")
        desk = (
            {}
            if self._flows.specialists
            else {file_of(self._flows.folder, FIRST_DESK): "description: General questions.\n"}
        )
        return {path: draft, **desk}

    def _added(self, name: str, place: Sequence[str], examples: list[str]) -> Edits:
        path = file_of(self._flows.folder, name)
        return {path: with_value(text_of(path), place, [*examples])}

    def _examples(self, cases: Sequence[Case]) -> list[str]:
        """From all over the group, if it is large."""
        distinct = [*{plain(case.text): case for case in cases}.values()]
        chosen = distinct[:: -(-len(distinct) // MOST_EXAMPLES) or 1]
        scrubbed = (self._scrubber.example(case.text, case.personal)[:LONGEST_EXAMPLE] for case in chosen)
        if not (examples := [*{plain(text): text for text in scrubbed if plain(text)}.values()]):
            raise SupportbotError("No message is left to learn from.")
        return examples

    def _reply(self, cases: Sequence[Case]) -> str:
        case = next((each for each in cases if each.staff_reply), None)
        return self._scrubber.reply(case.staff_reply or "", case.personal) if case else ""

    def _name(self, text: str, joiner: str) -> str:
        telling = self._flows.lexicon.without(plain(text), "courtesies", "fillers", "common", "question_openers")
        return joiner.join([word for word in telling.split() if word.isalpha()][:3]) or "question"
