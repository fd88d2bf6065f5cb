"""The demo company's database, which is copied into the home folder on first use."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from typing import Any

from supportbot import Declined
from supportbot.system import paths

Result = dict[str, Any]
Records = sqlite3.Connection
_one_at_a_time = threading.Lock()  # SQLite's own lock makes a waiting thread sleep and retry, which is far slower.


@contextmanager
def records(*, afresh: bool = False) -> Iterator[Records]:
    """Opens the database for one transaction. `afresh` first puts the sample data back."""
    paths.home().mkdir(mode=0o700, parents=True, exist_ok=True)
    path = paths.home() / "demo.db"
    path.touch(mode=0o600)
    with _one_at_a_time, closing(sqlite3.connect(path, isolation_level=None)) as db, db:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA secure_delete = ON")
        db.execute("BEGIN IMMEDIATE")
        tables = [row["name"] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        if afresh or not tables:
            script = (paths.DEMO_DATA / "demo.sql").read_text(encoding="utf-8")
            for statement in [*(f"DROP TABLE {table}" for table in tables), *script.split(";\n")]:
                db.execute(statement)
        yield db


def once(idempotency_key: str, change: Callable[[Records], Result]) -> Result:
    """Makes a change, or returns what it returned the first time that this key was used."""
    with records() as db:
        if done := db.execute("SELECT result FROM operations WHERE idempotency_key = ?", [idempotency_key]).fetchone():
            return dict(json.loads(done["result"]))
        result = change(db)
        db.execute("INSERT INTO operations VALUES (?, ?)", [idempotency_key, json.dumps(result)])
        return result


def customer(db: Records, customer_id: str) -> Result:
    if row := db.execute("SELECT * FROM customers WHERE id = ?", [customer_id]).fetchone():
        return dict(row)
    raise Declined("That account has been closed, so there's nothing left for me to look up or change.")


def update(db: Records, customer_id: str, **columns: object) -> None:
    assignments = ", ".join(f"{column} = :{column}" for column in columns)
    db.execute(f"UPDATE customers SET {assignments} WHERE id = :id", {"id": customer(db, customer_id)["id"], **columns})


def open_ticket(db: Records, customer_id: str, subject: str) -> Result:
    values = [customer(db, customer_id)["id"], subject]
    number = db.execute("INSERT INTO tickets (customer, subject) VALUES (?, ?) RETURNING id", values).fetchone()["id"]
    return _ticket(number)


def find_open_ticket(db: Records, customer_id: str, subject: str) -> Result | None:
    query = "SELECT * FROM tickets WHERE customer = ? AND subject = ? COLLATE NOCASE ORDER BY id"
    tickets = map(dict, db.execute(query, [customer_id, subject]).fetchall())
    # A database that an earlier version copied has no `resolved`, and all of its tickets are open.
    return next((_ticket(ticket["id"]) for ticket in tickets if not ticket.get("resolved")), None)


def _ticket(number: int) -> Result:
    return {"ticket": f"T-{5000 + number}"}


def price(cents: int) -> str:
    return f"${cents / 100:,.2f}"


def day(iso_date: str) -> str:
    parsed = date.fromisoformat(iso_date)
    return f"{parsed.day} {parsed:%B}"


def addresses() -> list[str]:
    """The customers' email addresses as they are now."""
    with records() as db:
        return [row["email"] for row in db.execute("SELECT email FROM customers ORDER BY id DESC")]


def reset() -> list[str]:
    """Puts every record back as it was, and returns the customers' ids."""
    with records(afresh=True) as db:
        return [row["id"] for row in db.execute("SELECT id FROM customers")]
