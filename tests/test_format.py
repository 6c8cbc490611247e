"""Files of format version 1, which every later release must open. Never regenerate them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hw
from rawsense.entry.cli import dispatch
from rawsense.results import read_results
from tests.support.runs import evaluated, job_run

STORED = Path(__file__).parent / "format_1"


def test_the_run_gives_its_stored_predictions(tmp_path):
    run = job_run("eval", tmp_path, run=STORED / "run")
    found = run.system.evaluate(run, run.system.data(run).test).arrays["predictions/probabilities"]
    np.testing.assert_allclose(found, read_results(STORED / "run").arrays["predictions/probabilities"], atol=1e-3)


def test_the_recording_gives_its_stored_decisions(tmp_path):
    trace = hw.read_trace(STORED / "recording")
    assert (trace.samples.shape, trace.rate, trace.channels) == ((2, 20_000), 5e5, ["detector", "synch"])
    stored = read_results(STORED / "recording").group("decisions")
    found = evaluated(tmp_path, run=STORED / "run", input=STORED / "recording").group("decisions")
    assert len(stored["time"]) == 3
    for name in ("time", "predicted", "windows/predicted", "windows/confidence"):
        np.testing.assert_allclose(found[name], stored[name], atol=1e-3)


@pytest.mark.parametrize("name", ["run", "recording"])
def test_reports_are_drawn(tmp_path, name):
    dispatch(["report", f"run={shutil.copytree(STORED / name, tmp_path / name)}"])
    assert "data:image/svg" in (tmp_path / name / "report.html").read_text(encoding="utf-8")
