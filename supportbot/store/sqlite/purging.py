"""Takes what is left of deleted rows out of a database that is in use, in steps too short to hold anyone up.

`secure_delete` zeroes a deleted row. Its words stay in the search index, old pages stay in the log, and a row that was
once moved between pages can have left a copy in a page's unused middle. VACUUM would clear those, but it locks the
file throughout and needs twice its space.
"""

import asyncio
import os
import sqlite3
import struct
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import BinaryIO

from supportbot.errors import StoreError
from supportbot.store.sqlite import file
from supportbot.store.sqlite.worker import Worker

PAGES_IN_A_STEP = 200
# A b-tree page's first byte gives the length of its header (sqlite.org/fileformat.html). Any other page starts with a
# page number or with zeros, so its first byte is none of these while there are fewer than 2**25 pages.
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
_MOST_PAGES = 2**25


async def purge(worker: Worker, path: Path) -> None:
    pages = -PAGES_IN_A_STEP  # A negative number begins a merge of the whole index, and a positive one goes on.
    while await _with_pause(worker.write(partial(_merge_index, pages), then=lambda: None)):
        pages = PAGES_IN_A_STEP
        await worker.run(file.empty_log)
    await _retry_while_busy(worker, file.empty_log)
    unclean = await worker.run(partial(_pages_with_leftovers, path))
    for start in range(0, len(unclean), PAGES_IN_A_STEP):
        await _retry_while_busy(worker, partial(_zero_leftovers, path, unclean[start : start + PAGES_IN_A_STEP]))
    await _retry_while_busy(worker, file.empty_log)


async def _with_pause(work: asyncio.Future[bool] | asyncio.Task[bool]) -> bool:
    """Pauses for as long as the work took, so that others get the database half of the time."""
    began = time.monotonic()
    outcome = await work
    await asyncio.sleep(time.monotonic() - began)
    return outcome


async def _retry_while_busy(worker: Worker, work: Callable[[sqlite3.Connection], bool]) -> None:
    deadline = time.monotonic() + file.BUSY_SECONDS
    while not await _with_pause(asyncio.create_task(worker.run(work))):
        if time.monotonic() > deadline:
            raise StoreError("Erased, but another program is reading the old data. Close it and run this again.")


def _merge_index(pages: int, db: sqlite3.Connection) -> bool:
    """Returns whether there was anything left to merge."""
    before = db.total_changes
    db.execute("INSERT INTO turns_fts (turns_fts, rank) VALUES ('merge', ?)", [pages])
    return db.total_changes - before > 1


def _pages_with_leftovers(path: Path, db: sqlite3.Connection) -> list[int]:
    [(count,)] = db.execute("PRAGMA page_count")
    if count >= _MOST_PAGES:
        raise StoreError("Erased, but the file is too large to be cleaned while in use. Stop the bot, and VACUUM it.")
    return [number for number, _, _ in _leftovers(path, db, range(1, count))]


def _zero_leftovers(path: Path, pages: list[int], db: sqlite3.Connection) -> bool:
    """Writing to the file directly is safe here: with the write lock held and the log empty, SQLite leaves it alone."""
    file.empty_log(db)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if Path(f"{path}-wal").stat().st_size:
            return False
        for _, start, end in [*_leftovers(path, db, pages)]:
            _raw_file(path).seek(start)
            _raw_file(path).write(bytes(end - start))
        os.fsync(_raw_file(path))
        # A commit makes other connections drop their cached copies of these pages. `shrink_memory` drops ours.
        db.execute("UPDATE marks SET value = 1 - value WHERE name = 'probe'")
    db.execute("PRAGMA shrink_memory")
    return True


def _leftovers(path: Path, db: sqlite3.Connection, pages: Iterable[int]) -> Iterator[tuple[int, int, int]]:
    """Yields each page whose unused middle is not all zeros, with where that starts and ends in the file."""
    [(size,)] = db.execute("PRAGMA page_size")
    for number in pages:
        _raw_file(path).seek(number * size)
        if (page := _raw_file(path).read(size)) and page[0] in _HEADER_BYTES:
            cells, content = struct.unpack_from(">HH", page, 3)
            start, end = _HEADER_BYTES[page[0]] + 2 * cells, content or size
            if page[start:end].strip(b"\0"):
                yield number, number * size + start, number * size + end


def _raw_file(path: Path) -> BinaryIO:
    return _kept_open(path, path.stat().st_ino)


@cache
def _kept_open(path: Path, inode: int) -> BinaryIO:
    """The file is never closed, since that would drop the locks that this process's connections have on it."""
    return path.open("r+b", buffering=0)
