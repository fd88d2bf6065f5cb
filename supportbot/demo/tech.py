"""Service status and tickets."""

from supportbot.demo.records import Records, Result, find_open_ticket, once, open_ticket, records


def service_status() -> Result:
    with records() as db:
        row = db.execute("SELECT summary FROM incidents WHERE NOT resolved").fetchone()
        return {"incident": row["summary"] if row else None}


def file_ticket(customer_id: str, topic: str, device: str | None, idempotency_key: str) -> Result:
    """If the same problem has an open ticket already, returns that ticket with `already_open` set."""
    subject = f"{topic} ({device or 'unknown device'})"

    def file(db: Records) -> Result:
        earlier = find_open_ticket(db, customer_id, subject)
        return (earlier or open_ticket(db, customer_id, subject)) | {"already_open": earlier is not None}

    return once(idempotency_key, file)
