"""The mails and the wrong tries of each account in the last hour."""

from datetime import datetime, timedelta

from supportbot.store.database import Sql
from supportbot.store.queries import Queries


class AccountTries(Queries):
    async def spend(self, account: str, kind: str, hourly_limit: int, now: datetime) -> bool:
        """Counts a mail or a try against an account, if it has any left."""
        values = self._values(account=account, kind=kind, limit=hourly_limit, now=now, old=now - timedelta(hours=1))

        def count(sql: Sql) -> bool:
            sql("DELETE FROM attempts WHERE at <= :old", values)
            query = """INSERT INTO attempts (company, account, kind, at) SELECT :company, :account, :kind, :now
                       WHERE :limit > (SELECT count(*) FROM attempts
                                       WHERE company = :company AND account = :account AND kind = :kind)
                       RETURNING 1"""
            return bool(sql(query, values))

        async with self._database.locks.hold(f"account\n{self._company}\n{account}"):  # or two could take the last
            return await self._database.write(count)

    async def take_back_try(self, account: str) -> None:
        """For a try that turned out to be no miss. The earlier ones still count."""
        query = """DELETE FROM attempts WHERE id = (
                       SELECT max(id) FROM attempts WHERE company = :company AND account = :account AND kind = 'try')"""
        async with self._database.locks.hold(f"account\n{self._company}\n{account}"):
            await self._database.write(lambda sql: sql(query, self._values(account=account)))

    async def clear(self, account: str) -> None:
        """Clears an account's counts."""
        query = "DELETE FROM attempts WHERE company = :company AND account = :account"
        await self._database.write(lambda sql: sql(query, self._values(account=account)))
