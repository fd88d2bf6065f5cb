"""The errors that a program can catch."""

import pickle

import pytest

from supportbot import Claimed, ConfigError, MessageRefused, StoreError


@pytest.mark.parametrize(
    "error", [Claimed("Ben"), ConfigError("one", "two"), MessageRefused("too_long", "Too long."), StoreError("Full.")]
)
def test_an_error_crosses_to_another_process_whole(error):
    copy = pickle.loads(pickle.dumps(error))
    assert (type(copy), str(copy), copy.code, vars(copy)) == (type(error), str(error), error.code, vars(error))
