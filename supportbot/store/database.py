"""What differs between SQLite and PostgreSQL. The queries need no more of a database than this."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, Protocol, TypeVar

from supportbot.store.listeners import Listeners
from supportbot.store.locks import Locks

T = TypeVar("T")
Row = tuple[Any, ...]
Sql = Callable[[str, Mapping[str, Any]], list[Row]]
"""An `Sql` runs one statement, with a value for each `:name` in it."""
Work = Callable[[Sql], T]
"""Work runs off the event loop. It may be rolled back and run again, so it must change nothing but the database."""


class Database(Protocol):
    """Every failure is a `StoreError`. Both databases provide the SQL functions `greatest` and `json_extract`."""

    name: str
    """The name is shown in messages, so it has no password."""
    turn_matches: str
    """This SQL condition holds for a row of `turns` that has all the words of `:search`."""
    locks: Locks
    listeners: Listeners

    async def prepare(self, *, create: bool) -> None:
        """Connects and migrates. Unless told to `create` the tables, it raises `NoStore` if there are none."""

    async def read(self, work: Work[T], *, may_be_slow: bool = False) -> T:
        """Each statement sees what was committed before it began. Work that `may_be_slow` has no time limit."""

    async def write(self, work: Work[T], wakes: Collection[str] = ()) -> T:
        """Durably commits all of the work or none, then wakes every process's listeners to the topics in `wakes`.

        Once two writes change the same row, the second waits until the first has ended.
        """

    async def scrub(self) -> None:
        """Removes those old versions of rows that can be removed quickly."""

    async def purge(self) -> None:
        """Removes as many old versions of rows as possible, however long that takes."""

    async def aclose(self) -> None: ...
