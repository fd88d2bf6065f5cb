"""Fills a database with copies of one conversation, whatever its tables are."""

import sqlite3
from contextlib import closing
from pathlib import Path


def copy_conversation(database: Path, conversation: str, copies: int) -> None:
    """Copies each row that has the conversation's id as a value. The new ids are random, as real ones are."""
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -200000; CREATE TEMP TABLE copies (id)")
        db.execute(
            """WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < ?)
               INSERT INTO copies SELECT 'customer-' || hex(randomblob(8)) AS id FROM counted ORDER BY id""",
            [copies],
        )
        # A search index is left out, since its table's triggers fill it.
        tables = db.execute("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table'").fetchall()
        for (table,) in tables:
            _copy_rows(db, table, conversation)


def _copy_rows(db: sqlite3.Connection, table: str, conversation: str) -> None:
    columns = db.execute("SELECT name, type, pk FROM pragma_table_info(?)", [table]).fetchall()
    keys = [(name, kind) for name, kind, key in columns if key]
    row_number = keys[0][0] if [kind for _, kind in keys] == ["INTEGER"] else None
    names = [f'"{name}"' for name, _, _ in columns if name != row_number]
    db.execute(f'CREATE TEMP TABLE original AS SELECT * FROM "{table}" WHERE ? IN ({", ".join(names)})', [conversation])
    if db.execute("SELECT 1 FROM original").fetchall():
        values = ", ".join(f"iif(original.{name} = :id, copies.id, original.{name})" for name in names)
        query = f'INSERT INTO "{table}" ({", ".join(names)}) SELECT {values} FROM copies CROSS JOIN original'
        db.execute(query, {"id": conversation})
    db.execute("DROP TABLE original")
