"""From a sweep's result files to the rows of its table."""

import json
import math
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rawsense.jobs.sweep import Entry, Sweep
from rawsense.results import FILE, Results, Share, read_results
from rawsense.settings import flatten
from rawsense.tables import Row

HEADLINES = ("accuracy", "object_accuracy", "window_accuracy")
NOT_LABELS = ("seed", "device", "jobs_per_gpu", "trust")


def read_jobs(folder: Path) -> dict[str, Results]:
    return {path.parent.name: read_results(path.parent, arrays=False) for path in sorted(folder.glob(f"*/{FILE}"))}


def _label(config: dict[str, Any], key: str) -> Any:
    value = config.get(f"{key}.name", config.get(key))
    return json.dumps(value) if isinstance(value, list | dict) else value


def plain_entries(sweep: Sweep, jobs: dict[str, Results]) -> list[Entry]:
    """A row for each setting among all the finished jobs in the folder, with its seeds together."""
    configs = {name: dict(flatten(job.config)) for name, job in jobs.items() if job.status == "finished"}
    keys = [key for key in sweep.keys if key not in NOT_LABELS]
    keys += [group for group in ("model", "dataset", "hardware", "trainer") if group not in keys]
    varied = [key for key in keys if len({_label(config, key) for config in configs.values()}) > 1]
    groups: dict[tuple[Any, ...], list[str]] = {}
    for name, config in configs.items():
        data = jobs[name].attrs.get("data_fingerprint")  # jobs on changed files are not seeds of one setting
        groups.setdefault((*(_label(config, key) for key in varied), data), []).append(name)
    entries = []
    for values in sorted(groups, key=lambda row: [(v, "") if isinstance(v, int | float) else (0, str(v)) for v in row]):
        metrics = list(jobs[groups[values][0]].metrics)
        metric = next((name for name in (*HEADLINES, *metrics) if name in metrics), "accuracy")
        extra = [name for name in metrics if name != metric]
        entries.append(Entry(dict(zip(varied, values[:-1], strict=True)), groups[values], metric, extra))
    return entries


def _figures(metric: str, values: Sequence[float | Share]) -> Row:
    numbers = [float(value) for value in values if not math.isnan(float(value))]
    row: Row = {metric: statistics.fmean(numbers)} if numbers else {}
    if len(numbers) > 1:
        row |= {"spread": statistics.stdev(numbers), "seeds": len(numbers)}
    if shares := [value for value in values if isinstance(value, Share) and value.total]:
        # Seeds share one test set, so more of them do not narrow its interval.
        total = round(statistics.fmean(share.total for share in shares))
        pooled = Share(round(row[metric] * total), total)
        row |= dict(zip(("low", "high"), pooled.interval(), strict=True)) | {"correct": pooled.correct, "total": total}
    return row


def make_row(entry: Entry, jobs: dict[str, Results]) -> Row:
    done = [jobs[name] for name in entry.folders if name in jobs and jobs[name].status == "finished"]
    row: Row = ({"table": entry.section} if entry.section else {}) | entry.labels
    row |= _figures(entry.metric, [job.metrics[entry.metric] for job in done if entry.metric in job.metrics])
    if entry.paper is not None:
        row["paper"] = entry.paper
    for name in entry.extra:
        if values := [float(job.metrics[name]) for job in done if name in job.metrics]:
            row[name] = statistics.fmean(values)
    if done:
        config, attrs = done[0].config, done[0].attrs
        row["data"] = Path(config["input"]).name if config.get("input") else config["dataset"].get("name")
        if "simulated" in attrs:
            row["rig"] = f"{config['hardware'].get('name')} ({'simulated' if attrs['simulated'] else 'real'})"
        row |= {"schedule": attrs["schedule"]} if "schedule" in attrs else {}
    if len(done) < len(entry.folders):
        row["unfinished"] = len(entry.folders) - len(done)
    return row
