"""What the tests of each database share."""

import asyncio

COMPANY = "Hotel Marisol"
PERSON = "I want to talk to a person"


async def woken(changed):
    await asyncio.wait_for(changed.wait(), 30)
    changed.clear()


async def is_free(store, conversation):
    async with store.lock(conversation, wait=False) as held:
        return held
