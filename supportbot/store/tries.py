"""Counts each account's verification mails and wrong tries in the last hour, so that they can be limited."""

from contextlib import AbstractAsyncContextManager
from datetime import datetime, timedelta

from supportbot.store.database import Sql
from supportbot.store.queries import Queries


class AccountTries(Queries):
    async def spend(self, account: str, kind: str, hourly_limit: int, now: datetime) -> bool:
        """Counts a mail or a try against an account. Returns False if the account has none left this hour."""
        values = self._values(account=account, kind=kind, limit=hourly_limit, now=now, old=now - timedelta(hours=1))

        def count(sql: Sql) -> bool:
            sql("DELETE FROM attempts WHERE at <= :old", values)
            query = """INSERT INTO attempts (company, account, kind, at) SELECT :company, :account, :kind, :now
                       WHERE :limit > (SELECT count(*) FROM attempts
                                       WHERE company = :company AND account = :account AND kind = :kind)
                       RETURNING 1"""
            return bool(sql(query, values))

        async with self._lock(account):  # Otherwise two callers could both take the last one.
            return await self._database.write(count)

    async def take_back_try(self, account: str) -> None:
        """Stops counting the latest try, which turned out to be right. The earlier ones still count."""
        query = """DELETE FROM attempts WHERE id = (
                       SELECT max(id) FROM attempts WHERE company = :company AND account = :account AND kind = 'try')"""
        async with self._lock(account):
            await self._database.write(lambda sql: sql(query, self._values(account=account)))

    async def clear(self, account: str) -> None:
        query = "DELETE FROM attempts WHERE company = :company AND account = :account"
        await self._database.write(lambda sql: sql(query, self._values(account=account)))

    def _lock(self, account: str) -> AbstractAsyncContextManager[bool]:
        return self._database.locks.hold(f"account\n{self._company}\n{account}")
