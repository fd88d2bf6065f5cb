"""The test bots' folders, and readers that tests share."""

from functools import cache
from pathlib import Path

from supportbot.config.loader import load_flows
from supportbot.system import paths
from supportbot.understanding.reading.reader import Reader

ROOT = Path(__file__).parents[2]
HOTEL, BISTRO, LIBRARY = (ROOT / "tests/bots" / name for name in ("hotel", "bistro", "library"))
UNCHANGING = {HOTEL, BISTRO, LIBRARY, paths.DEMO_FLOWS}


def share_reader(folder):
    UNCHANGING.add(folder)
    return folder


@cache
def reader_of(folder, for_flows=Reader.for_flows):
    return for_flows(load_flows(folder))
