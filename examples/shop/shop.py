"""The shop's records and its rules. Changes last until the program ends.

Set SHOP_RECORDS to use another file of the same shape.
"""

import json
import os
from pathlib import Path
from typing import Any

from supportbot import Declined

Record = dict[str, Any]
RECORDS: Record = json.loads(
    Path(os.environ.get("SHOP_RECORDS") or Path(__file__).with_name("records.json")).read_bytes()
)
_ADDRESS_KEYS = {"address1": "line1", "address2": "line2", "city": "city", "state": "region", "zip": "postcode"}


def find(email: str = "", name: str = "", zip: str = "", customer_id: str = "") -> Record | None:
    for user in RECORDS["users"].values():
        full_name = "{first_name} {last_name}".format(**user["name"])
        is_named = (name.casefold(), zip) == (full_name.casefold(), user["address"]["zip"])
        if is_named or email == user["email"].lower() or customer_id == user["user_id"]:
            return {"customer_id": user["user_id"], "name": full_name, "email": user["email"]}
    return None


def account(customer_id: str) -> Record:
    user = RECORDS["users"][customer_id]
    orders = [order(customer_id, order_id) for order_id in user["orders"]]
    summaries = [{key: each[key] for key in ("order_id", "status", "total", "address", "lines")} for each in orders]
    return {
        "email": user["email"],
        "address": _address(user["address"]),
        "payments": [_payment(user, payment) for payment in user["payment_methods"]],
        "orders": summaries,
        # A customer can name an order that is past cancelling, and so hear why, but isn't offered it.
        "orders_to_cancel": [each | {"_unoffered": each["status"] != "pending"} for each in summaries],
        "lines": [
            line | {"order_id": each["order_id"], "status": each["status"]} for each in orders for line in each["lines"]
        ],
        "other_addresses": _addresses(customer_id, but=[user["address"]]),
    }


def order(customer_id: str, order_id: str) -> Record:
    found = _order(customer_id, order_id)
    payments = [each for each in found["payment_history"] if each["transaction_type"] == "payment"]
    user, paid_with = RECORDS["users"][customer_id], found.get("paid_with", payments[0]["payment_method_id"])
    return {
        "order_id": order_id,
        "status": found["status"],
        "address": _address(found["address"]),
        "lines": [item | {"line": f"{order_id}/{number}"} for number, item in enumerate(found["items"], 1)],
        "total": round(sum(item["price"] for item in found["items"]), 2),
        "paid_with": _payment(user, paid_with),
        "payments": [_payment_choice(user, each, is_original=each == paid_with) for each in user["payment_methods"]],
        "tracking": [number for parcel in found["fulfillments"] for number in parcel["tracking_id"]],
    }


def addresses(customer_id: str, order_ids: list[str]) -> Record:
    """Those on file, other than where all of these orders already go."""
    first, *others = (_order(customer_id, order_id)["address"] for order_id in order_ids)
    return {"on_file": _addresses(customer_id, but=[first] if all(each == first for each in others) else [])}


def catalogue() -> Record:
    return {"products": [{"product_id": key, "name": each["name"]} for key, each in RECORDS["products"].items()]}


def in_stock(product_id: str) -> Record:
    variants = RECORDS["products"][product_id]["variants"].values()
    return {
        "variants": [{key: it[key] for key in ("item_id", "options", "price")} for it in variants if it["available"]]
    }


def alternatives(customer_id: str, line: str) -> Record:
    """An item can be changed only for another version of the same product."""
    item = _item(_order(customer_id, line.partition("/")[0]), line)
    return {
        "variants": [each for each in in_stock(item["product_id"])["variants"] if each["item_id"] != item["item_id"]]
    }


def cancel_pending_order(customer_id: str, order_id: str, reason: str) -> Record:
    paid = order(customer_id, order_id)
    found = _order(customer_id, order_id, "pending")
    _charge(customer_id, found, paid["paid_with"]["id"], -paid["total"])
    found |= {"status": "cancelled", "cancel_reason": reason}
    return {}


def return_delivered_order_items(customer_id: str, order_id: str, lines: list[str], payment: str) -> Record:
    found = _order(customer_id, order_id, "delivered")
    if payment != order(customer_id, order_id)["paid_with"]["id"] and not payment.startswith("gift_card"):
        raise Declined("A refund can go only to a gift card or to what paid for the order.")
    items = [_item(found, line) for line in lines]
    found |= {"status": "return requested", "return_items": sorted(it["item_id"] for it in items), "refund_to": payment}
    return {"refund": round(sum(item["price"] for item in items), 2)}


def change_order_items(customer_id: str, order_id: str, lines: list[str], new_items: list[str], payment: str) -> Record:
    """A pending order is changed on the spot, and a delivered one once its items are back. Either only once."""
    found = _order(customer_id, order_id, "pending", "delivered")
    old = [_item(found, line) for line in lines]
    new = [RECORDS["products"][it["product_id"]]["variants"].get(key) for it, key in zip(old, new_items, strict=False)]
    if len(new_items) != len(old) or not all(each and each["available"] for each in new):
        raise Declined("Each item needs a replacement that is in stock, and of the same product.")
    difference = round(sum(each["price"] for each in new) - sum(each["price"] for each in old), 2)
    _check_balance(customer_id, payment, difference)
    if found["status"] == "delivered":
        swaps = sorted([one["item_id"], other["item_id"]] for one, other in zip(old, new, strict=True))
        found |= {"status": "exchange requested", "exchanges": swaps, "exchange_payment": payment}
        return {"status": "set up for the exchange", "difference": difference}
    _charge(customer_id, found, payment, difference)
    for item, variant in zip(old, new, strict=True):
        item |= {key: variant[key] for key in ("item_id", "options", "price")}
    found["status"] = "pending (item modified)"
    return {"status": "changed", "difference": difference}


def modify_pending_order_payment(customer_id: str, order_id: str, payment: str) -> Record:
    paid = order(customer_id, order_id)
    found = _order(customer_id, order_id, "pending")
    _check_balance(customer_id, payment, paid["total"])
    _charge(customer_id, found, payment, paid["total"])
    _charge(customer_id, found, paid["paid_with"]["id"], -paid["total"])
    found["paid_with"] = payment
    return {}


def modify_pending_order_address(customer_id: str, order_id: str, address: Record) -> Record:
    _order(customer_id, order_id, "pending")["address"] = _stored(address)
    return {}


def modify_user_address(customer_id: str, address: Record) -> Record:
    RECORDS["users"][customer_id]["address"] = _stored(address)
    return {}


def _order(customer_id: str, order_id: str, *statuses: str) -> Record:
    found: Record | None = RECORDS["orders"].get(order_id)
    if not found or found["user_id"] != customer_id:
        raise Declined(f"I can't find {order_id} on your account.")
    if statuses and found["status"] not in statuses:
        raise Declined(f"I can't do that with {order_id}, as its status is now {found['status']}.")
    return found


def _item(found: Record, line: str) -> Record:
    items: dict[str, Record] = {f"{found['order_id']}/{at}": item for at, item in enumerate(found["items"], 1)}
    if line not in items:
        raise Declined(f"{line} is no line of {found['order_id']}.")
    return items[line]


def _payment(user: Record, payment: str) -> Record:
    method: Record = user["payment_methods"][payment]
    names = {"gift_card": "gift card", "paypal": "PayPal account"}
    name = names.get(method["source"]) or f"{method['brand'].title()} credit card ending {method['last_four']}"
    return {"name": name} | {key: method[key] for key in ("id", "source", "balance") if key in method}


def _payment_choice(user: Record, payment: str, *, is_original: bool) -> Record:
    method = _payment(user, payment)
    aliases = ["store credit", "voucher"] * (method["source"] == "gift_card") + ["used before"] * is_original
    return method | {"original": is_original, "aliases": aliases}


def _check_balance(customer_id: str, payment: str, amount: float) -> None:
    balance = RECORDS["users"][customer_id]["payment_methods"][payment].get("balance")
    if balance is not None and balance < amount:
        raise Declined(f"That gift card has ${balance:,.2f} left, which doesn't cover ${amount:,.2f}.")


def _charge(customer_id: str, found: Record, payment: str, amount: float) -> None:
    """A negative amount is a refund."""
    kind, method = "payment" if amount > 0 else "refund", RECORDS["users"][customer_id]["payment_methods"][payment]
    found["payment_history"].append({"transaction_type": kind, "amount": abs(amount), "payment_method_id": payment})
    if "balance" in method:
        method["balance"] = round(method["balance"] - amount, 2)


def _addresses(customer_id: str, but: list[Record]) -> list[Record]:
    """Each with what was sent there, by which a customer may point at it."""
    user = RECORDS["users"][customer_id]
    orders = [RECORDS["orders"][order_id] for order_id in user["orders"]]
    found = []
    for stored in {str(sorted(each["address"].items())): each["address"] for each in [user, *orders]}.values():
        sent = [each for each in orders if each["address"] == stored]
        label = "default address" if stored == user["address"] else f"as on {', '.join(it['order_id'] for it in sent)}"
        things = [{"name": item["name"]} for each in sent for item in each["items"]]
        orders_sent = [each["order_id"] for each in sent]
        found += [_address(stored) | {"label": label, "order_id": orders_sent, "sent": things}] * (stored not in but)
    return found


def _address(stored: Record) -> Record:
    return {key: stored[key] for key in _ADDRESS_KEYS}


def _stored(address: Record) -> Record:
    country = "USA" if address["country"] == "US" else address["country"]
    return {key: address[part] or "" for key, part in _ADDRESS_KEYS.items()} | {"country": country}
