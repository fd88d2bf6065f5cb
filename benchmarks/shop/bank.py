"""A bank that notes every call and refuses none, so that only the bot can prevent a second payment."""

import os
import time
from pathlib import Path

NETWORK_SECONDS = 0.005


def pay(order, idempotency_key):
    time.sleep(NETWORK_SECONDS)
    with Path(os.environ["SUPPORTBOT_HOME"], "ledger.txt").open("a") as ledger:
        ledger.write(f"{order} {idempotency_key}\n")
    time.sleep(NETWORK_SECONDS)


def kill_the_process():
    os._exit(9)
