"""The peers' tools as supportbot's actions: coroutines on the same dictionaries, in place of the demo's database."""

from typing import Any

from benchmarks.peers.peer import emails, invoices


async def find_customer(email: str | None = None, customer_id: str | None = None) -> dict[str, Any]:
    return {"customer_id": customer_id, "email": emails[customer_id]} if customer_id else {}


async def statement(customer_id: str) -> dict[str, Any]:
    return {"invoices": []}


async def get_invoice(customer_id: str, invoice_id: str) -> dict[str, Any]:
    return {"cents": 4900, "amount": "$49.00", "status": invoices[invoice_id], "card": "4242"}


async def refund_invoice(customer_id: str, invoice_id: str) -> dict[str, Any]:
    invoices[invoice_id] = "refunded"
    return {"amount": "$49.00"}


async def change_email(customer_id: str, new_email: str) -> None:
    emails[customer_id] = new_email
