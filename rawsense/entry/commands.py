"""What each verb does in the launching process."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from uuid import uuid4

import yaml

from hw.errors import UserError
from rawsense.entry.arguments import Arguments
from rawsense.entry.compose import Composer, expand, values_of
from rawsense.jobs.folder import check_folder, outcome, sole_writer
from rawsense.jobs.job import Job, plan
from rawsense.jobs.process import Placement, run_job
from rawsense.jobs.sweep import Sweep
from rawsense.results import read_results, show
from rawsense.settings import Config
from rawsense.tables import described


def _out_folder(config: Config, verb: str) -> Path:
    fresh = Path("outputs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}-{verb}-{uuid4().hex[:4]}").absolute()
    out = Path(config["out"]) if config["out"] else fresh
    if out.exists() and not out.is_dir():
        raise UserError(f"out={out} is a file. Name a folder.")
    return out


def _preview(configs: Sequence[Config]) -> int:
    print(yaml.safe_dump_all(configs, sort_keys=False, allow_unicode=True), end="")
    return 0


def _check_launcher(arguments: Arguments, *, sweep: bool) -> None:
    if arguments.launcher:
        from rawsense.entry.launch import check_launcher

        check_launcher(arguments.launcher, sweep=sweep)


def _run_single(job: Job, config_dir: Path | None) -> int:
    if job.verb in ("acquire", "check") and outcome(job.folder)[0] != "missing":
        raise UserError(f"{job.folder} already holds a job, and a measurement is never resumed. Choose another out=.")
    if check_folder(job):
        print("This job has already finished.", file=sys.stderr)
    else:
        run_job(job, Placement(config_dir, os.getpid()))
    status, cause = outcome(job.folder)
    if status != "finished":
        raise UserError(cause)
    results = read_results(job.folder, arrays=False)
    lines = [f"{name}: {show(value)}" for name, value in results.metrics.items()]
    print("\n".join([*lines, *results.notes, f"Results: {job.folder}"]))
    return 0


def _run_sweep(jobs: Sequence[Job], sweep: Sweep, out: Path, arguments: Arguments) -> int:
    from rawsense.entry.launch import launch
    from rawsense.reports.pages import sweep_report

    with sole_writer(out):
        sweep.save(out)
        folders = {job.folder for job in jobs}
        waiting = [job for job in jobs if not check_folder(job)]
        print(f"{len(jobs)} job(s), {len(waiting)} to run, in {out}", file=sys.stderr)
        launch([job for job in waiting if job.run not in folders], arguments.launcher, out, arguments.config_dir)
        ready = [job for job in waiting if job.run and job.run in folders and outcome(job.run)[0] == "finished"]
        launch(ready, arguments.launcher, out, arguments.config_dir)
        outcomes = [outcome(job.folder) for job in jobs]
        for job, (status, cause) in zip(jobs, outcomes, strict=True):
            print(f"{status:<12}{job.folder.name}  {job.title}  {cause}".rstrip(), file=sys.stderr)
        print(f"\n{sweep_report(out, trust=True)}\nResults: {out}")
    if failed := sum(status != "finished" for status, _ in outcomes):
        raise UserError(f"{failed} of {len(jobs)} jobs did not finish. The same command runs only those again.")
    return 0


def run_jobs(verb: str, arguments: Arguments) -> int:
    """train, eval, acquire, export and check: one job or a sweep."""
    with Composer(arguments.config_dir) as composer:
        _check_launcher(arguments, sweep=arguments.sweep)
        typed = expand(arguments.overrides, sweep=arguments.sweep)
        configs = [composer.job(verb, overrides) for overrides in typed]
    if arguments.preview:
        return _preview(configs)
    out = _out_folder(configs[0], verb)
    if not arguments.sweep:
        return _run_single(replace(plan(configs[0], out), folder=out), arguments.config_dir)
    swept = [key for key, text in arguments.overrides.items() if len(values_of(key, text)) > 1]
    jobs: dict[Path, Job] = {}
    for config, overrides in zip(configs, typed, strict=True):
        job = replace(plan(config, out), title=described({key: overrides[key] for key in swept}) or verb)
        jobs.setdefault(job.folder, job)
    sweep = Sweep(verb, keys=[key.lstrip("+") for key in arguments.overrides if key != "out"])
    return _run_sweep(list(jobs.values()), sweep, out, arguments)


def reproduce(arguments: Arguments) -> int:
    from rawsense.entry.planning import choose_table, table_jobs

    with Composer(arguments.config_dir) as composer:
        _check_launcher(arguments, sweep=True)
        config, table, given = choose_table(composer, arguments.overrides)
        if arguments.preview:
            return _preview([config | {"for_every_job": given}])
        out = _out_folder(config, "reproduce")
        jobs, entries = table_jobs(composer, table, given, out)
    return _run_sweep(jobs, Sweep("reproduce", table=config["table"], entries=entries), out, arguments)


def report(arguments: Arguments) -> int:
    from rawsense.reports.pages import job_report, sweep_report

    with Composer(arguments.config_dir) as composer:
        config = composer.report(arguments.overrides)
    if not config["run"] or not (folder := Path(config["run"])).is_dir():
        raise UserError("`rawsense report` needs run=FOLDER, the folder of a job or a sweep.")
    with sole_writer(folder):
        if Sweep.exists(folder):
            print(sweep_report(folder, trust=config["trust"] is True))
        else:
            job_report(folder, trust=config["trust"] is True)
    print(f"Report: {folder / 'report.html'}")
    return 0
