import csv
import shutil

import h5py
import numpy as np
import pytest
from scipy.stats import binomtest

from hw.errors import UserError
from rawsense.entry.cli import dispatch
from rawsense.files import atomic, write_csv
from rawsense.jobs.sweep import Entry
from rawsense.reports.layout import grids, latex, markdown
from rawsense.reports.pages import job_page
from rawsense.reports.plots import lines
from rawsense.reports.rows import make_row
from rawsense.results import Results, Share, read_results
from rawsense.scoring import scored_in_turn

NASTY = "=<script>$x_1$ & 100% | 猫"


@pytest.mark.parametrize(("correct", "total"), [(0, 10), (584, 607), (339, 339)])
def test_interval_is_wilsons(correct, total):
    assert Share(correct, total).interval() == pytest.approx(
        tuple(binomtest(correct, total).proportion_ci(method="wilson")), abs=1e-6
    )


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a").write_text("old")
    with pytest.raises(OSError), atomic(path) as temporary:
        temporary.write_text("half")
        raise OSError
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a", "old")]


def test_seeds_give_mean_and_spread():
    attrs = {"status": "finished", "config": "dataset: {name: d}"}
    jobs = {name: Results({"accuracy": Share(correct, 100)}, attrs=attrs) for name, correct in (("a", 80), ("b", 90))}
    row = make_row(Entry({"n": 1}, ["a", "b", "lost"]), jobs)
    assert [row[key] for key in ("accuracy", "spread", "total", "unfinished")] == pytest.approx(
        [0.85, 0.1 / 2**0.5, 100, 1]
    )


def test_names_stay_text_everywhere(tmp_path, paper_run):
    entry = Entry({"class": NASTY}, [])
    parts = grids([entry], [make_row(entry, {})], [])
    assert r"=$<$script$>$\$x\_1\$ \& 100\% $|$ 猫" in latex(parts)
    assert r"=\<script>$x_1$ & 100% \| 猫" in markdown("", parts, [])
    write_csv(tmp_path / "t.csv", [{"name": NASTY, "number": -1}])
    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        assert list(csv.reader(file))[1] == [f"'{NASTY}", "-1"]
    job_page(tmp_path, read_results(paper_run) | Results(arrays={"classes": np.array([NASTY] * 10)}, notes=[NASTY]))
    assert "<script>" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "$x_1$" in (tmp_path / "figures" / "confusion.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("verb", ["eval", "report"])
@pytest.mark.parametrize(("target", "message"), [("this.s", "trust=true"), ("spc.rig.math.sqrt", "not a System")])
def test_a_stored_config_runs_no_foreign_code(tmp_path, paper_run, capsys, verb, target, message):
    run = shutil.copytree(paper_run, tmp_path / "run")
    with h5py.File(run / "results.h5", "r+") as file:
        file.attrs["config"] = file.attrs["config"].replace("spc.still.Paper", target)
    with pytest.raises(UserError, match=message):
        dispatch([verb, f"run={run}"])
    assert "Zen" not in capsys.readouterr().out


def test_damaged_and_newer_files_are_refused(tmp_path, paper_run):
    shutil.copy(paper_run / "results.h5", tmp_path)
    with h5py.File(tmp_path / "results.h5", "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(UserError, match="Upgrade"):
        read_results(tmp_path)
    (tmp_path / "results.h5").write_bytes((paper_run / "results.h5").read_bytes()[:3000])
    with pytest.raises(UserError, match="damaged"):
        read_results(tmp_path)


def test_objects_shown_in_turn_pool_their_windows_and_a_silent_one_is_wrong():
    votes = np.array([[0.9, 0.1], [0.4, 0.6], [0.0, 1.0], [0.0, 0.0], [0.7, 0.3], [0.2, 0.8]])
    metrics = scored_in_turn(votes, np.array([0, 0, -1, 2, 3, 4]), np.array([0, 1]), objects=4).metrics
    assert metrics["window_accuracy"] == Share(1, 5)
    assert metrics["object_accuracy"] == Share(1, 4)


def test_a_plot_shades_the_interval_only_under_the_figure_that_it_belongs_to():
    jobs = {"a": Results({"window_accuracy": Share(60, 100), "object_accuracy": Share(9, 10)})}
    jobs["a"].attrs |= {"status": "finished", "config": "dataset: {}"}
    rows = [make_row(Entry({"speed": speed}, ["a"], "window_accuracy", ["object_accuracy"]), jobs) for speed in (1, 2)]

    def shaded(metric):
        heights = lines(rows, "speed", metric).axes[0].collections[0].get_paths()[0].vertices[:, 1] / 100
        return heights.min(), heights.max()

    assert shaded("window_accuracy") == pytest.approx(binomtest(60, 100).proportion_ci(method="wilson"), abs=1e-4)
    assert shaded("object_accuracy") == pytest.approx((0.9, 0.9))
