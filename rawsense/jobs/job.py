"""A job: a checked config, its identity and its folder."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from hw.errors import UserError
from rawsense.data.base import Dataset, fingerprint
from rawsense.files import walk
from rawsense.results import read_results
from rawsense.schedule import Trainer
from rawsense.settings import Config, build, flatten, validate
from rawsense.system import Hardware, Options, Run, System

SECTIONS = ("verb", "out", "model", "dataset", "hardware", "trainer", "measure")
# Where a job runs and where its files lie do not make it another job. Their contents do.
INCIDENTAL = ("out", "device", "jobs_per_gpu", "trust", "run", "input", "labels", "dataset.path")


@dataclass(frozen=True)
class Job:
    config: Config
    folder: Path
    key: str = ""
    data: str = ""  # the data set's fingerprint
    title: str = ""  # what tells it from the other jobs of its sweep

    @property
    def verb(self) -> str:
        return self.config["verb"]

    @property
    def run(self) -> Path | None:
        return Path(self.config["run"]) if self.config.get("run") else None

    def to_run(self) -> Run:
        config = self.config
        return Run(
            build(System, config["model"], "model"),
            build(Dataset, config["dataset"], "dataset"),
            build(Hardware, config["hardware"], "hardware"),
            validate(Options, {key: value for key, value in config.items() if key not in SECTIONS}),
            self.folder,
        )


@cache
def _data_fingerprint(section: str) -> str:
    return fingerprint(build(Dataset, json.loads(section), "dataset").files())


def _input_fingerprint(path: Path | None) -> str:
    if path is None:
        return ""
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    return fingerprint(walk(path) if path.is_dir() else [path])


def _check_against_run(job: Job, run: Run, trained: Job, data: str) -> None:
    before, after = (dict(flatten(config["model"])) for config in (trained.config, job.config))
    for key, value in after.items():
        if value != before.get(key) and key.split(".")[0] not in run.system.adjustable:
            raise UserError(f"model.{key} is fixed by training. Train again to change it.")
    if data and trained.data and data != trained.data and job.config["dataset"] == trained.config["dataset"]:
        raise UserError(
            "The data set's files have changed since training, so its test split may hold training examples. "
            "Train again, or score new files with input=."
        )


def plan(config: Config, out: Path, trained: Job | None = None) -> Job:
    """Check `config`, and give it a folder in `out` named after what it computes. `trained` is a planned `run=`."""
    job = Job(config, out)
    run = job.to_run()
    options = run.options
    if job.verb == "train":
        build(Trainer, config["trainer"], "trainer").resolve(run.system.schedule, gpu=False)
        if bool(options.run) != bool(options.input):
            raise UserError("Fine-tuning takes both run= and input=. For your own data set, see dataset=.")
    run.system.check(job.verb, run)
    reads_data = job.verb in ("train", "eval", "measure") and not options.input
    data = _data_fingerprint(json.dumps(config["dataset"])) if reads_data else ""
    if options.run and not trained:
        stored = read_results(options.run, arrays=False)
        trained = Job(stored.config, options.run, stored.attrs.get("key", ""), stored.attrs.get("data_fingerprint", ""))
    if trained:
        _check_against_run(job, run, trained, data)
    identity = {key: value for key, value in flatten(config) if key not in INCIDENTAL and value is not None}
    named = [Path(value) for key, value in identity.items() if key.endswith("_path") and Path(value).exists()]
    sources = [data, trained and trained.key, *map(_input_fingerprint, (options.input, options.labels, *named))]
    key = hashlib.sha256(json.dumps([identity, sources], sort_keys=True).encode()).hexdigest()[:12]
    return Job(config, out / f"{job.verb}-{key}", key, data)
