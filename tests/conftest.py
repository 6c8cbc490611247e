"""What all tests share: the command line as users run it, and the real data where it is present."""

import functools
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock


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


@pytest.fixture(scope="session")
def trained(cli, tmp_path_factory, worker_id):
    """`trained(NAME, WORDS...)` is the folder of that training, which parallel test workers share."""
    base = tmp_path_factory.getbasetemp()
    base = base if worker_id == "master" else base.parent

    @functools.cache
    def train(name, *words):
        with FileLock(base / f"{name}.lock"):
            cli("train", *words, f"out={base / name}")
        return base / name

    return train


@pytest.fixture(scope="session")
def paper_run(trained):
    return trained("paper run = 论文", "trainer.epochs=12")


@pytest.fixture(scope="session")
def motion_run(trained):
    small = ["model.units=[256,128]", "model.pass_units=[256,128]", "trainer.batch_size=64"]
    return trained("motion", "model=spc/motion", "trainer.epochs=25", *small)
