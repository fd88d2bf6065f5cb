"""Calls a Python action under a time limit."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from supportbot.config.functions import IDEMPOTENCY_KEY, load_function, takes_key


class ActionExited(Exception):
    """The function raised what would end the whole program, such as `SystemExit` or a Rust extension's panic."""


async def call_python(reference: str, folder: Path, arguments: Mapping[str, Any], key: str, seconds: float) -> object:
    """Raises TimeoutError after `seconds`, whether or not the function can be stopped."""
    function = load_function(reference, folder)
    call = asyncio.ensure_future(
        _call(function, {**arguments, **({IDEMPOTENCY_KEY: key} if takes_key(function) else {})})
    )
    try:
        # Not `asyncio.timeout`, which would wait for a coroutine that ignores its cancellation.
        await asyncio.wait([call], timeout=seconds)
        if not call.done() or call.cancelled():
            raise TimeoutError(f"no answer within {seconds:g} s")
        return call.result()
    finally:
        call.cancel()


async def _call(function: Callable[..., Any], arguments: Mapping[str, Any]) -> object:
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
