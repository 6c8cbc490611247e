"""Running planned jobs in turn, or through one of Hydra's launchers."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import hydra
import joblib

from hw.errors import UserError, nearest
from rawsense.jobs.job import Job
from rawsense.jobs.process import Placement, alive, run_job

LAUNCHERS = ("basic", "joblib", "submitit_local", "submitit_slurm")
REQUEUE_WAIT = 120.0


def _setting(words: Sequence[str], key: str, default: str) -> str:
    return next((word.partition("=")[2] for word in reversed(words) if word.lstrip("+").startswith(f"{key}=")), default)


def _with_hydra(words: Sequence[str], task: Any) -> None:
    arguments, sys.argv = sys.argv, ["rawsense", *words]
    try:
        hydra.main(config_path="pkg://conf", config_name="launch", version_base="1.3")(task)()
    finally:
        sys.argv = arguments


def check_launcher(words: Sequence[str], *, sweep: bool) -> None:
    """Call while a `Composer` is open."""
    if not words:
        return
    if other := [word for word in words if not word.lstrip("+").startswith(("hydra/launcher=", "hydra.launcher."))]:
        raise UserError(f"{other[0]} is not used: of Hydra's own keys only the launcher's are. out= sets the folder.")
    if not sweep:
        raise UserError("A launcher applies only to a sweep. Add -m.")
    name = _setting(words, "hydra/launcher", "basic")
    try:
        hydra.compose("launch", list(words), return_hydra_config=True)
    except hydra.errors.MissingConfigException as error:
        hint = 'In the rawsense folder, run: pip install ".[slurm]"' if name in LAUNCHERS else nearest(name, LAUNCHERS)
        raise UserError(f"There is no hydra/launcher={name}. {hint}") from error
    except hydra.errors.HydraException as error:
        raise UserError(str(error).splitlines()[0]) from error
    if _setting(words, "hydra.launcher.n_jobs", "") == "0":
        raise UserError("hydra.launcher.n_jobs cannot be 0.")


def launch(jobs: Sequence[Job], words: Sequence[str], out: Path, config_dir: Path | None) -> None:
    """Run every job. Each leaves its own status in its folder, so one that fails costs only itself."""
    name = _setting(words, "hydra/launcher", "basic")
    if name == "basic" or not jobs:
        for job in jobs:
            run_job(job, Placement(config_dir, os.getpid()))
        return
    together = {
        "joblib": joblib.effective_n_jobs(int(_setting(words, "hydra.launcher.n_jobs", "-1"))),
        "submitit_local": len(jobs),
    }
    if name in together:
        placement = Placement(config_dir, os.getpid(), max(1, joblib.cpu_count() // min(together[name], len(jobs))))
    else:
        placement = Placement(config_dir, launcher=None)

    def task(config: Any) -> None:
        status = run_job(jobs[config.index], placement)
        if placement.launcher and not alive(placement.launcher):
            os._exit(1)  # an orphan would wait for minutes, and keep the terminal open
        if status == "interrupted" and not placement.launcher:
            # Slurm signals before it requeues. Returning now would tell submitit that the job is over.
            time.sleep(REQUEUE_WAIT)

    # submitit would end a job after an hour, which is too short a default for a night's sweep.
    limit = ["hydra.launcher.timeout_min=1440"] if name.startswith("submitit") else []
    folder = out / ".launcher" / uuid4().hex[:8]
    quoted = folder.as_posix().replace("'", "\\'")
    with suppress(SystemExit):  # Hydra's exit on a lost job; the summary reports on each
        _with_hydra([f"index=range({len(jobs)})", f"hydra.sweep.dir='{quoted}'", *limit, *words, "-m"], task)
    if name == "submitit_slurm":
        _await_slurm(folder / ".submitit")


def _await_slurm(folder: Path) -> None:
    """Hydra stops waiting at the first job that Slurm itself killed, while the others still run."""
    import submitit

    for path in folder.glob("*/*_submitted.pkl"):
        submitit.SlurmJob(folder / "%j", path.parent.name).wait()
