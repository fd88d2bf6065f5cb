"""Invoices, payments and plans."""

from supportbot import Declined
from supportbot.demo import mail
from supportbot.demo.records import Records, Result, customer, day, once, open_ticket, price, records, update

GRACE_DAYS = 14


def statement(customer_id: str) -> Result:
    with records() as db:
        account = customer(db, customer_id)
        rows = db.execute("SELECT * FROM invoices WHERE customer = ? ORDER BY id", [customer_id]).fetchall()
        invoices = [_shown(dict(row)) for row in rows]
        unpaid = [invoice for invoice in invoices if invoice["status"] == "unpaid"]
        return {
            "plan": account["plan"],
            "status": account["status"],
            "monthly": _plan_price(db, account["plan"]),
            "renews": day(account["renews"]),
            "card": account["card"],
            "invoices": invoices,
            "unpaid": unpaid[0] if unpaid else None,
            "refunded": [invoice for invoice in invoices if invoice["status"] == "refunded"],
        }


def find_duplicate(customer_id: str) -> Result:
    """A paid invoice for the same item, amount and day as an earlier one that is also paid.

    If there is none, `refunded` names the invoice whose refund has put a double charge right, if any.
    """
    with records() as db:
        pairs = db.execute(
            """SELECT later.*, earlier.id AS original, earlier.status AS original_status FROM invoices AS later
               JOIN invoices AS earlier USING (customer, item, cents, issued)
               WHERE customer = ? AND earlier.id < later.id AND 'unpaid' NOT IN (earlier.status, later.status)
               ORDER BY later.id, earlier.id""",
            [customer(db, customer_id)["id"]],
        ).fetchall()
    refunded = None
    for pair in pairs:
        if pair["status"] == pair["original_status"] == "paid":
            return {"found": True, "original": pair["original"], **_shown(dict(pair))}
        refunded = pair["id"] if pair["status"] == "refunded" else pair["original"]
    return {"found": False, "refunded": refunded}


def get_invoice(customer_id: str, invoice_id: str) -> Result:
    with records() as db:
        return _shown(_invoice(db, customer_id, invoice_id)) | {"card": customer(db, customer_id)["card"]}


def refund_invoice(customer_id: str, invoice_id: str, idempotency_key: str) -> Result:
    def refund(db: Records) -> Result:
        invoice = _invoice(db, customer_id, invoice_id)
        if invoice["status"] != "paid":
            raise Declined(f"{invoice_id} is {invoice['status']}, so there's nothing to refund.")
        db.execute("UPDATE invoices SET status = 'refunded' WHERE id = ?", [invoice_id])
        return {"amount": price(invoice["cents"])}

    return once(idempotency_key, refund)


def pay_invoice(customer_id: str, invoice_id: str, idempotency_key: str) -> Result:
    def pay(db: Records) -> Result:
        if _invoice(db, customer_id, invoice_id)["status"] != "unpaid":
            raise Declined(f"There's nothing left to pay on {invoice_id}.")
        db.execute("UPDATE invoices SET status = 'paid' WHERE id = ?", [invoice_id])
        return {"reactivated": _lift_suspension(db, customer_id)}

    return once(idempotency_key, pay)


def extend_invoice(customer_id: str, invoice_id: str, idempotency_key: str) -> Result:
    def extend(db: Records) -> Result:
        if _invoice(db, customer_id, invoice_id)["extended"]:
            raise Declined(f"{invoice_id} has had its one extension, so I can't move it again.")
        query = "UPDATE invoices SET due = date('now', ?), extended = 1 WHERE id = ? RETURNING due"
        due = db.execute(query, [f"+{GRACE_DAYS} days", invoice_id]).fetchone()["due"]
        return {"due": day(due), "reactivated": _lift_suspension(db, customer_id)}

    return once(idempotency_key, extend)


def open_dispute(customer_id: str, invoice_id: str, idempotency_key: str) -> Result:
    return once(idempotency_key, lambda db: open_ticket(db, customer_id, f"Dispute of {invoice_id}"))


def mail_invoices(customer_id: str, idempotency_key: str, invoice_id: str | None = None) -> Result:
    invoices = [get_invoice(customer_id, invoice_id)] if invoice_id else statement(customer_id)["invoices"]
    lines = [f"{each['id']}  {each['amount']}  {each['item']}" for each in invoices]

    def send(db: Records) -> Result:
        mail.send(customer(db, customer_id)["email"], "Your Larkspur invoices", "\n".join(lines))
        return {"count": len(lines)}

    return once(idempotency_key, send)


def mail_card_link(customer_id: str, idempotency_key: str) -> Result:
    def send(db: Records) -> Result:
        mail.send(customer(db, customer_id)["email"], "Update your card", "https://larkspur.example/billing/card")
        return {}

    return once(idempotency_key, send)


def plans() -> Result:
    with records() as db:
        rows = db.execute("SELECT name, cents FROM plans ORDER BY cents").fetchall()
        return {"all": [{"plan": row["name"], "monthly": price(row["cents"])} for row in rows]}


def quote_plan(customer_id: str, plan: str) -> Result:
    with records() as db:
        account = customer(db, customer_id)
        is_current = account["plan"] == plan and account["status"] != "cancelled"
        return {"is_current": is_current, "monthly": _plan_price(db, plan), "starts": day(account["renews"])}


def change_plan(customer_id: str, plan: str, idempotency_key: str) -> Result:
    def change(db: Records) -> Result:
        status = customer(db, customer_id)["status"]
        update(db, customer_id, plan=plan, status="active" if status == "cancelled" else status)
        return {}

    return once(idempotency_key, change)


def cancel_plan(customer_id: str, idempotency_key: str) -> Result:
    def cancel(db: Records) -> Result:
        update(db, customer_id, status="cancelled")
        return {}

    return once(idempotency_key, cancel)


def _invoice(db: Records, customer_id: str, invoice_id: str) -> Result:
    # Someone else's invoice gets the same answer as one that does not exist.
    query = "SELECT * FROM invoices WHERE id = ? AND customer = ?"
    if row := db.execute(query, [invoice_id, customer(db, customer_id)["id"]]).fetchone():
        return dict(row)
    raise Declined(f"I can't find {invoice_id} on your account. If you have another number, just send it.")


def _shown(invoice: Result) -> Result:
    return {
        "id": invoice["id"],
        "item": invoice["item"],
        "cents": invoice["cents"],
        "amount": price(invoice["cents"]),
        "issued": day(invoice["issued"]),
        "due": day(invoice["due"]),
        "status": invoice["status"],
    }


def _plan_price(db: Records, plan: str) -> str:
    return price(db.execute("SELECT cents FROM plans WHERE name = ?", [plan]).fetchone()["cents"])


def _lift_suspension(db: Records, customer_id: str) -> bool:
    was_suspended = bool(customer(db, customer_id)["status"] == "suspended")
    if was_suspended:
        update(db, customer_id, status="active")
    return was_suspended
