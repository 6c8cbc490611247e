"""Running one job in an interpreter of its own, so that its memory, GPU and crashes end with it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from rawsense.jobs.folder import mark_lost, outcome
from rawsense.jobs.gpus import free_gpu
from rawsense.jobs.job import Job

THREAD_LIMITS = ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS")
RECORDED, REFUSED = 3, 4  # exit codes: the job stored its own failure; it was not allowed into its folder


@dataclass(frozen=True)
class Placement:
    config_dir: Path | None
    launcher: int | None  # the process that the job must not outlive; None where a cluster's scheduler owns the job
    threads: int | None = None  # its share of the cores


def alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _environment(placement: Placement, gpu: str | None) -> dict[str, str]:
    env = {
        "TF_CPP_MIN_LOG_LEVEL": "1",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        "KERAS_BACKEND": "tensorflow",
        **os.environ,
    }
    if placement.threads:
        env |= dict.fromkeys(THREAD_LIMITS, str(placement.threads))
    if gpu is not None:
        env |= {"CUDA_VISIBLE_DEVICES": gpu, "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}
    return env | {"PYTHONUTF8": "1"}


def _wait(child: subprocess.Popen[bytes], order: bytes) -> None:
    """Closing the job's standard input asks it to stop. That works on every system, and also if we are killed."""
    assert child.stdin
    try:
        child.stdin.write(order + b"\n")
        child.stdin.flush()
        child.wait()
    finally:
        child.stdin.close()
        child.wait()


def run_job(job: Job, placement: Placement) -> str:
    """Run `job` to its end, and return its status."""
    job.folder.mkdir(parents=True, exist_ok=True)
    if job.title:
        print(f"Starting {job.folder.name}  {job.title}", file=sys.stderr, flush=True)
    order = json.dumps({"job": asdict(job), **asdict(placement)}, default=str).encode()
    on_cpu = job.config["device"] == "cpu"
    claims = job.verb == "train" and not on_cpu and placement.launcher is not None
    with (
        free_gpu(job.config["jobs_per_gpu"]) if claims else nullcontext("-1" if on_cpu else None) as gpu,
        (job.folder / "job.log").open("ab") as log,
    ):
        command = [sys.executable, "-P", "-m", "rawsense.jobs.worker"]
        # The job's standard output is our standard error: its way to the user.
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=2, stderr=log, env=_environment(placement, gpu))
        _wait(child, order)
    code = child.returncode
    if code not in (0, RECORDED, REFUSED):
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"ended with exit code {code}"
        hint = " Did memory run out?" if code == -9 else ""
        mark_lost(job, f"The job {how}.{hint} See {job.folder / 'job.log'}.")
    return outcome(job.folder)[0]
