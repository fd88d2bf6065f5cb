"""PostgreSQL's advisory locks. One connection holds all of a process's, and loses them if it ends or falls silent.

The turns in flight go on after such a loss. If another process takes up the same turn, the expected sequence number
lets only one of the two store its events, so only one can start an action that writes.
"""

import asyncio

from supportbot.store.locks import Locks
from supportbot.store.postgres.connections import Connections


class AdvisoryLocks(Locks):
    def __init__(self, connection: Connections) -> None:
        super().__init__()
        self._connection = connection

    async def _try_acquire(self, key: int) -> bool:
        query = "SELECT 1 WHERE pg_try_advisory_lock(%s)"
        return await self._connection.run(lambda connection: connection.execute(query, [key]).rowcount == 1)

    async def _heartbeat(self) -> None:
        await self._connection.run(lambda connection: connection.execute("SELECT 1"))

    async def _release(self, key: int) -> None:
        unlocking = self._connection.run(lambda connection: connection.execute("SELECT pg_advisory_unlock(%s)", [key]))
        # The unlock goes ahead even if this task is cancelled. If it fails, the lock has gone with the connection.
        await asyncio.shield(asyncio.gather(unlocking, return_exceptions=True))
