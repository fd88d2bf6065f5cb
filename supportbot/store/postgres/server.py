"""The server that a URL names: connecting to it, and saying why that failed without showing the password."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from pydantic import ValidationError

from supportbot.errors import StoreError

# A URL may override these. With them, a machine that has vanished is given up within about 15 s.
_DEFAULTS = {
    "application_name": "supportbot",
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "5",
    "tcp_user_timeout": "15000",
}
_SESSION = """
    SET search_path = supportbot;
    SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET lock_timeout = '10s';
    -- These free the locks of a process that has frozen in a transaction, or whose machine has vanished.
    SET idle_in_transaction_session_timeout = '8s';
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;
    SET tcp_user_timeout = '15s';
"""
_OLDEST_VERSION = 14
# libpq has no codes for failures to connect, so causes are matched by its wording. Any other cause is quoted.
_CAUSES = {
    "password authentication failed": "the user or the password is wrong",
    "permission denied": "the user may not make or use the schema supportbot. Make them the database's owner",
    "no password supplied": "it wants a password. Put it in the URL, PGPASSWORD or ~/.pgpass",
    'database ".*" does not exist': "the server has no such database. Make it with createdb",
    "too many clients|connection slots are reserved": "the server has no connection left. Raise max_connections",
    "database system is|terminating connection|closed the connection|connection is (lost|closed)": (
        "the connection was lost, or the server is restarting. Try again"
    ),
    "Connection refused|timeout expired|resolve host|No route|unreachable|Is the server running": (
        "the server is unreachable. Check that it is running, and the host and port"
    ),
    "lock timeout": "another program keeps it locked. Close that program and try again",
    "No space left": "its disk is full. Free some space and send the message again",
    "read-only transaction": "it is read-only. Connect to the primary server",
}


class PostgresServer:
    def __init__(self, url: str) -> None:
        given = _parsed(url)
        user, host, port, database = (
            given.get(key) or os.environ.get(variable, "")
            for key, variable in {"user": "PGUSER", "host": "PGHOST", "port": "PGPORT", "dbname": "PGDATABASE"}.items()
        )
        self.name = f"postgresql://{user and f'{user}@'}{host}{port and f':{port}'}/{database}"
        finds_the_primary = {"target_session_attrs": "read-write"} if "," in host else {}
        self.failovers = 0
        """A connection that was made before the latest failover may lead to what is now a replica."""
        self._settings = make_conninfo("", **_DEFAULTS | finds_the_primary | given | {"client_encoding": "utf8"})

    def connect(self) -> psycopg.Connection:
        return psycopg.connect(self._settings, autocommit=True)

    def set_up(self, connection: psycopg.Connection, idle_seconds: float) -> None:
        """The server will end the connection after `idle_seconds` without a query, or never if that is 0."""
        try:
            if connection.info.server_version < _OLDEST_VERSION * 10_000:
                raise self.unusable(f"it needs PostgreSQL {_OLDEST_VERSION} or later")
            if connection.info.parameter_status("server_encoding") != "UTF8":
                raise self.unusable("its encoding is not UTF8. Make it with createdb -E UTF8 -T template0")
            connection.execute(f"{_SESSION} SET idle_session_timeout = {int(idle_seconds * 1000)}")
        except BaseException:
            connection.close()
            raise

    @contextmanager
    def as_store_errors(self) -> Iterator[None]:
        """Raises a `StoreError` without the original error, which can quote a row and holds the password."""
        try:
            yield
        except psycopg.Error as error:
            said = error.diag.message_primary or " ".join(str(error).split())
            cause = next((cause for words, cause in _CAUSES.items() if re.search(words, said)), said.rstrip("."))
            raise self.unusable(cause) from None
        except ValidationError:
            raise self.unusable("a row is damaged. Restore a backup") from None

    def unusable(self, cause: str) -> StoreError:
        return StoreError(f"The database {self.name} can't be used: {cause}.")


def _parsed(url: str) -> dict[str, str]:
    try:
        given = {key: str(value) for key, value in conninfo_to_dict(url).items()}
    except (psycopg.Error, UnicodeError):  # The error would quote the URL, with its password.
        given = None
    # An @ or a / in a password makes the rest of it look like a host, a port or a database, which messages show.
    if (
        given is None
        or re.search(r"[^\d,]", given.get("port", ""))
        or "@" in given.get("host", "") + given.get("dbname", "")
    ):
        raise StoreError(
            "The database URL can't be read. Write it as postgresql://user:password@host:5432/database, "
            "with any @, / or % in the password as %40, %2F or %25."
        )
    return given
