def book(day, time, people):
    return {}


def refund(order):
    return {}
