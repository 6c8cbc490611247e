"""Every verb, as users run it, on a small bench."""

import csv
import subprocess
import sys

import h5py
import numpy as np
import pytest
from PIL import Image

from rawsense.data.images import Mnist5k
from rawsense.results import read_results

SMALL = ("hardware.size=64", "hardware.distance=0.02", "model.detector=3")


def metric(folder, name="accuracy"):
    return float(read_results(folder).metrics[name])


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def run(cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("odnn") / "run"
    recipe = "model=odnn/differential", "model.enlarge=2", "trainer.batch_size=250", "trainer.epochs=5"
    cli("train", *recipe, *SMALL, f"out={out}")
    return out


@pytest.fixture(scope="module")
def acquired(cli, run):
    cli("acquire", f"run={run}", "duration=1", f"out={run.with_name('acquired')}")
    return run.with_name("acquired")


def test_training_learns_and_draws(run):
    assert metric(run) > 0.88 and 0 < metric(run, "efficiency") < 1
    history = read_results(run).arrays["history/val_accuracy"]
    assert metric(run, "val_accuracy") == pytest.approx(history.max(), abs=0.015)  # exact against the short cut
    assert {"plates", "light", "spectra"} <= {path.stem for path in (run / "figures").iterdir()}


def test_objects_on_either_ground_are_classified_as_in_the_test_set(cli, run, tmp_path):
    test = Mnist5k().load().test
    for index in range(0, 1000, 50):
        (folder := tmp_path / "in" / str(test.y[index])).mkdir(parents=True, exist_ok=True)
        Image.fromarray(255 - test.x[index] if index % 100 else test.x[index]).save(folder / f"{index}.png")
    Image.new("L", (28, 28)).save(folder / "blank.png")
    cli("eval", f"run={run}", f"input={tmp_path / 'in'}", f"out={tmp_path / 'out'}")
    found = {row["source"].split("/")[1]: row["predicted"] for row in rows(tmp_path / "out" / "predictions.csv")}
    right = read_results(run).arrays["predictions/predicted"]
    assert found == {f"{index}.png": str(right[index]) for index in range(0, 1000, 50)} | {"blank.png": ""}


def test_the_bench_its_recording_and_its_pictures_agree(cli, run, acquired, tmp_path):
    assert metric(acquired) > 0.75 and metric(acquired, "objects") == 100
    found = read_results(acquired).group("predictions")
    (labels := tmp_path / "labels.csv").write_text(
        "\n".join(["source,label", *(f"frame {index},{label}" for index, label in enumerate(found["label"]))])
    )
    cli("eval", f"run={run}", f"input={acquired}", f"labels={labels}", f"out={tmp_path / 'replay'}")
    assert metric(tmp_path / "replay") == metric(acquired)
    (tmp_path / "in").mkdir()
    with h5py.File(acquired / "results.h5") as file:
        for index, frame in enumerate(file["recording/samples"][:10]):
            Image.fromarray(frame.repeat(2, 0).repeat(2, 1)).save(tmp_path / "in" / f"{index}.png")
    cli("eval", f"run={run}", f"input={tmp_path / 'in'}", "input_kind=camera", f"out={tmp_path / 'out'}")
    assert [int(row["predicted"]) for row in rows(tmp_path / "out" / "predictions.csv")] == [*found["predicted"][:10]]


def test_exported_files_score_like_the_design(cli, run, tmp_path):
    cli("export", f"run={run}", f"out={tmp_path}")
    assert metric(tmp_path, "heights_accuracy") == metric(run)
    assert metric(tmp_path, "slm_accuracy") == pytest.approx(metric(run), abs=0.005)
    assert metric(tmp_path, "masks_accuracy") == pytest.approx(metric(run), abs=0.03)
    assert len(rows(tmp_path / "detectors.csv")) == 20


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["model=odnn/differential", "model.objective=mse"], "cross_entropy"),
        (["model=odnn/paper", "hardware=none"], "cannot run"),
    ],
)
def test_what_cannot_work_is_refused(cli, words, cause):
    assert cause in cli("train", *words, ok=False).stderr


@pytest.mark.slow
def test_the_saved_model_works_in_a_fresh_process(run):
    code = (
        "import sys, keras, odnn.layers; from rawsense.data.images import Mnist5k; test = Mnist5k().load().test;"
        "print((keras.saving.load_model(sys.argv[1]).predict(test.x, 1000, verbose=0).argmax(1) == test.y).mean())"
    )
    done = subprocess.run([sys.executable, "-c", code, run / "model.keras"], capture_output=True, check=True)
    assert float(done.stdout) == pytest.approx(metric(run), abs=0.01)


@pytest.mark.slow
def test_other_conditions_the_rule_and_a_streamed_recording(cli, run, acquired, tmp_path):
    cli("eval", f"run={run}", "model.test.levels=2", f"out={tmp_path / 'two'}")
    assert metric(tmp_path / "two") < metric(run) - 0.05
    assert "cannot change" in cli("eval", f"run={run}", "hardware.size=128", ok=False).stderr
    cli("check", f"run={run}", f"out={tmp_path / 'check'}")
    assert metric(tmp_path / "check", "suggested_distance") == pytest.approx(0.039, rel=0.15)
    cli("acquire", f"run={run}", f"input={acquired}", f"out={tmp_path / 'again'}")
    again, first = (read_results(folder).arrays["decisions/predicted"] for folder in (tmp_path / "again", acquired))
    assert np.array_equal(again, first)


@pytest.mark.slow
def test_all_training_options_together(cli, tmp_path):
    options = "model.levels=4", "model.misalignment=0.5", "model.electronic=16", "model.encoding=phase"
    recipe = "model=odnn/cross_entropy", "model.enlarge=2", "model.start=lenses", "trainer.batch_size=100"
    cli("train", *recipe, *options, *SMALL, f"out={tmp_path / 'run'}")
    assert metric(tmp_path / "run") > 0.6
    assert len(np.unique(read_results(tmp_path / "run").arrays["plates/phase"].round(3))) == 4
    cli("export", f"run={tmp_path / 'run'}", f"out={tmp_path / 'files'}")
    assert metric(tmp_path / "files", "masks_accuracy") == metric(tmp_path / "run")
    assert np.load(tmp_path / "files" / "electronics.npz")["second"].shape == (16, 10)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "count"),
    [
        (["table=odnn/size", "hardware.size=28"], 1),
        (["table=odnn/distance", "hardware.distance=0.029", "hardware.size=32"], 1),
        (["table=odnn/levels", "table.levels=2", "table.trained_for=[]", "hardware.size=32"], 2),
        (["table=odnn/compare", "model=odnn/lin", "hardware.size=48", "model.enlarge=1"], 1),
    ],
)
def test_tables(cli, tmp_path, words, count):
    cli("reproduce", *words, "dataset.limit=128", f"out={tmp_path}")
    assert [bool(row["accuracy"]) for row in rows(tmp_path / "table.csv")] == [True] * count
