"""Replaying what a test has stored."""

from supportbot.config.loader import load_flows
from supportbot.replay.player import Player
from supportbot.replay.yaml_tests import read_test
from supportbot.understanding.reading.reader import Reader
from tests.support.flows import HOTEL


def differences(replayed):
    return [[(each.what, each.was, each.now) for each in turn.differences] for turn in replayed]


async def play(path, flows=HOTEL):
    loaded = load_flows(flows)
    return [turn async for turn in Player(Reader.for_flows(loaded)).play(read_test(path))]
