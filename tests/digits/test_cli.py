import csv

import cv2
import pytest

from hw.video import open_video
from rawsense.results import read_results

SMALL = ("hardware.width=640", "hardware.height=400", "hardware.size=0.45", "hardware.period=0.5")


def rows(folder, name="predictions.csv"):
    with (folder / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def untaught(cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("digits") / "run"
    words = ("dataset.limit=128", "model.widths=[4,4]", "model.hidden=8", "trainer.epochs=1", "trainer.compile=false")
    cli("train", "model=digits/compact", *words, f"out={out}")
    return out


@pytest.fixture(scope="module")
def trained(cli, tmp_path_factory):
    out = tmp_path_factory.mktemp("digits") / "run"
    cli("train", "model=digits/compact", "trainer.epochs=4", f"out={out}")
    return out


def test_training_stores_what_the_figures_need(untaught):
    results = read_results(untaught)
    assert all(results.group(name) for name in ("features", "kernels", "misread", "predictions"))
    assert any("possibly seen" in note for note in results.notes)


def test_a_picture_without_a_board_gives_an_empty_row(cli, untaught, simulate, tmp_path):
    cv2.imwrite(str(tmp_path / "hall.png"), simulate().scenery)
    done = cli("eval", f"run={untaught}", f"input={tmp_path / 'hall.png'}", f"out={tmp_path / 'out'}")
    assert rows(tmp_path / "out") == [{"source": "hall.png", "password": "", "grid": ""}]
    assert "input_kind=digit" in done.stdout + done.stderr


def test_faults_are_named(cli, untaught, tmp_path):
    (video := tmp_path / "cut.mp4").write_bytes(b"\0\0\0\x18ftypmp42")
    assert "not a readable video" in cli("eval", f"run={untaught}", f"input={video}", ok=False).stderr
    assert "board or digit" in cli("eval", f"run={untaught}", f"input={video}", "input_kind=x", ok=False).stderr


@pytest.mark.slow
def test_a_simulated_acquisition_is_right_and_can_be_read_again(cli, trained, tmp_path):
    live, again = tmp_path / "live", tmp_path / "again"
    cli("acquire", f"run={trained}", *SMALL, "duration=3", "model.reader.annotate=true", f"out={live}")
    results = read_results(live)
    assert results.metrics["accuracy"].total == 6
    assert results.metrics["accuracy"].correct >= 5
    assert results.arrays["decisions/positions"].shape[1:] == (5, 2)
    assert len(list(open_video(live / "annotated.mp4").blocks())) == 90
    cli("eval", f"run={trained}", f"input={live}", f"out={again}")
    assert len({row["grid"] for row in rows(again)} & {row["grid"] for row in rows(live)}) >= 5


@pytest.mark.slow
def test_export_agrees_with_keras(cli, trained, tmp_path):
    pytest.importorskip("ai_edge_litert")
    cli("export", f"run={trained}", f"out={tmp_path / 'out'}")
    assert float(read_results(tmp_path / "out").metrics["agreement"]) == 1
    assert (tmp_path / "out" / "model.tflite").read_bytes()[4:8] == b"TFL3"


@pytest.mark.slow
def test_a_short_training_reads_real_pictures(cli, trained, real_data, tmp_path):
    rune, meters = real_data("rune"), real_data("seven_segment")
    cli("eval", f"run={trained}", f"input={rune}", f"labels={rune / 'labels.csv'}", f"out={tmp_path / 'boards'}")
    cli("eval", f"run={trained}", f"input={meters}", "input_kind=digit", f"out={tmp_path / 'digits'}")
    found = rows(tmp_path / "boards")
    assert read_results(tmp_path / "boards").metrics["accuracy"].correct >= 22
    assert [row["password"] + row["grid"] for row in found if "blank" in row["source"]] == [""] * 4
    assert 12 <= sum(row["source"] == "arena.mp4" for row in found) <= 16
    assert float(read_results(tmp_path / "digits").metrics["accuracy"]) > 0.9


@pytest.mark.slow
def test_the_accuracy_table_runs_without_real_data(cli, tmp_path):
    words = ("table.methods=lenet,hog_knn", "dataset.limit=1000", "trainer.epochs=6", f"out={tmp_path / 'out'}")
    cli("reproduce", "table=digits/accuracy", *words, env={"RAWSENSE_DATA": str(tmp_path)})
    table = rows(tmp_path / "out", "table.csv")
    assert [row["method"] for row in table] == ["lenet", "hog_knn"]
    assert all(float(row["accuracy"]) > 0.3 and float(row["ms_per_digit"]) > 0 for row in table)
    assert "Not measured" in (tmp_path / "out" / "table.md").read_text(encoding="utf-8")
