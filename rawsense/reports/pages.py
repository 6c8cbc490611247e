"""Writing `report.html` for a job or a sweep, with its figures and tables as files beside it."""

import base64
import io
import itertools
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2

from rawsense.files import atomic, write_csv, write_text
from rawsense.jobs.sweep import Entry, Sweep
from rawsense.reports.layout import Grid, grids, latex, markdown
from rawsense.reports.rows import make_row, plain_entries, read_jobs
from rawsense.results import Results, Share, read_results, show
from rawsense.settings import build, check_trusted
from rawsense.system import Figures, System
from rawsense.tables import Row, Table, described

# Text stays text: the browser picks fonts for any script, and a "$" in a class name starts no formula.
STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "pdf.fonttype": 42, "font.size": 9}


def _saved(folder: Path, figures: Figures) -> list[tuple[str, str]]:
    """Draw each figure into figures/ as SVG and PDF, and return the SVGs for the page."""
    import matplotlib

    drawn = []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings(action="ignore"):
        for name, figure in figures:
            (folder / "figures").mkdir(exist_ok=True)
            figure.savefig(svg := io.StringIO(), format="svg", dpi=150)
            write_text(folder / "figures" / f"{name}.svg", svg.getvalue())
            figure.set_layout_engine("none")  # keep the layout just found
            with atomic(folder / "figures" / f"{name}.pdf") as temporary:
                figure.savefig(temporary, dpi=200)
            drawn.append((name, base64.b64encode(svg.getvalue().encode()).decode()))
    return drawn


def _write_page(folder: Path, figures: Figures, **content: Any) -> None:
    template = jinja2.Template(Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8"), autoescape=True)
    write_text(folder / "report.html", template.render(figures=_saved(folder, figures), **content))


def _job_figures(results: Results) -> Figures:
    from rawsense.reports.plots import common_figures

    return itertools.chain(common_figures(results), build(System, results.config["model"], "model").figures(results))


def job_page(folder: Path, results: Results) -> None:
    config = results.config
    metrics = []
    for name, value in results.metrics.items():
        interval = "{:.1%} to {:.1%}".format(*value.interval()) if isinstance(value, Share) and value.total else ""
        metrics.append([name, show(value), interval])
    facts = {"data": config.get("input") or config["dataset"].get("name")}
    facts |= {key: value for key, value in results.attrs.items() if key not in ("config", "key", "format_version")}
    _write_page(
        folder,
        _job_figures(results),
        title=f"{config['verb']}: {config['model'].get('name')}",
        notes=results.notes,
        tables=[Grid("", ["metric", "value", "95 % interval"], metrics, "")] if metrics else [],
        appendix=[Grid("Provenance", ["", ""], [[key, str(value)] for key, value in facts.items()], "")],
        config=results.attrs["config"],
    )


def job_report(folder: Path, *, trust: bool) -> None:
    results = read_results(folder)
    if not trust:
        check_trusted(results.config, folder)
    job_page(folder, results)


def _plain_figures(entries: Sequence[Entry], rows: Sequence[Row]) -> Figures:
    from rawsense.reports.plots import lines

    keys = list(entries[0].labels) if entries else []
    numeric = [key for key in keys if all(type(row[key]) in (int, float) for row in rows)]
    if numeric:
        others = [key for key in keys if key != numeric[0]]
        named = [row | {"setting": described({key: row[key] for key in others}) or "ours"} for row in rows]
        yield "sweep", lines(named, numeric[0], entries[0].metric, "setting", percent="total" in rows[0])


def sweep_report(folder: Path, *, trust: bool) -> str:
    """Write the sweep's tables and report, and return the table as Markdown."""
    sweep, jobs = Sweep.load(folder), read_jobs(folder)
    entries = sweep.entries if sweep.table else plain_entries(sweep, jobs)
    if not trust:
        for config in (sweep.table or {}, *(job.config for job in jobs.values())):
            check_trusted(config, folder)
    rows = [make_row(entry, jobs) for entry in entries]
    done = [[name for name in entry.folders if name in jobs and jobs[name].status == "finished"] for entry in entries]
    title, notes, figures = f"A sweep of {sweep.verb}", [], _plain_figures(entries, rows)
    if sweep.table:
        table = build(Table, sweep.table, "table")
        title, notes = table.title, [*filter(None, [table.note]), *table.findings(rows)]
        figures = table.figures(rows, [read_results(folder / names[0]) if names else Results() for names in done])
    notes += dict.fromkeys(note for names in done for name in names for note in jobs[name].notes)
    if shown := next((names[0] for names in reversed(done) if names), None):
        own = _job_figures(read_results(folder / shown))
        figures = itertools.chain(figures, ((f"{shown}-{name}", figure) for name, figure in own))
    parts = grids(entries, rows, list(jobs.values()))
    text = markdown(title, parts, notes)
    write_csv(folder / "table.csv", rows)
    write_text(folder / "table.md", text)
    write_text(folder / "table.tex", latex(parts))
    labels = {name: entry.labels for entry in entries for name in entry.folders}
    listed = [
        [name, described(labels.get(name, {})), job.status, job.attrs.get("cause", "")] for name, job in jobs.items()
    ]
    if shown:
        notes.append(f"The figures named after {shown} are that job's, as an example: {described(labels[shown])}.")
    appendix = [Grid("Jobs, each with a report of its own", ["folder", "row", "status", "cause"], listed, "")]
    _write_page(folder, figures, title=title, notes=notes, tables=parts, appendix=appendix, config="")
    return text
