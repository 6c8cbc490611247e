import csv
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

HERE = Path(__file__).parent
# Runs the sweep, and requeues a running job as soon as that job has a checkpoint.
REQUEUE = """
import pathlib, subprocess, sys, time, psutil
out = pathlib.Path(sys.argv[1])
sweep = subprocess.Popen([sys.executable, "-m", "rawsense", *sys.argv[2:], f"out={out}"])
while sweep.poll() is None and not (saved := list(out.glob("*/checkpoint.npz"))):
    time.sleep(0.05)
for process in psutil.process_iter(["cmdline", "open_files"]):
    files = [file.path for file in process.info["open_files"] or []]
    if "rawsense.jobs.worker" in process.info["cmdline"] and str(saved[0].with_name("job.log")) in files:
        job = "{SLURM_ARRAY_JOB_ID}_{SLURM_ARRAY_TASK_ID}".format(**process.environ())
        subprocess.run(["scontrol", "requeue", job], check=True)
        break
sys.exit(sweep.wait(400))
"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs root, and Slurm's daemons")
def test_a_sweep_on_slurm_survives_a_requeue(tmp_path):
    words = ["train", "-m", "--config-dir", HERE.parent / "example", "model=linear", "model.dropout=0,0.1,0.2,0.3"]
    words += ["trainer.epochs=60", "hydra/launcher=submitit_slurm"]
    with tempfile.TemporaryDirectory() as state:  # a socket's path must be short
        command = ["bash", HERE / "slurm.sh", state, sys.executable, "-c", REQUEUE, tmp_path, *words]
        done = subprocess.run(command, capture_output=True, text=True, timeout=500)
    assert done.returncode == 0, done.stderr
    with (tmp_path / "table.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [(float(row["epochs"]), float(row["accuracy"]) > 0.8) for row in rows] == [(60, True)] * 4
    assert sum("Resuming after epoch" in log.read_text() for log in tmp_path.glob("*/job.log")) == 1
