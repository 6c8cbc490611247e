"""The process of one job. `process.run_job` starts it, with its order on standard input."""

import errno
import gc
import json
import logging
import os
import platform
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from hw.errors import UserError
from hw.recording import drop_journal, has_journal, store_journal
from rawsense import console
from rawsense.files import write_csv
from rawsense.jobs.folder import check_folder, identity, set_aside, sole_writer
from rawsense.jobs.job import Job
from rawsense.jobs.process import RECORDED, REFUSED, alive
from rawsense.jobs.verbs import Stopped, finished, perform
from rawsense.results import Results, write_results

GRACE_SECONDS = 20  # for releasing devices, once the launcher is gone
saving = threading.Event()


def _interrupt(*_: Any) -> None:
    """Stop once. A second signal must not cut the release of devices or the saving of data short."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if not saving.is_set():
        raise KeyboardInterrupt


def _stop() -> None:
    signal.raise_signal(signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    if not saving.is_set():
        os._exit(1)


def _follow_parent() -> None:
    while os.read(0, 1):
        pass
    _stop()


def _follow_launcher(pid: int) -> None:
    """Under joblib or submitit our parent is a worker of theirs, which outlives a killed launcher."""
    while alive(pid):
        time.sleep(0.2)
    _stop()


def _provenance() -> Results:
    versions = {"python": platform.python_version()}
    for name in ("rawsense", "tensorflow", "keras", "numpy"):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return Results(attrs={"versions": json.dumps(versions), "device": f"CPU ({platform.machine()})"})


def _ending(error: BaseException, folder: Path) -> Results:
    traceback.print_exception(error)
    if isinstance(error, KeyboardInterrupt):
        return Results(attrs={"status": "interrupted", "cause": "Interrupted. What was done so far is kept."})
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        cause = f"The disk is full. What was written so far is kept in {folder}."
    elif isinstance(error, UserError | OSError):
        cause = str(error)
    else:
        cause = f"{type(error).__name__}: {' '.join(str(error).split())[:300]} (see {folder / 'job.log'})"
    return Results(attrs={"status": "failed", "cause": cause})


def _save(folder: Path, results: Results) -> None:
    if results.rows:
        write_csv(folder / "predictions.csv", results.rows)
    if results.status == "finished" or results.metrics:
        from rawsense.reports.pages import job_page

        try:
            job_page(folder, results)
        except Exception as error:  # the results matter more than their figures
            traceback.print_exc()
            console.say(f"The report could not be drawn: {error} (see {folder / 'job.log'})")
    write_results(folder, results, partial(store_journal, folder) if has_journal(folder) else None)
    drop_journal(folder)


def work(job: Job) -> int:
    set_aside(job.folder)
    started = identity(job) | _provenance()
    write_results(job.folder, started)
    try:
        results = perform(job) | Results(attrs={"status": "finished"})
        saving.set()
    except BaseException as error:
        saving.set()
        kept, cause = (error.results, error.cause) if isinstance(error, Stopped) else (Results(), error)
        results = kept | _ending(cause, job.folder)
    try:
        _save(job.folder, started | results)
    except OSError as error:  # the recording's plain files are still there
        results = _ending(error, job.folder)
        console.say(results.attrs["cause"])
        with suppress(OSError):
            write_results(job.folder, started | results)
    if results.status != "finished":
        return RECORDED
    finished(job)
    return 0


def main() -> int:
    order = json.loads(sys.stdin.buffer.readline())
    gc.set_threshold(100_000)  # collecting at the usual rate adds a second to the import of TensorFlow
    console.attach(os.fdopen(os.dup(1), "w", buffering=1, encoding="utf-8"))
    os.dup2(2, 1)
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s", level=logging.INFO)
    logging.getLogger("fontTools").setLevel(logging.WARNING)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    threading.Thread(target=_follow_parent, daemon=True).start()
    if order["launcher"]:
        threading.Thread(target=_follow_launcher, args=[order["launcher"]], daemon=True).start()
    if order["config_dir"]:
        sys.path.append(order["config_dir"])
    job = Job(**order["job"] | {"folder": Path(order["job"]["folder"])})
    try:
        with sole_writer(job.folder):
            return 0 if check_folder(job) else work(job)
    except UserError as error:
        console.say(str(error))
        return REFUSED


if __name__ == "__main__":
    code = main()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)  # everything is on disk, and unloading TensorFlow would take most of a second
