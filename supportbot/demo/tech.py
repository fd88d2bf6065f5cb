"""Service status and tickets."""

from supportbot.demo.records import Result, once, open_ticket, records


def service_status() -> Result:
    with records() as db:
        row = db.execute("SELECT summary FROM incidents WHERE NOT resolved").fetchone()
        return {"incident": row["summary"] if row else None}


def file_ticket(customer_id: str, topic: str, device: str | None, idempotency_key: str) -> Result:
    return once(idempotency_key, lambda db: open_ticket(db, customer_id, f"{topic} ({device or 'unknown device'})"))
