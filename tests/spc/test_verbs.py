"""The main job, as users run it."""

import csv
import shutil
import xml.etree.ElementTree as ElementTree

import h5py
import numpy as np
import pytest
from PIL import Image

from rawsense.data.images import Mnist5k
from rawsense.results import read_results
from spc.export import outline

DATA = Mnist5k().load()


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def write_digits(root, digits, count):
    for digit in digits:
        (root / str(digit)).mkdir(parents=True)
        for index, picture in enumerate(DATA.test.x[DATA.test.y == digit][:count]):
            Image.fromarray(picture).resize((56, 56)).convert("RGB").save(root / str(digit) / f"{index}.png")


def test_training_writes_the_documented_files(paper_run):
    with h5py.File(paper_run / "results.h5") as file:
        assert (file.attrs["format_version"], file.attrs["status"], file.attrs["seed"]) == (1, "finished", 0)
        assert {"config", "versions", "device", "data_fingerprint"} <= set(file.attrs)
        np.testing.assert_array_equal(file["predictions/label"], DATA.test.y)
        assert file["metrics/accuracy"][()] == np.mean(file["predictions/predicted"][()] == DATA.test.y) > 0.7
        assert len(file["history/loss"]) == 12 and file["metrics/train_seconds"][()] > 0
    assert {path.stem for path in (paper_run / "figures").glob("*.pdf")} == {"curves", "confusion", "kernels"}
    assert (paper_run / "report.html").read_text(encoding="utf-8").count("data:image/svg+xml") == 3


def test_motion_scores_each_test_digit_once_in_order(motion_run):
    results = read_results(motion_run)
    np.testing.assert_array_equal(results.arrays["predictions/label"], DATA.test.y)
    assert results.attrs["simulated"] and float(results.metrics["accuracy"]) > 0.8
    assert set(np.unique(results.arrays["design/pictures"])) == {0, 1}


def test_the_same_job_is_skipped_and_another_refused(cli, paper_run):
    before = (paper_run / "results.h5").read_bytes()
    assert "already finished" in cli("train", "trainer.epochs=12", "device=cpu", f"out={paper_run}").stderr
    assert "different job" in cli("train", "trainer.epochs=13", f"out={paper_run}", ok=False).stderr
    assert "fixed by training" in cli("acquire", f"run={paper_run}", "model.kernels=5", ok=False).stderr
    assert (paper_run / "results.h5").read_bytes() == before


def test_a_copied_run_reloads_to_the_same_predictions(cli, paper_run, tmp_path):
    cli("eval", f"run={shutil.copytree(paper_run, tmp_path / 'copy')}", f"out={tmp_path / 'eval'}")
    before, after = (
        read_results(folder).arrays["predictions/probabilities"] for folder in (paper_run, tmp_path / "eval")
    )
    np.testing.assert_allclose(after, before, atol=1e-4)


def test_eval_of_a_recording_repeats_acquire(cli, paper_run, tmp_path):
    words = ["acquire", f"run={paper_run}", "hardware.speed=1.364", "duration=1", f"out={tmp_path / 'a'}"]
    cli(*words)
    assert "never resumed" in cli(*words, ok=False).stderr
    with h5py.File(tmp_path / "a" / "results.h5") as file:
        assert (file["recording/samples"].shape, file["recording/samples"].dtype) == ((2_000_000, 2), np.int16)
        assert file["recording"].attrs["rate"] == 2e6 and file["metrics/window_accuracy"][()] > 0.5
    cli("eval", f"run={paper_run}", f"input={tmp_path / 'a' / 'results.h5'}", f"out={tmp_path / 'e'}")
    live, again = (read_results(tmp_path / name).group("decisions") for name in "ae")
    for name in ("time", "predicted", "windows/time", "windows/predicted"):
        np.testing.assert_allclose(again[name], live[name], atol=1e-9)
    assert len(table(tmp_path / "e" / "predictions.csv")) == len(live["time"]) > 15


def test_a_recording_too_big_for_the_disk_is_refused_at_once(cli, paper_run):
    assert "GB are free" in cli("acquire", f"run={paper_run}", "duration=2e6", ok=False).stderr


def test_pictures_in_class_folders_are_scored(cli, motion_run, tmp_path):
    write_digits(tmp_path / "in", (0, 1), 10)
    cli("eval", f"run={motion_run}", f"input={tmp_path / 'in'}", f"out={tmp_path / 'out'}")
    right = [row["source"][0] == row["predicted"] for row in table(tmp_path / "out" / "predictions.csv")]
    assert read_results(tmp_path / "out").metrics["accuracy"].correct == sum(right) >= 16


def test_export(cli, paper_run, tmp_path):
    cli("export", f"run={paper_run}", f"out={tmp_path}")
    packed = np.unpackbits(np.fromfile(tmp_path / "pictures.bin", np.uint8)).reshape(30, 768, 1024)
    np.testing.assert_array_equal(
        packed, [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("pictures/*"))]
    )
    grey = packed[:, 6:762, 134:890].reshape(30, 28, 27, 28, 27).mean(axis=(2, 4))
    np.testing.assert_allclose(grey, read_results(paper_run).arrays["design/pictures"], atol=0.04)
    disk = ElementTree.parse(tmp_path / "disk.svg").getroot()
    assert disk.get("width") == "246mm" and len(disk.findall("{*}path")) == 10
    assert [row["label"] for row in table(tmp_path / "disk_order.csv")] == list("0123456789")


def test_a_stencil_has_no_loose_island():
    ring = np.pad(np.pad(np.zeros((10, 10), np.uint8), 4, constant_values=255), 5)
    assert outline(ring, 0.022).count("M") == 1


def test_a_sweep_grows_and_tabulates(cli, motion_run, tmp_path):
    words = ["acquire", f"run={motion_run}", "duration=0.2", f"out={tmp_path}", "-m"]
    cli(*words, "hardware.speed=5,10")
    assert "1 to run" in cli(*words, "hardware.speed=10,2").stderr
    assert [row["hardware.speed"] for row in table(tmp_path / "table.csv")] == ["2", "5", "10"]


@pytest.mark.slow
def test_a_users_own_path(cli, tmp_path):
    write_digits(tmp_path / "my things", (0, 1, 7), 80)
    own = ["dataset=image_folder", f"dataset.path={tmp_path / 'my things'}", "dataset.size=20", "hardware.track=belt"]
    cli(
        "train",
        "model=spc/motion",
        "model.pictures=16",
        "model.resolution=10",
        *own,
        "trainer.batch_size=32",
        "trainer.epochs=40",
        f"out={tmp_path / 'run'}",
    )
    cli("acquire", "-m", f"run={tmp_path / 'run'}", "hardware.speed=2,10", f"out={tmp_path / 'sweep'}")
    assert [float(row["object_accuracy"]) > 0.8 for row in table(tmp_path / "sweep" / "table.csv")] == [True, True]
    write_digits(tmp_path / "my things", (3,), 5)
    assert "have changed" in cli("eval", f"run={tmp_path / 'run'}", ok=False).stderr


@pytest.mark.slow
@pytest.mark.parametrize("model", ["paper", "motion"])
def test_fine_tuning_closes_a_gap_to_the_rig(cli, tmp_path, model, request):
    run = f"run={request.getfixturevalue(f'{model}_run')}"
    rig = ["hardware.off_axis=0.0035", "hardware.speed=2.45", "duration=12"]
    cli("acquire", run, *rig, f"out={tmp_path / 'a'}")
    found = read_results(tmp_path / "a").group("predictions")
    np.savetxt(tmp_path / "l.csv", np.c_[found["time"], found["label"]], "%g", ",", header="time,label", comments="")
    cli("train", run, f"input={tmp_path / 'a'}", f"labels={tmp_path / 'l.csv'}", f"out={tmp_path / 't'}")
    for name, source in (("before", run), ("after", f"run={tmp_path / 't'}")):
        cli("acquire", source, *rig, "seed=1", "record=false", f"out={tmp_path / name}")
    before, after = (float(read_results(tmp_path / name).metrics["window_accuracy"]) for name in ("before", "after"))
    assert after > before + 0.1


@pytest.mark.slow
def test_speed_table_from_the_simulator_and_from_traces(cli, tmp_path):
    words = ["reproduce", "table=spc/speed", "model.kernels=15", "trainer.epochs=8", f"out={tmp_path / 'out'}"]
    cli(*words, "hardware.speed=1.364,4.926", "table.objects=100")
    slow, fast = table(tmp_path / "out" / "table.csv")
    assert float(slow["paper"]) == 584 / 607 and float(slow["window_accuracy"]) > float(fast["window_accuracy"])
    assert slow["rig"] == "disk_sim (simulated)"
    disk = ["hardware.order=[0,1,2,3,4,5,6,7,8,9]", "hardware.masked=2"]
    (run,) = (tmp_path / "out").glob("train-*")
    cli("acquire", f"run={run}", *disk, "hardware.speed=2.45", f"out={tmp_path / 'traces' / '15' / 'monday'}")
    assert "1 to run" in cli(*words, *disk, f"input={tmp_path / 'traces'}").stderr
    assert float(table(tmp_path / "out" / "table.csv")[0]["measured_speed"]) == pytest.approx(2.45, rel=0.01)


@pytest.mark.slow
def test_a_table_of_readings_is_learnt_and_classified(cli, tmp_path):
    values = DATA.test.x.reshape(1000, -1) @ np.random.default_rng(0).random((784, 40))
    lines = [
        f"{label};day {index % 3};" + ";".join(f"{v:.1f}" for v in row)
        for index, (label, row) in enumerate(zip(DATA.test.y, values, strict=True))
    ]
    header = "Label;Group;" + ";".join(f"r{index}" for index in range(40))
    (path := tmp_path / "readings.csv").write_text("\n".join(["Bench 2", header, *lines]).replace(".", ","))
    cli(
        "train",
        "model=spc/readings",
        "dataset=readings",
        f"dataset.path={path}",
        "trainer.epochs=20",
        f"out={tmp_path / 'run'}",
    )
    results = read_results(tmp_path / "run")
    np.testing.assert_array_equal(results.arrays["predictions/label"], DATA.test.y[2::3])
    assert float(results.metrics["accuracy"]) > 0.65
    cli("eval", f"run={tmp_path / 'run'}", f"input={path}", f"out={tmp_path / 'eval'}")
    predicted = [int(row["predicted"]) for row in table(tmp_path / "eval" / "predictions.csv")]
    np.testing.assert_array_equal(predicted[2::3], results.arrays["predictions/predicted"])
