"""The passages of help articles that Claude has been shown in a turn, and may repeat."""

from pydantic import JsonValue

from supportbot.understanding.knowledge import ArticleSearch

PASSAGES_RETURNED = 3


class ShownPassages:
    def __init__(self, agent: str, knowledge: ArticleSearch) -> None:
        self._agent, self._knowledge = agent, knowledge
        self.shown: tuple[str, ...] = ()

    def search(self, words: str) -> list[JsonValue]:
        """The passages that the agent may quote and, if another specialist has a better one, where that is."""
        hits = [hit.passage for hit in self._knowledge.search(words)]
        own = [passage for passage in hits if passage.agent in (None, self._agent)][:PASSAGES_RETURNED]
        self.shown += tuple(passage.text for passage in own)
        texts = [(it, f"Only {it.agent} can read this; start a request there.") for it in hits[:1] if it not in own]
        texts += [(it, it.text) for it in own]
        return [{"article": it.article, "heading": it.heading, "text": text} for it, text in texts]
