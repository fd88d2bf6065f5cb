"""A throw-away PostgreSQL on loopback, and the fixtures that use it. TEST_POSTGRES=1 turns their tests on."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

needs_postgres = pytest.mark.skipif(not os.environ.get("TEST_POSTGRES"), reason="set TEST_POSTGRES=1 to run it")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name):
    debians = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))  # not on PATH
    if pg_ctl := shutil.which("pg_ctl") or (debians and debians[-1]):
        return Path(pg_ctl).resolve().with_name(name)
    raise FileNotFoundError("pg_ctl is not on PATH. Install PostgreSQL's server.")


class Cluster:
    """Runs for the length of a `with` block, with PostgreSQL's default settings but for `options`."""

    def __init__(self, options=""):
        self._options = options
        self.port, self.password = free_port(), secrets.token_hex()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="supportbot-postgres-"))
        (self._folder / "password").write_text(self.password)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._pg_ctl("initdb", "-o", "-U admin -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._pg_ctl("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {self.port} -k '' {self._options}")

    def stop(self, mode="immediate"):
        """`immediate` is like a crash, and `fast` like a planned restart."""
        self._pg_ctl("stop", "-m", mode)

    @contextmanager
    def down(self, mode="immediate"):
        self.stop(mode)
        try:
            yield
        finally:
            self.start()

    def url(self, database):
        return f"postgresql://admin:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        name = f"db_{secrets.token_hex(4)}"
        execute(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def _pg_ctl(self, *arguments):
        command = [program("pg_ctl"), "--silent", "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, stdin=subprocess.DEVNULL, check=True)


def execute(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.description and cursor.fetchall()


@pytest.fixture(scope="session")
def cluster():
    with Cluster("-c fsync=off") as running:  # only the server is stopped, never the machine
        yield running


@pytest.fixture
def postgres(cluster, home, monkeypatch):
    """The URL of an empty database, which is the default for this test."""
    url = cluster.new_database()
    monkeypatch.setenv("SUPPORTBOT_DB", url)
    return url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=needs_postgres)])
def each_database(request):
    if request.param == "postgres":
        request.getfixturevalue("postgres")
