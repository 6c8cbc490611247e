"""The networks as wholes, and the verbs as users run them."""

import csv
import json
import shutil

import keras
import numpy as np
import pytest

import hw
from hw.errors import UserError
from hw.events import EVENT, pack
from nvs.classify import Classifier, classify_files
from nvs.probes import cost
from nvs.windows import Frame, stack
from rawsense.acquisition import acquire
from rawsense.entry.compose import Composer
from rawsense.jobs.job import plan
from rawsense.results import read_results

TINY = {"widths": "[4,6,8]", "dense": "8", "nodes": "32"}
FRAME = Frame((34, 34), True, 0.1, 0.1)


def make_run(verb, out, **overrides):
    with Composer(None) as composer:
        config = composer.job(verb, {key.replace("__", "."): str(value) for key, value in overrides.items()})
    return plan(config, out).to_run()


def system_of(name, tmp_path, **overrides):
    graph = name not in ("compact", "vgg19", "inception", "resnet50")
    tiny = {f"model.layouts.small.{key}": value for key, value in TINY.items()} if graph else {}
    return make_run("train", tmp_path, model=f"nvs/{name}", **tiny, **overrides).system


def bar(upright, rng, start=0):
    """50 ms of events along a line."""
    along, across = rng.integers(20, size=300), rng.integers(4, 14) + rng.integers(2, size=300)
    t = start + np.sort(rng.integers(50_000, size=300))
    return pack(t, *((across, along) if upright else (along, across)), rng.integers(2, size=300))


def save(path, events):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("{} {} {} {}\n".format(*row) for row in events.tolist()))
    return path


@pytest.fixture(scope="module")
def bars(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("bars"), np.random.default_rng(0)
    for number in range(80):
        save(root / ("flat", "upright")[number % 2] / f"{number}.txt", bar(number % 2, rng))
    return root


@pytest.fixture(scope="module")
def trained(cli, bars, tmp_path_factory):
    out = tmp_path_factory.mktemp("nvs") / "run"
    small = ["model.side=8", "model.widths=[[8],[8]]", "model.events=256", "trainer.batch_size=8"]
    quick = ["trainer.epochs=12", "trainer.learning_rate=0.02", "trainer.compile=false"]
    cli("train", "model=nvs/compact", "dataset=event_folder", f"dataset.path={bars}", *small, *quick, f"out={out}")
    return out


SLOW = [pytest.param(name, marks=pytest.mark.slow) for name in ("gcn", "cheb", "monet", "gin")]


@pytest.mark.parametrize("name", ["rgcnn", "compact", *SLOW])
def test_a_prediction_needs_no_batch_no_edges_and_no_events(name, tmp_path):
    system, rng = system_of(name, tmp_path), np.random.default_rng(0)
    recordings = [bar(True, rng), np.zeros(0, EVENT), pack([5], 3, 4, 1), bar(False, rng)[:40]]
    examples = [system.encode(events, FRAME) for events in recordings]
    model = system.network(FRAME, ["x", "y"], 3)
    assert np.isfinite(model(stack(examples), training=True)).all()  # which also moves the norms' statistics
    together = np.asarray(model(stack(examples)))
    model.save(tmp_path / "model.keras")
    model = keras.saving.load_model(tmp_path / "model.keras")
    alone = np.concatenate([model(stack([example])) for example in examples])
    assert np.isfinite(together).all() and np.abs(together[0] - together[3]).max() > 1e-4
    np.testing.assert_allclose(alone, together, atol=1e-5)


def test_flops_of_a_graph_that_can_be_counted_by_hand(tmp_path):
    system = system_of("gcnn", tmp_path, model__box=1)
    frame = Frame((34, 34), False, 0.1, 0.1)
    found = cost(system.network(frame, [], 2), stack([system.encode(pack([0, 1, 2], [0, 2, 20], 0, 1), frame)]))
    # Three nodes and two directed edges, until cells of 4 pixels merge the pair.
    convolutions = 2 * 4 * (3 * 1 * 4 + 14) + 5 * 4 + 2 * 4 * (3 * 4 * 6 + 14) + 5 * 6 + 2 * 8
    dense = 2 * (25 * 8 + 1) * 8 + 2 * (8 + 1) * 2
    assert (found["nodes"], found["edges"], round(found["gflops"] * 1e9)) == (3, 2, convolutions + dense)


@pytest.mark.parametrize(
    ("overrides", "cause"),
    [
        ({"model": "nvs/compact", "model.side": 20}, "multiple of 16"),
        ({"model": "nvs/rgcnn", "model.layouts.cars.widths": "[8]"}, "one entry for each stage"),
        ({"model": "nvs/rgcnn", "model.layout": "huge"}, "layout is one of"),
        ({"model": "nvs/gin", "hardware": "none"}, "cannot run on"),
        ({"model": "nvs/vgg19", "input_rate": 5}, "no use for input_rate"),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(tmp_path, overrides, cause):
    with pytest.raises(UserError, match=cause):
        make_run("train", tmp_path, **overrides)


def test_training_learns_and_draws_the_graph(trained):
    results = read_results(trained)
    assert float(results.metrics["accuracy"]) >= 0.9 and results.metrics["gflops"] > 0
    assert results.arrays["frame"][:4].tolist() == [20, 20, 0, 0.05]
    assert len(results.arrays["example/edges"]) and (trained / "figures/events.svg").exists()


def test_files_short_long_large_and_empty(trained, tmp_path):
    rng, root = np.random.default_rng(5), tmp_path / "in"
    save(root / "Upright/shuffled.csv", rng.permutation(bar(True, rng, 10**12)))
    save(root / "flat/long.txt", np.concatenate([bar(False, rng, 50_000 * turn) for turn in range(9)]))
    large = bar(True, rng)
    large["x"], large["y"] = large["x"] * 8, large["y"] * 8
    save(root / "upright/large.txt", large)
    (root / "flat/none.aedat").write_bytes(b"#!AER-DAT2.0\n")
    results = classify_files(make_run("eval", tmp_path, run=trained, input=root), root)
    assert (results.metrics["accuracy"].correct, results.metrics["accuracy"].total) == (3, 3)
    assert results.rows[-1] == {"source": "flat/none.aedat"}
    assert all(words in " ".join(results.notes) for words in ("scaled down", "hold no events", "mean over its windows"))
    assert Classifier.load(trained)(root / "flat/long.txt")[0] > 0.5


def test_labels_from_a_table(trained, tmp_path):
    path = save(tmp_path / "in/a.txt", bar(True, np.random.default_rng(1)))
    (labels := tmp_path / "in/labels.csv").write_text("Source;Label\na.txt;Flat\n")
    run = make_run("eval", tmp_path, run=trained, input=path.parent, labels=labels)
    assert classify_files(run, path.parent).arrays["predictions/label"].tolist() == [0]
    labels.write_text("source,label\na.txt,flut\n")
    with pytest.raises(UserError, match="Did you mean flat"):
        classify_files(run, path.parent)


def test_a_stream_is_scored_and_its_recording_replays_alike(trained, tmp_path):
    run = make_run("acquire", tmp_path, run=trained, duration=0.5, hardware__realtime="true")
    live, cause = acquire(run.system.acquisition(run), tmp_path)
    assert cause is None and live.metrics["objects"] == 10 and float(live.metrics["object_accuracy"]) >= 0.9
    assert len(hw.read_events(tmp_path)) == live.arrays["decisions/events"].sum() > 2900
    run = make_run("acquire", tmp_path, run=trained, input=tmp_path)
    again = acquire(run.system.acquisition(run), None)[0]
    np.testing.assert_allclose(*(one.arrays["decisions/probabilities"] for one in (live, again)), atol=1e-5)
    assert [name for name, _ in run.system.figures(again)] == ["events", "decisions"]


@pytest.mark.slow
def test_the_papers_network_on_the_simulator_through_every_verb(cli, bars, tmp_path):
    run, quick = tmp_path / "run", ["trainer.epochs=1", "trainer.compile=false"]
    tiny = [f"model.layouts.small.{key}={value}" for key, value in TINY.items()]
    cli("train", "model=nvs/rgcnn", "dataset.limit=40", *tiny, *quick, f"out={run}")
    assert "Simulated" in read_results(run).notes[0]
    cli("eval", f"run={run}", f"out={tmp_path}/eval")
    found = [read_results(folder).arrays["predictions/probabilities"] for folder in (run, tmp_path / "eval")]
    np.testing.assert_allclose(*found, atol=1e-4)
    cli("acquire", f"run={run}", "duration=0.9", "model.hop=0.015", f"out={tmp_path}/live")
    assert read_results(tmp_path / "live").metrics["objects"] == 3
    cli("train", f"run={run}", f"input={bars}", *quick, f"out={tmp_path}/tuned")
    cli("eval", f"run={tmp_path}/tuned", f"input={tmp_path}/live", f"out={tmp_path}/file")
    with (tmp_path / "file/predictions.csv").open() as file:
        assert [row["predicted"] for row in csv.DictReader(file)] in (["flat"], ["upright"])


@pytest.mark.slow
def test_the_exported_model_agrees(cli, trained, bars, tmp_path):
    import tensorflow as tf

    cli("export", f"run={shutil.copytree(trained, tmp_path / 'copy')}", f"out={tmp_path}/out")
    classifier, path = Classifier.load(trained), bars / "flat/0.txt"
    example = classifier.encode(hw.read_events(path), None)
    served = tf.saved_model.load(tmp_path / "out/saved_model")
    np.testing.assert_allclose(served.serve(example["events"], example["size"][None])[0], classifier(path), atol=1e-5)
    assert json.loads((tmp_path / "out/model.json").read_text())["classes"] == ["flat", "upright"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "gflops"), [("resnet50", 2 * 3.86), ("vgg19", 2 * 19.6), ("inception", 2 * 2.84)])
def test_image_networks_cost_their_published_multiply_adds(name, gflops, tmp_path):
    system, frame = system_of(name, tmp_path), Frame((224, 224), False, 0.1, 0.1)
    x = stack([system.encode(bar(True, np.random.default_rng(0)), frame)])
    model = system.network(frame, ["x"], 2)
    assert cost(model, x)["gflops"] == pytest.approx(gflops, rel=0.02)
    assert np.isfinite(model(x, training=True)).all()


@pytest.mark.slow
def test_the_tables(cli, tmp_path):
    words = ["model=nvs/compact", "dataset.limit=32"]
    cli("reproduce", "table=nvs/cost", *words, "table.recordings=3", f"out={tmp_path}/cost")
    cli("reproduce", "table=nvs/accuracy", *words, "trainer.epochs=1", "trainer.compile=false", f"out={tmp_path}/acc")
    with (tmp_path / "cost/table.csv").open() as file:
        ours, *quoted = csv.DictReader(file)
    assert 0 < float(ours["gflops"]) < 0.1 and [row["paper"] for row in quoted] == ["3.87", "0.79"]
    assert "Simulated" in (tmp_path / "acc/table.md").read_text(encoding="utf-8")
