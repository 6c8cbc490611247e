"""Handing out GPUs among the jobs of one machine, through lock files."""

import os
import platform
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from rawsense.console import say


def visible_gpus() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in map(str.strip, listed.split(",")) if gpu and not gpu.startswith("-")]
    if not (tool := shutil.which("nvidia-smi")):
        return []
    answer = subprocess.run([tool, "--query-gpu=index", "--format=csv,noheader"], capture_output=True, text=True)
    return answer.stdout.split() if answer.returncode == 0 else []


def _take(gpus: list[str], jobs_per_gpu: int) -> tuple[str, FileLock] | None:
    folder = user_cache_path("rawsense", ensure_exists=True)
    for slot in range(jobs_per_gpu):  # slots before GPUs, so that jobs spread out before they share
        for gpu in gpus:
            lock = FileLock(folder / f"gpu-{gpu.replace('/', '-')}-{slot}-{platform.node()}.lock")
            with suppress(Timeout):
                lock.acquire(timeout=0)
                return gpu, lock
    return None


@contextmanager
def free_gpu(jobs_per_gpu: int) -> Iterator[str | None]:
    """Wait for a GPU with a free slot, and hold the slot. Yields None on a machine without GPUs."""
    if not (gpus := visible_gpus()):
        yield None
        return
    if not (taken := _take(gpus, jobs_per_gpu)):
        say("Waiting for a free GPU. jobs_per_gpu= lets jobs share one.")
    while not taken:
        time.sleep(0.5)
        taken = _take(gpus, jobs_per_gpu)
    try:
        yield taken[0]
    finally:
        taken[1].release()
