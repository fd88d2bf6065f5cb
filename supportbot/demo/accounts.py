"""Customers, their sign-in and their details."""

from supportbot import Declined
from supportbot.demo import mail
from supportbot.demo.records import Records, Result, customer, once, open_ticket, records, update

RESET_LINK = "https://larkspur.example/reset"


def find_customer(email: str | None = None, customer_id: str | None = None) -> Result:
    with records() as db:
        query = "SELECT id AS customer_id, name, email FROM customers WHERE email = ? OR id = ?"
        return dict(db.execute(query, [email, customer_id]).fetchone() or {})


def send_code(email: str, code: str) -> None:
    mail.send(email, "Your Larkspur verification code", f"Code: {code}")


def profile(customer_id: str) -> Result:
    with records() as db:
        account = customer(db, customer_id)
        return {key: account[key] for key in ("name", "email", "username", "phone", "two_factor", "status")}


def mail_reset_link(customer_id: str, idempotency_key: str) -> Result:
    def send(db: Records) -> Result:
        mail.send(customer(db, customer_id)["email"], "Choose a new password", RESET_LINK)
        return {}

    return once(idempotency_key, send)


def reset_two_factor(customer_id: str, idempotency_key: str) -> Result:
    return _change(idempotency_key, customer_id, "Two-factor sign-in was turned off", two_factor=False)


def secure_account(customer_id: str, idempotency_key: str) -> Result:
    def secure(db: Records) -> Result:
        mail.send(customer(db, customer_id)["email"], "We signed you out everywhere", RESET_LINK)
        return open_ticket(db, customer_id, "Suspected break-in")

    return once(idempotency_key, secure)


def change_email(customer_id: str, new_email: str, idempotency_key: str) -> Result:
    if find_customer(email=new_email).get("customer_id") not in (None, customer_id):
        raise Declined("I can't use that address. If you have another, just send it.")
    return _change(idempotency_key, customer_id, f"Your email address is now {new_email}", email=new_email)


def change_name(customer_id: str, new_name: str, idempotency_key: str) -> Result:
    return _change(idempotency_key, customer_id, "Your name was changed", name=new_name)


def change_phone(customer_id: str, new_phone: str, idempotency_key: str) -> Result:
    return _change(idempotency_key, customer_id, "Your phone number was changed", phone=new_phone)


def erase_account(customer_id: str, idempotency_key: str) -> Result:
    def erase(db: Records) -> Result:
        account = customer(db, customer_id)
        if db.execute("SELECT 1 FROM invoices WHERE customer = ? AND status = 'unpaid'", [customer_id]).fetchone():
            raise Declined("There's an unpaid invoice on the account, and I can't close it until that is settled.")
        for table, column in (("tickets", "customer"), ("invoices", "customer"), ("customers", "id")):
            db.execute(f"DELETE FROM {table} WHERE {column} = ?", [customer_id])
        mail.send(account["email"], "Your account is closed", "Your notes and personal details have been erased.")
        return {}

    return once(idempotency_key, erase)


def _change(idempotency_key: str, customer_id: str, notice: str, **columns: object) -> Result:
    """The notice goes to the address from before the change, so that its owner learns of a takeover."""

    def change(db: Records) -> Result:
        mail.send(customer(db, customer_id)["email"], notice, "If this wasn't you, tell us at once.")
        update(db, customer_id, **columns)
        return {}

    return once(idempotency_key, change)
