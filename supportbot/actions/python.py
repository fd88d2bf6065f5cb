"""Calls a Python action."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any

from supportbot.config.functions import IDEMPOTENCY_KEY, takes_key


class ActionExited(Exception):
    """The function raised what would end the whole program, such as `SystemExit` or a Rust extension's panic."""


async def call_python(function: Callable[..., Any], inputs: Mapping[str, Any], key: str) -> object:
    arguments = {**inputs, **({IDEMPOTENCY_KEY: key} if takes_key(function) else {})}
    try:
        result = (
            function(**arguments) if inspect.iscoroutinefunction(function) else await _in_thread(function, arguments)
        )
        return await result if inspect.isawaitable(result) else result
    except (Exception, asyncio.CancelledError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        raise ActionExited(repr(error)) from None


def _in_thread(function: Callable[..., Any], arguments: Mapping[str, Any]) -> asyncio.Future[object]:
    """A thread of its own, since a function that hangs would use up a pool and keep the program from ending."""
    future: Future[object] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function(**arguments))
        except StopIteration as error:  # a future can't carry one
            future.set_exception(RuntimeError(repr(error)))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)
