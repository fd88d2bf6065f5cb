"""The systems of a small hotel, in memory. Tests read `calls` and plant `faults`."""

from supportbot import Declined

GUESTS = [
    {"customer_id": "g1", "email": "ines@example.org", "name": "Inês Duarte"},
    {"customer_id": "g2", "email": "kofi@example.org", "name": "Kofi Mensah"},
]
calls = []
faults = {}
"""By action: what to run just after it has taken effect."""
deposits = {}
codes = {}


def reset():
    for held in (calls, faults, deposits, codes):
        held.clear()


def made(name):
    return [arguments for called, arguments in calls if called == name]


def _record(name, **arguments):
    calls.append((name, arguments))
    faults.get(name, lambda: None)()


def find_guest(email=None, customer_id=None):
    return next((guest for guest in GUESTS if email == guest["email"] or customer_id == guest["customer_id"]), None)


def send_code(email, code):
    codes[email] = code
    _record("send_code", email=email)


async def look_up(booking):
    if booking == "BK-0000":
        raise Declined("There is no such booking.")
    _record("look_up", booking=booking)
    return {"room": "Garden room", "deposit": deposits.get(booking, 80)}


def return_deposit(booking, idempotency_key):
    _record("return_deposit", booking=booking, key=idempotency_key)
    return {"reference": "R-77"}


def book_taxi(day, idempotency_key):
    _record("book_taxi", day=day, key=idempotency_key)


def latest_booking():
    return {"booking": "BK-9999"}


def points(customer_id):
    _record("points", customer_id=customer_id)
    return {"balance": {"g1": 120, "g2": 45}[customer_id]}


def open_safe(safe_pin):
    _record("open_safe", safe_pin=safe_pin)
    return {"note": f"opened with {safe_pin}"}
