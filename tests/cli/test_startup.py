"""What a launch loads before its first reply."""

import subprocess
import sys

import pytest

ON_FIRST_USE = {"anthropic", "textual", "fastapi", "psycopg", "mcp", "phonenumbers", "email_validator", "stdnum"}


@pytest.mark.slow
def test_a_first_reply_waits_for_no_library_that_it_does_not_use():
    command = [sys.executable, "-X", "importtime", "-m", "supportbot", "chat"]
    result = subprocess.run(command, input="I was charged twice\n", capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("billing:") and "onnxruntime" in imported
    assert not ON_FIRST_USE & imported
