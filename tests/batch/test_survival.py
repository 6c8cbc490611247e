"""Jobs that fail, are killed or lose their launcher."""

import csv
import errno
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

import hw
from hw.recording import Journal
from rawsense.checkpoint import Checkpoint
from rawsense.entry.compose import Composer
from rawsense.jobs import worker
from rawsense.jobs.gpus import free_gpu
from rawsense.jobs.job import plan
from rawsense.results import read_results
from tests.support.runs import evaluated

TESTS = Path(__file__).parents[1]
LINEAR = ["--config-dir", TESTS / "example", "model=linear"]
JOBLIB = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


def start(*words):
    command = [sys.executable, "-m", "rawsense", *map(str, words)]
    return psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(processes):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(running, processes))


def kill_all(launcher):
    family = [*launcher.children(recursive=True), launcher]
    for process in family:
        process.kill()
    launcher.communicate()
    wait_for(lambda: gone(family))


def recorded_seconds(folder):
    part = folder / "recording.part"
    return part.stat().st_size / 8e6 if part.exists() else 0


@pytest.mark.slow
@posix
def test_twelve_jobs_with_one_raising_and_one_killed(cli, motion_run, tmp_path):
    words = ["acquire", "-m", f"run={motion_run}", "--config-dir", TESTS / "support" / "faulty", "hardware=faulty"]
    words += ["seed=range(12)", "duration=0.1", "record=false", f"out={tmp_path}", *JOBLIB]
    summary = cli(*words, ok=False, env={"RAISE_AT_SEED": "2", "DIE_AT_SEED": "5"}).stderr
    assert summary.count("\nfinished") == 10 and "2 of 12 jobs" in summary
    assert "seed=2  RuntimeError: the lamp blew" in summary and "seed=5  The job was killed by SIGKILL" in summary
    with (tmp_path / "table.csv").open() as file:
        assert next(csv.DictReader(file))["seeds"] == "10"
    assert cli(*words, "trust=true").stderr.count("Starting") == 2


@pytest.mark.slow
def test_training_killed_twenty_times_equals_an_unbroken_run(cli, tmp_path):
    words = ["train", *LINEAR, "trainer.epochs=300", "dataset.limit=1000", "trainer.compile=false"]
    cli(*words, f"out={tmp_path / 'whole'}")
    out, rng, log = tmp_path / "broken", random.Random(0), tmp_path / "broken" / "job.log"
    for _ in range(20):
        done = log.read_text().count("epoch ") if log.exists() else 0
        launcher = start(*words, f"out={out}")
        wait_for(lambda done=done: log.exists() and log.read_text().count("epoch ") > done)
        time.sleep(rng.uniform(0, 0.12))
        kill_all(launcher)
        assert read_results(out).status == "running" and Checkpoint.load(out).epoch > 0
    assert "Resuming" in cli(*words, f"out={out}").stderr
    whole, broken = (read_results(folder).arrays for folder in (tmp_path / "whole", out))
    np.testing.assert_array_equal(broken["predictions/probabilities"], whole["predictions/probabilities"])


@pytest.mark.slow
def test_acquisition_killed_twenty_times_keeps_its_signal(motion_run, tmp_path):
    rng = random.Random(1)
    for attempt in range(20):
        out = tmp_path / str(attempt)
        launcher = start("acquire", f"run={motion_run}", "hardware.paced=true", "duration=60", f"out={out}")
        wait_for(lambda out=out: recorded_seconds(out) > 0)
        began = time.monotonic()
        time.sleep(rng.uniform(0.1, 1.5))
        lasted = time.monotonic() - began
        kill_all(launcher)
        seconds = hw.read_trace(out / "results.h5").samples.shape[1] / 2e6
        assert seconds > lasted - 1
        assert evaluated(tmp_path / "eval", run=motion_run, input=out).metrics["objects"] >= int(78 * seconds) - 1


@posix
@pytest.mark.parametrize(
    ("number", "launcher"),
    [
        ("SIGINT", []),
        pytest.param("SIGTERM", [], marks=pytest.mark.slow),
        pytest.param("SIGKILL", [], marks=pytest.mark.slow),
        pytest.param("SIGKILL", ["-m", "seed=0,1", *JOBLIB], marks=pytest.mark.slow),
    ],
)
def test_a_job_ends_with_its_launcher_and_keeps_its_data(motion_run, tmp_path, number, launcher):
    process = start("acquire", f"run={motion_run}", "hardware.paced=true", "duration=60", f"out={tmp_path}", *launcher)
    wait_for(lambda: sum(recorded_seconds(part.parent) > 0.3 for part in tmp_path.rglob("*.part")) > bool(launcher))
    family = process.children(recursive=True)
    process.send_signal(getattr(signal, number))
    wait_for(lambda: gone(family), 60)
    assert "Traceback" not in process.communicate()[1] and process.returncode
    for path in tmp_path.rglob("results.h5"):
        results = read_results(path.parent)
        assert results.status == "interrupted" and len(results.arrays["decisions/time"]) > 0
        assert 600_000 < hw.read_trace(path).samples.shape[1] < 60 * 2e6


@pytest.mark.slow
def test_a_folder_has_one_writer(cli, motion_run, tmp_path):
    words = [
        "acquire",
        "-m",
        f"run={motion_run}",
        "hardware.paced=true",
        "duration=60",
        "record=false",
        f"out={tmp_path}",
    ]
    first = start(*words)
    wait_for(lambda: any(tmp_path.glob("*/results.h5")))
    assert "Another rawsense is writing" in cli(*words, ok=False).stderr
    kill_all(first)


def test_a_full_disk_keeps_what_was_recorded(motion_run, tmp_path, monkeypatch):
    append = Journal.append

    def until_full(journal, block):
        if journal.rows:
            raise OSError(errno.ENOSPC, "No space left on device")
        append(journal, block)

    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Journal, "append", until_full)
    monkeypatch.setattr(worker, "store_journal", no_room)
    with Composer(None) as composer:
        job = plan(composer.job("acquire", {"run": str(motion_run)}), tmp_path)
    job.folder.mkdir()
    assert worker.work(job) != 0
    assert "disk is full" in read_results(job.folder).attrs["cause"]
    assert hw.read_trace(job.folder).samples.shape == (2, 1_000_000)


def test_gpus_are_spread_before_they_are_shared(monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    monkeypatch.setattr("rawsense.jobs.gpus.user_cache_path", lambda *_, **__: tmp_path)
    with free_gpu(2) as first, free_gpu(2) as second:
        with free_gpu(2) as third, free_gpu(2) as fourth:
            assert [first, second, third, fourth] == ["2", "5", "2", "5"]
        with free_gpu(2) as again:
            assert again == "2"


@pytest.mark.slow
def test_a_job_that_asks_for_a_missing_gpu_fails(cli):
    assert "finds no GPU" in cli("train", *LINEAR, "device=gpu", ok=False, env={"CUDA_VISIBLE_DEVICES": ""}).stderr
