"""Calls a Python action."""

import asyncio
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from supportbot.actions.base import in_own_thread
from supportbot.config.functions import IDEMPOTENCY_KEY, takes_key


class ActionExited(Exception):
    """The function raised something that would end the whole program, such as `SystemExit` or a Rust panic."""


async def call_python(function: Callable[..., Any], inputs: Mapping[str, Any], key: str) -> object:
    arguments = {**inputs, **({IDEMPOTENCY_KEY: key} if takes_key(function) else {})}
    try:
        call = partial(function, **arguments)
        result = call() if inspect.iscoroutinefunction(function) else await in_own_thread(call)
        return await result if inspect.isawaitable(result) else result
    except (Exception, asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        raise ActionExited(repr(error)) from None
