"""What differs between SQLite and PostgreSQL. The queries need no more of a database than this."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol, TypeVar

from supportbot.store.listeners import Listeners
from supportbot.store.locks import Locks

T = TypeVar("T")
Row = tuple[Any, ...]
Sql = Callable[[str, Mapping[str, Any]], list[Row]]
"""Runs one statement, with a value for each `:name` in it."""
Work = Callable[[Sql], T]
"""Runs off the event loop. It may be rolled back and run again, so it must change nothing but the database."""


class Database(Protocol):
    """Every failure is a `StoreError`. Both kinds know the functions `greatest` and `json_extract`."""

    name: str
    """For messages, so without a password."""
    turn_matches: str
    """The condition that a row of `turns` has all the words of `:search`."""
    locks: Locks
    listeners: Listeners

    async def prepare(self, *, create: bool) -> None:
        """Connects and migrates. Unless told to `create` the tables, it raises `NoStore` if there are none."""

    async def read(self, work: Work[T], *, is_a_chore: bool = False) -> T:
        """Each statement sees what was committed before it began. Nobody waits for a chore, so it may take long."""

    async def write(self, work: Work[T], wakes: Collection[str] = ()) -> T:
        """All or nothing, and durable on return. Then it `wakes` the listeners to those topics, in every process.

        Two writes that change the same row run one after the other from there on.
        """

    async def scrub(self) -> None:
        """Removes old versions of rows, as far as that is quick."""

    async def purge(self) -> None:
        """Removes old versions of rows, as far as that is possible."""

    async def aclose(self) -> None: ...
