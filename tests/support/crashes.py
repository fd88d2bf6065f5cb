"""Cutting a turn short as a dying process would."""

from contextlib import contextmanager

import pytest

from supportbot.actions import backends
from supportbot.store.postgres.database import Postgres
from supportbot.store.sqlite.database import Sqlite


class Crash(BaseException):
    """No handler catches it, so nothing more is stored, as after a kill."""


@pytest.fixture(autouse=True)
def no_sweep(monkeypatch):
    """Each test chooses how a conversation is taken up again."""
    monkeypatch.setattr("supportbot.engine.runner.SWEEP_SECONDS", 3600)


@contextmanager
def crashing(when):
    """Crashes at the first point for which `when`, given the points passed so far, is true."""
    passed = []

    def reach(point):
        passed.append(point)
        if when(passed):
            raise Crash

    def between_points(function, name):
        async def wrapped(*arguments):
            reach(f"before {name(*arguments)}")
            result = await function(*arguments)
            reach(f"after {name(*arguments)}")
            return result

        return wrapped

    with pytest.MonkeyPatch.context() as patch:
        for database in (Sqlite, Postgres):
            patch.setattr(database, "write", between_points(database.write, lambda *_: "write"))
        patch.setattr(backends, "call_python", between_points(backends.call_python, lambda run, *_: run.__name__))
        yield passed


async def crash_in(chat, text, point):
    with crashing(lambda passed: passed[-1] == point), pytest.raises(Crash):
        await chat.say(text, id="cut short")
