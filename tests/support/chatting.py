"""Talking to a bot from a test, and reading what it said and stored."""

from datetime import UTC, datetime, timedelta

from supportbot import language
from supportbot.fields import Conventions
from supportbot.fields.vocabulary import Vocabulary


class Clock:
    def __init__(self):
        self.now = datetime(2027, 3, 1, 9, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **duration):
        self.now += timedelta(**duration)


class Chat:
    """One conversation with a bot."""

    def __init__(self, bot, conversation="chat", customer=None):
        self.bot, self.conversation, self.customer = bot, conversation, customer
        self.turns = []

    async def say(self, *messages, **options):
        """Sends each message in turn, and returns the last one's turn."""
        for message in messages:
            self.turns.append(await self.bot.send(message, self.conversation, customer=self.customer, **options))
        return self.turns[-1]


def conventions(words=None, region="US", date_order=None):
    return Conventions(Vocabulary(words or language.words()), region.upper(), date_order)


def said(turn):
    return " ".join(reply.text for reply in turn.replies)


def stored(home):
    """Every byte in the home folder, but for the demo's mail and SQLite's index of readers."""
    files = [path for path in home.rglob("*") if path.is_file() and not path.name.endswith((".txt", "-shm"))]
    return b"".join(path.read_bytes() for path in files)
