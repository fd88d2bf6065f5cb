"""A garage's systems. Tests read `calls`, and put a coroutine function in `instead` to answer for an action."""

calls = []
instead = {}


def reset():
    calls.clear()
    instead.clear()


async def _answer(name, usual):
    calls.append(name)
    return (await instead[name]() if name in instead else None) or usual


async def stock(plate):
    return await _answer("stock", {"in_stock": True, "price": int(plate[-3:]), "supplier": "Acme"})


async def diary():
    return await _answer("diary", {"day": "2027-03-04"})


async def history(customer_id):
    return await _answer("history", {"visits": [f"visit {number} of {customer_id}".ljust(80) for number in range(400)]})


async def reserve(plate):
    return await _answer("reserve", {"shelf": "C4"})


async def label(remark):
    return await _answer("label", {})
