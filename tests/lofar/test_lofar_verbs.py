"""The verbs, as users run them."""

import csv
import json

import numpy as np
import pytest
import soundfile
from scipy.signal import resample_poly

from rawsense.results import read_results

LINES = {"b": [110, 220, 330, 440], "d": [400, 425, 700, 780]}


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def ship(name, seconds, seed=0):
    """At 8 kHz and the run's SNR of -5 dB, made without the simulator."""
    time = np.arange(seconds * 8000) / 8000
    lines = sum(np.sin(2 * np.pi * hertz * time + hertz) for hertz in LINES[name]) * np.sqrt(10**-0.5 / 8)
    return 0.02 * (lines + np.random.default_rng(seed).standard_normal(len(time)))


@pytest.fixture(scope="module")
def run(trained):
    small = ["dataset.samples=80", "dataset.snr=-5", "model.lofar.seconds=6.5", "trainer.batch_size=16"]
    return trained("lofar", "model=lofar/paper", *small, "trainer.epochs=5")


def test_training_learns_and_draws(run):
    results = read_results(run)
    assert float(results.metrics["accuracy"]) > 0.95 and any("simulated" in note for note in results.notes)
    assert results.arrays["example/picture"].shape == (64, 224)
    assert results.arrays["example/channel"].sum() == pytest.approx(1)


def test_files_get_one_class_in_any_format_and_a_timeline(cli, run, tmp_path):
    for name in LINES:
        (folder := tmp_path / "in" / name).mkdir(parents=True)
        for rate in (8000, 32000, 96000):
            samples = resample_poly(ship(name, 7), rate // 8000, 1)
            for subtype in ("PCM_16", "FLOAT"):
                for offset in (0, 0.4):
                    soundfile.write(folder / f"{rate}-{subtype}-{offset}.wav", samples + offset, rate, subtype)
    soundfile.write(tmp_path / "in/long.flac", np.concatenate([ship("b", 15), np.zeros(120000), ship("d", 15)]), 8000)
    (tmp_path / "in/broken.wav").write_bytes(b"RIFF")
    cli("eval", f"run={run}", f"input={tmp_path / 'in'}", f"out={tmp_path / 'out'}")
    results, found = read_results(tmp_path / "out"), rows(tmp_path / "out/predictions.csv")
    assert (results.metrics["accuracy"].correct, results.metrics["accuracy"].total, len(found)) == (24, 24, 26)
    assert {"source": "broken.wav", "predicted": "", "confidence": ""} in found
    assert any("broken.wav" in note for note in results.notes)
    timeline = [row for row in rows(tmp_path / "out/timeline.csv") if row["source"] == "long.flac"]
    for start, name in ((0, "b"), (15, ""), (30, "d")):
        within = [row for row in timeline if start <= float(row["start"]) and float(row["end"]) <= start + 15]
        assert {row["predicted"] for row in within} == {name}
    assert float(timeline[-1]["end"]) == 45


def test_acquire_scores_the_simulator(cli, run, tmp_path):
    cli("acquire", f"run={run}", "duration=110", f"out={tmp_path}")
    metrics = read_results(tmp_path).metrics
    assert metrics["objects"] == 8 and float(metrics["object_accuracy"]) == 1 and metrics["signal_seconds"] == 110


@pytest.mark.slow
def test_a_live_stream_replays_to_the_same_decisions(cli, run, tmp_path):
    cli("acquire", f"run={run}", "duration=7", "hardware.realtime=true", f"out={tmp_path / 'live'}")
    cli("acquire", f"run={run}", f"input={tmp_path / 'live'}", f"out={tmp_path / 'again'}")
    live, again = (read_results(tmp_path / name).group("decisions") for name in ("live", "again"))
    assert live["time"].tolist() == again["time"].tolist() == [6.5, 7]
    np.testing.assert_allclose(live["probabilities"], again["probabilities"], atol=1e-4)


@pytest.mark.slow
def test_a_sound_card_stand_in(cli, run, tmp_path):
    np.save(tmp_path / "sound.npy", ship("d", 8).astype("float32"))
    (tmp_path / "sounddevice.py").write_text(
        "import contextlib, pathlib, types, numpy\n"
        "PortAudioError = RuntimeError\n"
        "def check_input_settings(**settings): pass\n"
        "def InputStream(**settings):\n"
        "    blocks = iter(numpy.load(pathlib.Path(__file__).with_name('sound.npy')).reshape(-1, 800, 1))\n"
        "    return contextlib.nullcontext(types.SimpleNamespace(read=lambda frames: (next(blocks), False)))\n"
    )
    card = ["hardware=sound_card", "hardware.rate=8000", "duration=8"]
    cli("acquire", f"run={run}", *card, f"out={tmp_path / 'out'}", env={"PYTHONPATH": str(tmp_path)})
    assert [row["predicted"] for row in rows(tmp_path / "out/timeline.csv")] == ["d", "d"]


@pytest.mark.slow
def test_fine_tuning_export_and_cross_validation(cli, run, tmp_path):
    import tensorflow as tf

    for name in LINES:
        (tmp_path / "in" / f"own {name}").mkdir(parents=True)
        for take in range(4):
            soundfile.write(tmp_path / "in" / f"own {name}" / f"{take}.wav", ship(name, 10, take), 8000)
    cli("train", f"run={run}", f"input={tmp_path / 'in'}", "trainer.epochs=3", f"out={tmp_path / 'tuned'}")
    cli("export", f"run={tmp_path / 'tuned'}", f"out={tmp_path / 'export'}")
    assert json.loads((tmp_path / "export/model.json").read_text())["classes"] == ["own b", "own d"]
    stored = read_results(tmp_path / "tuned").arrays
    loaded = tf.saved_model.load(tmp_path / "export/saved_model")
    served = loaded.serve(stored["example/picture"][None])
    np.testing.assert_allclose(served[0], stored["predictions/probabilities"][0], atol=1e-4)
    own = ["dataset=audio_folder", f"dataset.path={tmp_path / 'in'}", "table.folds=2", "table.splits=vessel"]
    cli("reproduce", "table=lofar/folds", *own, "trainer.epochs=6", f"out={tmp_path / 'folds'}")
    assert [(row["correct"], row["total"]) for row in rows(tmp_path / "folds/table.csv")] == [("8", "8")] * 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["dataset=mnist_5k"], "cannot learn"), (["model.lofar.seconds=2"], "too small"), (["model.step=60"], "at most")],
)
def test_what_cannot_work_is_refused(cli, words, cause):
    assert cause in cli("train", "model=lofar/plain", *words, ok=False).stderr
