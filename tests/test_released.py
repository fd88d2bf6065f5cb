"""What a release has promised: its public surface stays, and what it stored opens and goes on."""

import inspect
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path

import psycopg
import pytest
from pydantic import BaseModel
from typer.main import get_command

import supportbot
from supportbot import Bot, Desk
from supportbot.authoring.reference import FILES, schema_of
from supportbot.cli import app
from supportbot.conversation.fold import fold
from supportbot.formats.json_messages import Message
from supportbot.server import backend as backend_routes
from supportbot.server import chat as chat_routes
from supportbot.server import webhooks
from supportbot.server.errors import ERRORS
from supportbot.store.postgres.migrations import SCRIPTS
from tests.bots.garage import backend
from tests.support.chatting import said

RELEASED = Path(__file__).parent / "released"


@pytest.fixture(autouse=True)
def backends_where_the_released_flows_name_them(monkeypatch):
    for bot in ("garage", "hotel", "library"):
        monkeypatch.setitem(sys.modules, f"tests.{bot}.backend", import_module(f"tests.bots.{bot}.backend"))


def arguments(name, function):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for position, each in enumerate(parameters):
        place = "" if each.kind == each.KEYWORD_ONLY else f" at {position}"
        yield f"python {name}({each.name}){place}{', required' if each.default is each.empty else ''}"


def surface():
    for name in supportbot.__all__:
        thing = getattr(supportbot, name)
        yield f"python {name}"
        if inspect.isfunction(thing):
            yield from arguments(name, thing)
        elif issubclass(thing, BaseModel):
            yield from (f"json {name}.{key}" for key in thing.model_fields)
    for owner in (Bot, Desk):
        for name in (name for name in vars(owner) if not name.startswith("_")):
            yield f"python {owner.__name__}.{name}"
            if callable(member := getattr(owner, name)):
                yield from arguments(f"{owner.__name__}.{name}", member)
    for name, command in get_command(app).commands.items():
        yield f"command {name}"
        yield from (f"command {name} {flag}" for each in command.params for flag in each.opts if flag.startswith("-"))
    for route in (*backend_routes.router.routes, *chat_routes.router.routes, *webhooks.router.routes):
        yield from (f"route {method} {route.path_format}" for method in route.methods)
    for model in (Message, backend_routes.SignIn, backend_routes.CustomerToken, chat_routes.ChatTurn):
        yield from (f"json {model.__name__}.{key}" for key in model.model_fields)
    yield from (f"error {code}" for code in ERRORS)
    for kind in FILES:
        schema = schema_of(kind)
        for model in (schema, *schema.get("$defs", {}).values()):
            yield from (f"config {model['title']}.{key}" for key in model.get("properties", {}))


def test_the_public_surface_is_as_it_is_listed():
    """A line may be added to the list, but never changed or removed."""
    assert set(surface()) ^ set((RELEASED / "surface.txt").read_text().splitlines()) == set()


def holds(now, then):
    """Whether nothing is lost. A later release may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


async def test_a_conversation_that_was_stored_at_a_list_goes_on(tmp_path, clock):
    database = shutil.copy(RELEASED / "list-format-1.db", tmp_path)
    async with Bot.open(RELEASED / "list-flows", database, clock=clock) as bot:
        assert said(await bot.send("the second", "listed")) == "Shall I hold L-102?"
        assert "It's on hold." in said(await bot.send("yes", "picked"))


def on_postgres(database, url):
    """The same rows, in PostgreSQL's tables of that format."""
    with closing(sqlite3.connect(database)) as source, psycopg.connect(url) as target:
        [(version,)] = source.execute("PRAGMA user_version")
        target.execute(f"CREATE SCHEMA supportbot; SET search_path = supportbot; {';'.join(SCRIPTS[:version])}")
        target.execute("INSERT INTO format (version) VALUES (%s)", [version])
        for table in ("conversations", "inbox", "events", "turns", "attempts"):
            rows = source.execute(f"SELECT * FROM {table}")
            names = ", ".join(column[0] for column in rows.description)
            with target.cursor().copy(f"COPY {table} ({names}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        for table, counter in (("inbox", "position"), ("turns", "id"), ("attempts", "id")):
            target.execute(f"ALTER TABLE {table} ALTER {counter} RESTART WITH 1000")
    return url


@pytest.mark.usefixtures("each_database")
@pytest.mark.parametrize("database", sorted(RELEASED.glob("format-*.db")), ids=lambda path: path.stem)
async def test_a_released_database_opens_whole_and_its_conversations_go_on(database, tmp_path, clock):
    backend.reset()
    stored = json.loads(database.with_suffix(".json").read_text(encoding="utf-8"))
    copy, url = shutil.copy(database, tmp_path), os.environ.get("SUPPORTBOT_DB")
    async with Bot.open(RELEASED / "flows", on_postgres(copy, url) if url else copy, clock=clock) as bot:
        for conversation, turns in stored.items():
            assert holds([turn.model_dump(mode="json") for turn in await bot.history(conversation)], turns)
            assert await bot._store.state(conversation) == fold(conversation, await bot._store.events(conversation))
            assert not any(turn.differences for turn in await bot.replay(conversation))
        assert [each.id for each in await bot.conversations("gearbox")] == ["escalated"]

        assert "Shelf C4" in said(await bot.send("yes", "confirming")) and backend.calls.count("reserve") == 1
        assert (await bot.send("anything", "confirming", id="m1")).number == 1
        assert (await bot.send("I need a quote for AB-070", "unanswered", id="m1")).asking == "email"

        [escalation] = await bot.desk("Ana").queue()
        assert (escalation.conversation, escalation.staff) == ("escalated", "Ana")
        assert escalation.handoff.code == "over_limit"
        assert (await bot.desk("Ana").hand_back("escalated", "counter")).facts["plate"] == "AB-300"
