"""Writes a language's catalogue, brings it up to date with the flows, and lets Claude draft what it lacks."""

import io
import json
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.pofile import write_po

from supportbot import language
from supportbot.agents.claude.prompt import translation_request
from supportbot.config.catalogue import FILE, read_catalogue, texts_of
from supportbot.config.editing import save
from supportbot.config.flows import Flows
from supportbot.config.translations import LOCALES
from supportbot.engine.claude_client import ClaudeClient

CHARACTERS_AT_ONCE = 1_500
_HEADER = "# The translations of this bot's texts. An entry that is marked fuzzy is not used until the mark is removed."


class Translation:
    def __init__(self, flows: Flows, code: str) -> None:
        self._flows, self._code, self._texts = flows, code, texts_of(flows, flows.speaking(code).locale)
        self.path: Path = flows.folder / LOCALES / code / FILE
        self._catalogue = read_catalogue(self.path) if self.path.exists() else self._new_catalogue()
        template = self._new_catalogue()
        for text in self._texts.values():
            template.add(text.source, auto_comments=[text.about]).flags.clear()
        self._catalogue.update(template, update_creation_date=False)
        for entry in (each for each in self._entries if each.string and not each.fuzzy):
            if self._texts[str(entry.id)].mistake_in(str(entry.string)):
                entry.flags.add("fuzzy")

    @property
    def missing(self) -> list[Message]:
        return [entry for entry in self._entries if not entry.string]

    @property
    def to_review(self) -> list[Message]:
        return [entry for entry in self._entries if entry.string and entry.fuzzy]

    async def draft(self, progress: Callable[[int, int], None]) -> str | None:
        """Has Claude draft the missing entries, each marked for review. Returns why Claude stopped, if it did."""
        claude, left = self._flows.settings.claude, self.missing
        total = len(left)
        async with aclosing(ClaudeClient(claude)) as model:
            while left:
                batch = [left.pop(0)]
                while left and sum(len(it.id) for it in (*batch, left[0])) <= CHARACTERS_AT_ONCE:
                    batch.append(left.pop(0))
                texts = [str(entry.id) for entry in batch]
                request = translation_request(language.name_of(self._code), texts, self._flows)
                reply = await model.ask("translator", request, claude.turn_seconds)
                if reply.call.error:
                    return reply.call.error
                answer = "".join(str(block["text"]) for block in reply.content if block["type"] == "text")
                self._store_drafts(batch, answer)
                progress(total - len(left), total)
        return None

    def save(self) -> None:
        write_po(buffer := io.BytesIO(), self._catalogue, width=120, no_location=True, include_previous=True)
        save(self._flows.folder, {self.path: buffer.getvalue().decode(self._catalogue.charset)})

    def _store_drafts(self, batch: list[Message], answer: str) -> None:
        try:
            pairs = [*zip(batch, map(str, json.loads(answer)["texts"]), strict=True)]
        except (ValueError, LookupError, TypeError):
            return  # These entries stay missing, and are reported as such.
        for entry, text in pairs:
            if not self._texts[str(entry.id)].mistake_in(text):
                entry.string, entry.flags = text, entry.flags | {"fuzzy"}

    @property
    def _entries(self) -> list[Message]:
        return [entry for entry in self._catalogue if entry.id]

    def _new_catalogue(self) -> Catalog:
        nobody = {"last_translator": " ", "language_team": " ", "msgid_bugs_address": " ", "version": " "}
        project = self._flows.settings.company or "supportbot"
        return Catalog(self._code, header_comment=_HEADER, project=project, fuzzy=False, **nobody)
