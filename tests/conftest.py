"""What all tests share: the command line as users run it, and the real data where it is present."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def cli(tmp_path_factory):
    """Run `rawsense WORDS...` in an empty folder. With ok=False it must fail in one line, without a traceback."""
    folder = tmp_path_factory.mktemp("cwd")

    def run(*words, ok=True, env=None):
        command = [sys.executable, "-m", "rawsense", *map(str, words)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=folder, env=os.environ | (env or {}))
        assert (done.returncode == 0) == ok, done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        assert "report could not be drawn" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def real_data():
    """`real_data("mnist")` is that folder of $RAWSENSE_DATA, or skips the test."""

    def find(name):
        root = os.environ.get("RAWSENSE_DATA")
        if not root or not Path(root, name).exists():
            pytest.skip(f"needs the real data set {name} in $RAWSENSE_DATA")
        return Path(root, name)

    return find
