"""Finds the Python function that an action names."""

import hashlib
import importlib
import inspect
import sys
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from supportbot.config.base import unknown

IDEMPOTENCY_KEY = "idempotency_key"


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """Raises ValueError, saying what would be right, if there is no such function."""
    where, _, name = reference.rpartition(":")
    if not where or not name:
        raise ValueError(f"'{reference}' names no function; write file.py:function or package.module:function")
    if where.endswith(".py") and not (folder / where).is_file():
        others = [path.name for path in folder.glob("*.py")]
        raise ValueError(unknown("file", where, others) if others else f"unknown file '{where}'; put it in {folder}")
    try:
        module = _import_file((folder / where).resolve()) if where.endswith(".py") else importlib.import_module(where)
    except Exception as error:
        raise ValueError(f"{where} can't be imported ({type(error).__name__}: {error}); mend it first") from None
    function: object = getattr(module, name, None)
    if not callable(function):
        raise ValueError(unknown("function", name, dict(inspect.getmembers(module, inspect.isfunction))))
    return function


@cache
def takes_key(function: Callable[..., Any]) -> bool:
    return IDEMPOTENCY_KEY in inspect.signature(function).parameters


def check_arguments(function: Callable[..., Any], given: Collection[str]) -> None:
    """Raises ValueError unless the function can be called with just these keyword arguments."""
    names = [*given, IDEMPOTENCY_KEY] if takes_key(function) else given
    try:
        inspect.signature(function).bind(**dict.fromkeys(names))
    except TypeError as error:
        passed = ", ".join(given) or "no arguments"
        raise ValueError(f"the function will be called with {passed}, but: {error}; make the two agree") from None


def _import_file(path: Path) -> ModuleType:
    """Imports a file by its path. The module is reused until the file changes."""
    name = f"supportbot_actions_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"  # Bots share file names.
    source, earlier = path.read_bytes(), sys.modules.get(name)
    if earlier and earlier.__dict__.get("__source__") == source:
        return earlier
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # This lets the file import its neighbours.
    module = sys.modules[name] = ModuleType(name)
    module.__dict__.update(__file__=str(path), __source__=source)
    try:
        exec(compile(source, path, "exec"), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module
