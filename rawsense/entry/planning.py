"""From a command to checked jobs, before any of them starts."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from hw.errors import UserError
from rawsense.entry.arguments import is_path_key
from rawsense.entry.catalog import key_lines
from rawsense.entry.compose import Composer, Overrides, values_of
from rawsense.jobs.job import Job, plan
from rawsense.jobs.sweep import Entry
from rawsense.settings import Config, build
from rawsense.system import Measurement
from rawsense.tables import Cell, Table, described

SHARED = ("dataset", "hardware", "seed", "device", "jobs_per_gpu")  # keys that reach a cell's second job too


def _as_typed(overrides: dict[str, Any]) -> Overrides:
    def typed(value: Any) -> str:
        return str(value) if isinstance(value, str | Path) else json.dumps(value)

    return {key: typed(value) for key, value in overrides.items()}


def choose_table(composer: Composer, overrides: Overrides) -> tuple[Config, Table, Overrides]:
    """The table with its axes overridden, and the overrides that remain for its jobs."""
    own = {key: text for key, text in overrides.items() if key.lstrip("+").split(".")[0] in ("table", "out")}
    given = {key: text for key, text in overrides.items() if key not in own}
    table = build(Table, composer.table({"table": own["table"]} if "table" in own else {})["table"], "table")
    for key, axis in (table.axes | {"seed": "seeds"}).items():
        if key in given:
            own[f"table.{axis}"] = given.pop(key)
    for key, text in own.items():
        if key.startswith("table.") and isinstance(getattr(table, key[6:], None), list) and text[:1] != "[":
            own[key] = f"[{','.join(values_of(key, text))}]"
    for key, text in given.items():
        if not is_path_key(key) and len(values_of(key, text)) > 1:
            raise UserError(f"{key} is not an axis of table={table.name}, so it takes one value.")
    config = composer.table(own)
    return config, build(Table, config["table"], "table"), given


def _cell_jobs(composer: Composer, table: Table, cell: Cell, given: Overrides, out: Path) -> list[Job]:
    """The cell's training and the job that follows it. The last one gives the figure."""
    fixed = _as_typed((cell.train or {}) | cell.options)
    if clashes := [key for key in given if fixed.get(key, given[key]) != given[key]]:
        raise UserError(f"This table sets {clashes[0]} itself. See its own keys with --cfg job.")
    verb = cell.then if isinstance(cell.then, str) else "eval"
    later = {line.split(":")[0] for line in key_lines("acquire")} - {*SHARED, "run", "trust"}
    bench = {} if table.trains_on_hardware else {k: text for k, text in given.items() if k.split(".")[0] == "hardware"}
    first = {key: text for key, text in given.items() if key not in later and key not in bench}
    training = plan(composer.job("train", _as_typed(cell.train or {}) | first), out)
    if cell.then is None:
        return [training]
    own = {line.split(":")[0] for line in key_lines(verb)}
    second = {key: text for key, text in given.items() if key in own} | bench | _as_typed(cell.options)
    config = composer.job(verb, second | {"run": str(training.folder)}, training.config)
    if verb == "acquire" and "record" not in second:  # a simulated signal can be made again
        config["record"] = not Job(config, out).to_run().hardware.simulated
    if not isinstance(cell.then, Measurement):
        return [training, plan(config, out, training)]
    target = f"{type(cell.then).__module__}.{type(cell.then).__qualname__}"
    config |= {"verb": "measure", "measure": {"_target_": target} | cell.then.model_dump(mode="json")}
    if cell.then.needs_training:
        return [training, plan(config, out, training)]
    return [plan(config | {"run": None}, out)]


def table_jobs(composer: Composer, table: Table, given: Overrides, out: Path) -> tuple[list[Job], list[Entry]]:
    jobs: dict[Path, Job] = {}
    entries = []
    for cell in table.cells(given):
        folders = []
        for seed in table.seeds if cell.train is not None else ():
            chain = _cell_jobs(composer, table, cell, given | {"seed": str(seed)}, out)
            for job in chain:
                jobs.setdefault(job.folder, replace(job, title=described(cell.labels | {"seed": seed})))
            folders.append(chain[-1].folder.name)
        entries.append(Entry(cell.labels, folders, cell.metric, list(cell.extra), cell.paper, cell.section))
    return list(jobs.values()), entries
