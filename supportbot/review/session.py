"""One session of review: the groups, and the flows as they are after each saved lesson."""

from collections.abc import Sequence
from pathlib import Path

from supportbot.config.flows import Flows
from supportbot.config.loader import load_flows
from supportbot.replay.history import History
from supportbot.replay.recording import Recording
from supportbot.replay.sources import files_in, tests_folder
from supportbot.replay.stored import stored_recording
from supportbot.replay.yaml_tests import read_test
from supportbot.review.cases import ReviewCase, imported_cases, stored_cases
from supportbot.review.groups import grouped, topics_of
from supportbot.review.lessons import Lessons
from supportbot.review.preview import Preview, Previewer
from supportbot.store import Store
from supportbot.understanding.reading.reader import Reader
from supportbot.understanding.routing.classifier import Progress

CONVERSATIONS_REPLAYED = 200


async def stored_cases_and_recordings(
    store: Store, conversations: Sequence[str], flows: Flows, progress: Progress
) -> tuple[list[ReviewCase], list[Recording]]:
    """Returns the cases, and recordings of the latest conversations, on which an edit is previewed."""
    cases = []
    for done, conversation in enumerate(conversations, 1):
        cases += stored_cases(await store.events(conversation), flows)
        progress(done, len(conversations))
    return cases, [await stored_recording(store, each) for each in conversations[:CONVERSATIONS_REPLAYED]]


def from_history(history: History, flows: Flows) -> list[ReviewCase]:
    return [case for _, messages in history.conversations() for case in imported_cases(messages, flows)]


class Review:
    def __init__(
        self, flows: Flows, cases: Sequence[ReviewCase], stored: Sequence[Recording], progress: Progress
    ) -> None:
        self._stored, self.served = stored, [case for case in cases if case.why in ("served", "picked")]
        misses = [case for case in cases if case.why != "served"]
        self.groups = grouped(misses, flows, self._switch_to(flows), progress)

    def save(self, preview: Preview) -> None:
        preview.save(self.flows.folder)
        self._switch_to(load_flows(self.flows.folder, may_be_blank=True))

    def _switch_to(self, flows: Flows) -> Reader | None:
        reader = Reader.for_flows(flows) if flows.specialists else None
        self.flows, self.lessons, self.topics = flows, Lessons(flows, self.served), topics_of(flows)
        files: list[Path] = files_in(tests_folder(flows)) if any(tests_folder(flows).glob("**/*.y*ml")) else []
        self.recordings = [*(read_test(path) for path in files if path.suffix in (".yaml", ".yml")), *self._stored]
        self.preview = Previewer(flows, reader, self.recordings).preview
        return reader
