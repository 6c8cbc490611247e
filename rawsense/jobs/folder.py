"""Who may write into a job's folder, and what became of the job there."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from hw.errors import UserError
from hw.recording import has_journal
from rawsense.files import visible
from rawsense.jobs.job import Job
from rawsense.results import FILE, Results, read_results, write_results

OUR_FILES = ("model.keras", "report.html", "predictions.csv", "table.csv", "table.md", "table.tex", "figures")


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=3)  # a job whose launcher was just killed needs a moment to follow it
    except Timeout:
        raise UserError(f"Another rawsense is writing to {folder}. Wait for it, or choose another out=.") from None
    try:
        yield
    finally:
        lock.release()


def refuse_foreign_files(folder: Path, *, any_file: bool = False) -> None:
    for path in filter(visible, folder.iterdir() if folder.is_dir() else ()):
        if path.name != "job.log" and (any_file or path.name in (*OUR_FILES, FILE, "sweep.json")):
            raise UserError(f"{folder} already holds {path.name}. Choose another out=.")


def check_folder(job: Job) -> bool:
    """Whether `job` has already finished in its folder. Anything else's folder is refused."""
    if not (job.folder / FILE).exists():
        refuse_foreign_files(job.folder, any_file=job.verb == "export")
        return False
    results = read_results(job.folder, arrays=False)
    if results.attrs.get("key") == job.key:
        return results.status == "finished"
    if results.status == "failed" and not any(visible(path) for path in _work(job.folder)):
        return False  # a job that failed at once leaves nothing to protect
    raise UserError(f"{job.folder} holds a different job: its config or data differ. Choose another out=.")


def _work(folder: Path) -> list[Path]:
    kept = [path for path in folder.iterdir() if path.name not in (FILE, "job.log")]
    return kept + ([folder / FILE] if read_results(folder, arrays=False).metrics else [])


def set_aside(folder: Path) -> None:
    """An acquisition is never resumed, so move what an earlier attempt recorded into a subfolder."""
    if has_journal(folder) or ((folder / FILE).exists() and read_results(folder, arrays=False).metrics):
        kept = [path for path in folder.iterdir() if path.name.startswith(("recording.", FILE))]
        attempt = folder / f"attempt-{1 + len(list(folder.glob('attempt-*')))}"
        attempt.mkdir()
        for path in kept:
            path.rename(attempt / path.name)


def identity(job: Job) -> Results:
    """The attributes that make a folder this job's."""
    config = yaml.safe_dump(job.config | {"out": str(job.folder)}, sort_keys=False, allow_unicode=True)
    attrs = {"config": config, "key": job.key, "seed": job.config["seed"], "data_fingerprint": job.data}
    return Results(attrs=attrs | {"status": "running"})


def mark_lost(job: Job, cause: str) -> None:
    """Record the end of a job that could not record it itself."""
    with sole_writer(job.folder):
        if not check_folder(job):
            if outcome(job.folder)[0] == "running":
                earlier = read_results(job.folder)
            else:
                set_aside(job.folder)
                earlier = identity(job)
            write_results(job.folder, earlier | Results(attrs={"status": "failed", "cause": cause}))


def outcome(folder: Path) -> tuple[str, str]:
    """A job's status, and the cause if it did not finish."""
    if not (folder / FILE).exists():
        return "missing", "It never started."
    results = read_results(folder, arrays=False)
    return results.status, results.attrs.get("cause", "" if results.status == "finished" else "It was cut off.")
