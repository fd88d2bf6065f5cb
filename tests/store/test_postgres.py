"""What is PostgreSQL's own: its errors, its connections, and going on through a restart."""

import asyncio
import json
import subprocess
import sys
import threading
import traceback
from contextlib import AsyncExitStack

import psycopg
import pytest

from supportbot import Bot, StoreError, SupportbotError
from supportbot.store import open_store
from supportbot.store.postgres import migrations
from supportbot.store.schema import FORMAT_VERSION
from tests.support.chatting import Chat, said
from tests.support.flows import HOTEL
from tests.support.hotel import DEPOSIT, returned, stuck_turn
from tests.support.postgres import execute, free_port, needs_postgres, program
from tests.support.serving import serving
from tests.support.stores import COMPANY, PERSON, is_free, woken


async def refusal(url):
    """All that a traceback would show of why the database can't be opened."""
    with pytest.raises(SupportbotError) as error:
        async with open_store(url, COMPANY):
            pass
    return "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgresql://bot:hunter2@{server}/support", "postgresql://bot@{server}/support can't be used: the server is"),
        ("postgres://bot@{server}/support?password=hunter2", "unreachable"),
        ("postgresql://bot:a@hunter2@{server}/support", "%40"),
        ("postgresql://bot:hunter2/a@{server}/support", "%2F"),
        ("postgresql://bot:12/hunter2@{server}/support", "%2F"),
        ("postgresql://bot:%hunter2@{server}/support", "%25"),
        ("postgresql:/bot:hunter2@{server}/support", "starts postgresql://"),
        ("mysql://bot:hunter2@{server}/support", "starts postgresql://"),
    ],
)
async def test_a_bad_url_is_explained_without_its_password(url, cause):
    server = f"127.0.0.1:{free_port()}"
    shown = await refusal(url.format(server=server))
    assert cause.format(server=server) in shown and "hunter2" not in shown


async def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.delitem(sys.modules, "supportbot.store.postgres.database", raising=False)
    assert "pip install -e '.[postgres]'" in await refusal(f"postgresql://127.0.0.1:{free_port()}/support")


def test_each_format_has_its_migration():
    assert len(migrations.SCRIPTS) == FORMAT_VERSION


@needs_postgres
@pytest.mark.usefixtures("postgres")
class TestOnAServer:
    async def test_a_database_that_cannot_be_used_says_why(self, cluster, postgres):
        async with open_store(postgres, COMPANY):
            execute(postgres, f"INSERT INTO supportbot.format VALUES ({FORMAT_VERSION + 1})")
        causes = {
            postgres: "newer version of supportbot",
            postgres.replace("@", "x@"): "the password is wrong",
            cluster.url("absent"): "no such database",
            cluster.new_database("ENCODING LATIN1 TEMPLATE template0"): "not UTF8",
        }
        for url, cause in causes.items():
            shown = await refusal(url)
            assert cause in shown and cluster.password not in shown

    async def test_a_connection_that_has_been_read_only_is_made_again(self, cluster, postgres, chat, monkeypatch):
        monkeypatch.setattr("supportbot.server.site.PROBE_SECONDS", 0)
        database, admin = postgres.rpartition("/")[2], cluster.url("postgres")
        execute(admin, f"ALTER DATABASE {database} SET default_transaction_read_only = on")
        execute(admin, f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{database}'")
        async with serving(chat.bot) as web:
            assert [(await web.get(path)).status_code for path in ("/health", "/ready")] == [200, 503]
            with pytest.raises(StoreError, match="read-only"):
                await chat.say(DEPOSIT)
            execute(admin, f"ALTER DATABASE {database} RESET default_transaction_read_only")
            assert (await chat.say(DEPOSIT)).asking == "confirm" and (await web.get("/ready")).status_code == 200

    async def test_a_query_has_a_deadline(self, bot, monkeypatch):
        with monkeypatch.context() as patch, pytest.raises(StoreError, match="did not answer"):
            patch.setattr("supportbot.store.postgres.connections.QUERY_SECONDS", 0.1)
            await bot._store._select("SELECT pg_sleep(600)")
        assert (await bot.send(DEPOSIT)).asking == "confirm"

    async def test_a_migration_runs_once_and_whole(self, postgres, chat, monkeypatch):
        async def start():
            async with open_store(postgres, COMPANY) as store:
                return len(await store.directory.search(None))

        await chat.say("hello")
        first, second = migrations.SCRIPTS, "CREATE TABLE jottings (note TEXT)"
        for module in ("schema", "postgres.migrations"):
            monkeypatch.setattr(f"supportbot.store.{module}.FORMAT_VERSION", FORMAT_VERSION + 1)
        monkeypatch.setattr(migrations, "SCRIPTS", [*first, f"{second}; SELECT 1 / 0"])
        assert "division by zero" in await refusal(postgres)
        monkeypatch.setattr(migrations, "SCRIPTS", [*first, second])
        assert await asyncio.gather(start(), start(), start()) == [1, 1, 1]

    async def test_a_user_needs_no_more_than_the_schema(self, postgres, cluster, backend):
        execute(postgres, "CREATE USER modest PASSWORD 'p@ss'; CREATE SCHEMA supportbot AUTHORIZATION modest")
        execute(postgres, "CREATE TABLE public.events (name TEXT)")  # another program's
        async with Bot.open(HOTEL, postgres.replace(f"admin:{cluster.password}", "modest:p%40ss")) as bot:
            await bot.send(f"{PERSON} \0", "chat")
        assert execute(postgres, "SELECT receiver FROM supportbot.handoffs") == [("human",)]

    async def test_a_thousand_locks_and_listeners_need_six_connections_and_no_transaction(self, postgres, bot, backend):
        async with AsyncExitStack() as stack:
            for number in range(1_000):
                await stack.enter_async_context(bot._store.lock(str(number)))
                await stack.enter_async_context(bot._store.changes(str(number)))
            await asyncio.gather(*(bot.send("hello") for _ in range(20)))
            async with stuck_turn(bot, backend):
                query = "SELECT state FROM pg_stat_activity WHERE application_name = 'supportbot'"
                query += " AND datname = current_database()"
                states = [state for (state,) in execute(postgres, query)]
        assert 0 < len(states) <= 6 and "idle in transaction" not in states

    @pytest.mark.parametrize("mode", ["fast", "immediate"])
    async def test_a_restart_between_turns_goes_unnoticed(self, cluster, chat, mode):
        await chat.say(DEPOSIT)
        with cluster.down(mode):
            pass
        assert "R-77" in said(await chat.say("yes"))

    async def test_an_outage_refuses_messages_and_listeners_outlast_it(self, cluster, chat, backend):
        await chat.say(DEPOSIT)
        async with open_store(None, COMPANY) as other, other.changes("chat") as changed:
            await woken(changed)  # as it connects
            with cluster.down():
                sends = [chat.bot.send("yes", name, id="m2") for name in ["chat", *map(str, range(100))]]
                for error in await asyncio.gather(*sends, return_exceptions=True):
                    assert isinstance(error, StoreError) and "unreachable" in str(error)
                await woken(changed)  # so that a follower meets the outage
            await woken(changed)  # for whatever it has missed
            await chat.say("yes", id="m2")
            await woken(changed)
        assert returned(backend) == ["BK-1234"]

    async def test_a_worker_that_lost_its_lock_stores_nothing_and_no_write_runs_twice(
        self, cluster, backend, edited_hotel
    ):
        reached, release = threading.Event(), threading.Event()
        backend.faults["return_deposit"] = lambda: (reached.set(), release.wait(60))
        flows = edited_hotel("accounts.yaml", "timeout: 1", "timeout: 60")
        async with Bot.open(flows) as first, Bot.open(flows) as second:
            await first.send(DEPOSIT, "chat")
            overtaken = asyncio.create_task(first.send("yes", "chat", id="m2"))
            assert await asyncio.to_thread(reached.wait, 30)
            with cluster.down():
                pass
            turn = await second.send("yes", "chat", id="m2")
            release.set()
            assert await overtaken == turn
        assert (turn.owner, turn.actions[-1].status, returned(backend)) == ("human", "unknown", ["BK-1234"])

    async def test_a_turn_in_flight_ends_well_after_a_restart_and_locks_work_again(self, cluster, bot, backend):
        async with stuck_turn(bot, backend) as turn:
            with cluster.down():
                pass
        assert "120 points" in said(turn.result())
        async with open_store(None, COMPANY) as other, stuck_turn(bot, backend, "next"):
            assert await is_free(other, "chat") and not await is_free(other, "next")

    async def test_a_commit_that_goes_unanswered_is_not_made_twice(self, bot, backend, monkeypatch):
        commit = psycopg.Connection.commit

        def unanswered(connection):
            is_write = connection.info.transaction_status == psycopg.pq.TransactionStatus.INTRANS
            commit(connection)
            if is_write and next(writes) == cut:
                connection.close()
                raise psycopg.OperationalError("server closed the connection unexpectedly")

        outcomes = []
        for cut in range(4):
            chat, writes = Chat(bot, str(cut)), iter(range(100))
            await chat.say(f"I want my deposit back for BK-100{cut}")
            with monkeypatch.context() as patch, pytest.raises(StoreError, match="connection was lost"):
                patch.setattr(psycopg.Connection, "commit", unanswered)
                await chat.say("yes", id="m2")
            outcomes.append((await chat.say("yes", id="m2")).actions[-1].status)
        assert outcomes == ["done", "unknown", "done", "done"]
        assert returned(backend) == ["BK-1000", "BK-1002", "BK-1003"]

    async def test_a_restored_dump_is_searched_and_resumed(self, postgres, cluster, chat, clock, tmp_path):
        await chat.say(DEPOSIT)
        restored, dump = cluster.new_database(), tmp_path / "dump"
        for command in (
            [program("pg_dump"), "--format=custom", "--schema=supportbot", "--file", dump, postgres],
            [program("pg_restore"), "--exit-on-error", "--dbname", restored, dump],
        ):
            await asyncio.to_thread(subprocess.run, command, check=True)
        async with Bot.open(HOTEL, restored, clock=clock) as bot:
            assert [each.id for each in await bot.conversations("deposits")] == ["chat"]
            assert "R-77" in said(await bot.send("yes", "chat"))

    def test_the_commands(self, run, cluster):
        def output(*arguments, stdin=""):
            finished = run(*arguments, "--flows", HOTEL, stdin=stdin)
            assert finished.returncode == 0, finished.stderr
            return finished.stdout

        assert "R-77" in output("chat", "--conversation", "c1", stdin=f"{DEPOSIT}\nyes\n")
        assert json.loads(output("log", "--search", "deposits", "--days", 1, "--json"))["id"] == "c1"
        assert json.loads(output("stats", "--json"))["turns"] == 2
        assert "1 same" in output("replay", "--all")
        assert DEPOSIT in output("export", "c1", "-o", "-")
        assert output("prune", "--older-than", 1) == "Erased 0 conversations.\n"
        assert output("forget", "--conversation", "c1") == "Erased 1 conversation.\n"
        assert f"✓ database: postgresql://admin@127.0.0.1:{cluster.port}/" in output("doctor")
        assert cluster.password not in output("log", "--help")
        assert run("reset-demo").returncode == 0
