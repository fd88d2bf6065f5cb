"""The systems of a small lending library, in memory. Tests read `calls` and plant `faults`."""

from itertools import product

from supportbot import Declined

MEMBERS = [
    {"customer_id": "m1", "email": "wren@example.org", "name": "Wren Okafor", "card": "4410027"},
    {"customer_id": "m2", "email": "jonas@example.org", "name": "Jonas Lind", "card": "5520038"},
]
LOANS = [
    {"id": id, "title": title, "author": author, "due": due, "fee": fee, "edition": {"binding": binding, "print": size}}
    for id, title, author, due, fee, binding, size in [
        ("L-101", "Pocket Atlas", "Mira Solberg", "2027-03-09", 1.5, "paperback", "regular"),
        ("L-102", "Winter Garden", "Tomas Reyes", "2027-03-02", 4, "hardback", "regular"),
        ("L-103", "Kitchen Garden", "Ada Whitlock", "2027-03-20", 2.25, "paperback", "large"),
        ("L-104", "Sea Shanties", "Tomas Reyes", "2027-03-15", 12, "hardback", "large"),
    ]
]
HOME = {"line1": "4 Larch Lane", "city": "Salem", "region": "OR", "postcode": "97301", "label": "home address"}
WORK = {"line1": "900 Mill Street", "line2": "Suite 12", "city": "Eugene", "region": "OR", "postcode": "97401"}
ADDRESSES = [HOME, WORK]
calls = []
faults = {}
"""By loan: what its renewal raises."""
codes = {}


def reset():
    for held in (calls, faults, codes):
        held.clear()


def made(name):
    return [arguments for called, *arguments in calls if called == name]


def find(**details):
    return next((member for member in MEMBERS if details.items() <= member.items()), None)


def send_code(email, code):
    codes[email] = code


def shelf(customer_id):
    loans = LOANS if customer_id == "m1" else []
    return {"loans": loans, "addresses": ADDRESSES, "tier": "basic", "history": [{"unused": n} for n in range(99)]}


def stock():
    kinds = product(["history", "poetry", "science"], ["English", "French", "German"], range(5))
    return {
        "titles": [
            {"id": f"T{number}", "name": f"Volume {chr(65 + n)}", "genre": genre, "language": language}
            for number, (genre, language, n) in enumerate(kinds, 100)
        ]
    }


def printings(loan_id):
    kinds = product(["paperback", "hardback"], ["regular", "large"])
    return {"all": [{"id": f"{loan_id}-{b[0]}{s[0]}", "edition": {"binding": b, "print": s}} for b, s in kinds]}


def renew(customer_id, loan_id, idempotency_key):
    if loan_id in faults:
        raise faults[loan_id]
    calls.append(("renew", loan_id, idempotency_key))


def swap(customer_id, loans, editions, branch):
    if branch == "Harbour":
        raise Declined("Harbour has no room.")
    calls.append(("swap", loans, editions, branch))


def hold(title):
    calls.append(("hold", title))


def post(customer_id, address, tier):
    calls.append(("post", address, tier))


def leave(customer_id):
    calls.append(("leave", customer_id))
