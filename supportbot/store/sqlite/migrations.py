"""One function for each format, in order. Each ends by storing its format's number."""

import sqlite3

from sqlite_utils import Database, Migrations

from supportbot.store.schema import TABLES_1, TABLES_2

migrations = Migrations("supportbot")


@migrations()
def m001_conversations(db: Database) -> None:
    db.executescript(TABLES_1.format(time="TEXT", counter="INTEGER"))
    db.table("turns").enable_fts(["message", "reply"], create_triggers=True, tokenize="porter unicode61")
    db.execute("PRAGMA user_version = 1")


@migrations()
def m002_outbox(db: Database) -> None:
    db.executescript(
        TABLES_2.format(time="TEXT", counter="INTEGER", snapshot="iif(json_valid(snapshot), snapshot, NULL)")
    )
    db.execute("PRAGMA user_version = 2")


def migrate(db: sqlite3.Connection) -> None:
    migrations.apply(Database(db, execute_plugins=False))
