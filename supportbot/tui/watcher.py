"""Notices when the flows are saved."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path

POLL_SECONDS = 0.5
_WATCHED = ("*.[yY]*[mM][lL]", "*.py", "*.csv", "knowledge/**/*")


async def file_changes(folder: Path) -> AsyncIterator[None]:
    """Yields once the files have changed and then stood still, since editors save in several steps."""
    loaded = seen = await asyncio.to_thread(_stamps, folder)
    while True:
        await asyncio.sleep(POLL_SECONDS)
        before, seen = seen, await asyncio.to_thread(_stamps, folder)
        if seen == before != loaded:
            loaded = seen
            yield


def _stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for path in (path for pattern in _WATCHED for path in folder.glob(pattern) if not path.name.startswith(".")):
        with suppress(OSError):  # The file may have gone since it was listed.
            stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
    return stamps
