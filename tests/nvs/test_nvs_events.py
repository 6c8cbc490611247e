"""Windows, sampling, streams, the simulated camera and the data sets: all that comes before a network."""

import tracemalloc
import zipfile
from importlib.resources import files

import numpy as np
import pytest
import yaml

from hw.errors import UserError
from hw.events import pack
from hw.stream import Block
from nvs.acquire import score
from nvs.datasets import EventSet, hold_out_runs
from nvs.sampling import boxes, sample
from nvs.simulator import EventCamera, crossings
from nvs.stream import Replay, Windows
from nvs.windows import Frame, count_image, cut
from rawsense.results import Share
from rawsense.settings import build


def at_times(t, x=1, y=2):
    return pack(np.asarray(t), x, y, 1)


def write_dat(path, t):
    path.write_bytes(
        b"% Version 2\n\x00\x08" + np.column_stack([t, np.full(len(t), 5 | 7 << 14)]).astype("<u4").tobytes()
    )
    return path


def test_windows_fall_where_the_events_are():
    events = at_times(np.r_[0:100_000:5000, 100_000:125_000:10, 125_000:300_000:5000])
    (busiest,) = cut(events, 0.03, 1, None)
    assert len(busiest) >= 2500
    windows = cut(events, 0.03, 50, np.random.default_rng(0))
    assert all(np.ptp(window["t"]) < 30_000 for window in windows)
    assert np.median([len(window) for window in windows]) > 1000 and len(set(map(len, windows))) > 20


@pytest.mark.parametrize(("count", "room", "expected"), [(1, 64, 1), (9, 64, 2), (1000, 512, 128), (5000, 100, 100)])
def test_boxes_share_out_all_events_and_never_overlap(count, room, expected):
    points = np.random.default_rng(count).integers(40, size=(3, count)).astype(float)
    order, found = boxes(points, 8, room)
    groups = [order[first:end] for first, end in found]
    assert len(groups) == expected and sorted(np.concatenate(groups)) == list(range(count))
    assert max(map(len, groups)) <= 8 or expected == room
    low, high = (np.array([side(points[:, group], axis=1) for group in groups]) for side in (np.min, np.max))
    apart = (high[:, None] <= low).any(axis=-1)
    assert (apart | apart.T | np.eye(expected, dtype=bool)).all()


def test_sampling_follows_the_density():
    rng = np.random.default_rng(0)
    x = rng.permutation(np.r_[rng.integers(10, size=768), rng.integers(100, 200, 256)])
    kept = sample(at_times(np.arange(1024), x), 8, 512, 1e-3, rng)
    assert len(np.unique(kept["t"])) == 128 and np.sum(kept["x"] < 10) == 96


def test_count_images_and_shrinking():
    events = pack(np.arange(301), [3] * 300 + [0], [1] * 301, [1] * 300 + [0])
    image = count_image(events, (4, 2))
    assert image[1, 3].tolist() == [255, 0] and image[1, 0].tolist() == [0, 1] and image.sum() == 256
    fitted, size = Frame((32, 32), False, 0.1, 0.1).fit(at_times([0], 639, 479), (640, 480))
    assert (fitted["x"][0], fitted["y"][0], size) == (31, 23, (32, 32))


@pytest.mark.parametrize("hop", [0.01, 0.03, 0.05])
@pytest.mark.parametrize("seed", range(5))
def test_stream_windows_do_not_depend_on_the_blocks(hop, seed):
    rng = np.random.default_rng(seed)
    t = np.cumsum(rng.choice([0, 1000, 10_000, 400_000], 300, p=[0.2, 0.6, 0.18, 0.02]))
    edges = np.r_[0, np.sort(rng.integers(t[-1], size=rng.integers(1, 200))), t[-1] + 30_001]
    windows, found = Windows(0.03, hop), []
    for low, high in zip(edges, edges[1:], strict=False):
        found += windows.feed(Block(at_times(t[(t >= low) & (t < high)]), high / 1e6))
    starts = range(0, t[-1] + 1, round(hop * 1e6))
    expected = [(start + 30_000, t[(t >= start) & (t < start + 30_000)].tolist()) for start in starts]
    assert [(round(end * 1e6), events["t"].tolist()) for end, events in found] == [row for row in expected if row[1]]


@pytest.mark.parametrize(("length", "ends"), [(5_000, [0.005]), (32_000, [0.03]), (50_000, [0.03, 0.05])])
def test_the_last_window_counts_if_it_is_half_there(length, ends):
    windows = Windows(0.03)
    found = [*windows.feed(Block(at_times(range(0, length, 100)), length / 1e6)), *windows.finish()]
    assert [end for end, _ in found] == ends


def test_a_long_file_streams_in_little_memory(tmp_path):
    path = write_dat(tmp_path / "long.dat", np.arange(3_000_000) + 77)
    tracemalloc.start()
    windows = Windows(0.03)
    counts = [len(events) for block in Replay.survey(path).blocks() for _, events in windows.feed(block)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts == [30_000] * 100 and peak < path.stat().st_size / 4


def test_a_clock_reset_is_joined_and_disorder_is_refused(tmp_path):
    replay = Replay.survey(write_dat(tmp_path / "a.dat", [900_000, 900_010, 900_008, 900_020, 3, 13]))
    assert np.concatenate([block.samples for block in replay.blocks()])["t"].tolist() == [0, 10, 10, 20, 20, 30]
    assert replay.size == (6, 8) and "jumps back 1 time" in replay.notes[0]
    assert [len(block.samples) for block in replay.blocks(15e-6)] == [3]
    with pytest.raises(UserError, match="not in order of time"):
        Replay.survey(write_dat(tmp_path / "b.dat", np.random.default_rng(0).integers(10**7, size=100)))


def test_scoring_weighs_windows_and_counts_missed_objects():
    probabilities = np.array([[0.1, 0.9], [0.8, 0.2], [0.3, 0.7]])
    decisions = {"time": np.array([0.05, 0.1, 0.25]), "events": np.array([1, 9, 5]), "probabilities": probabilities}
    results = score(decisions | {"predicted": np.array([1, 0, 1])}, np.array([0, 0, 1]), 100_000, 50_000, 300_000)
    assert results.metrics == {"window_accuracy": Share(2, 3), "object_accuracy": Share(2, 3), "objects": 3}


def test_a_pixel_fires_at_each_threshold_from_where_it_last_fired():
    time, _, on = crossings(np.array([[0.0], [2.5], [1.2], [-0.8]]))
    np.testing.assert_allclose(time, [0.4, 0.8, 2.1, 2.6])
    assert on.tolist() == [True, True, False, False]


def test_a_moving_square_fires_on_ahead_and_off_behind():
    camera, rng = EventCamera(corners=[[-2.0, 0.0], [2.0, 0.0]], wobble=0.0, noise=0.0), np.random.default_rng(0)
    events = camera.record(np.pad(np.full((10, 10), 255, np.uint8), 9), rng)
    assert (np.diff(events["t"]) >= 0).all() and events["t"][-1] < 200_000
    outward = events[events["t"] < 100_000]
    assert outward["x"][outward["p"] == 1].min() > 17 > outward["x"][outward["p"] == 0].max()
    assert not len(camera.record(np.full((28, 28), 200, np.uint8), rng))


def published(name, **changes):
    first, own = (yaml.safe_load((files("conf") / f"dataset/{file}.yaml").read_text()) for file in ("_event_set", name))
    del own["defaults"]
    return build(EventSet, first | own | {"name": name} | changes, "dataset")


@pytest.mark.parametrize(
    ("name", "layout", "classes"),
    [
        ("n_mnist", "{Part}/{label}/{n:05}.bin", ["0", "7"]),
        ("n_cars", "Prophesee_Dataset_n_cars/n-cars_{part}/{label}/obj_{n:06}_td.dat", ["background", "cars"]),
        ("n_caltech101", "Caltech101/{label}/image_{n:04}.bin", ["Faces_easy", "ant"]),
        ("cifar10_dvs", "{label}/cifar10_{label}_{n}.aedat", ["cat", "dog"]),
        ("mnist_dvs", "grabbed_data{label}/scale4/mnist_{label}_scale04_{n:04}.aedat", ["1", "2"]),
        ("asl_dvs", "{label}/{label}_{n:04}.mat", ["a", "y"]),
    ],
)
def test_published_layouts(tmp_path, monkeypatch, name, layout, classes):
    monkeypatch.setenv("RAWSENSE_DATA", str(tmp_path))
    dataset = published(name, archives={})
    with pytest.raises(UserError, match=f"should hold files such as {dataset.example}"):
        dataset.files()
    for label in classes:
        for n in range(25):
            part = "test" if n >= 20 else "train"
            path = tmp_path / name / layout.format(part=part, Part=part.title(), label=label, n=n)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
    found = dataset.listing()
    assert found.classes == sorted(label.lower() for label in classes)
    assert np.bincount(found.parts).tolist() == [36, 4, 10]
    assert found.notes == [f"50 recordings of {name} were found. The whole set has {dataset.total:,}."]


def test_archives_are_unpacked_whole_or_not_at_all(tmp_path, monkeypatch):
    monkeypatch.setenv("RAWSENSE_DATA", str(tmp_path))
    (folder := tmp_path / "n_mnist").mkdir()
    for part in ("Train", "Test"):
        with zipfile.ZipFile(folder / f"{part.lower()}.zip", "w") as archive:
            for number in range(8):
                archive.writestr(f"{part}/{number % 2}/{number}.bin", bytes(5))
    whole = (folder / "test.zip").read_bytes()
    (folder / "test.zip").write_bytes(whole[:100])
    with pytest.raises(UserError, match="not a whole zip"):
        published("n_mnist").files()
    (folder / "test.zip").write_bytes(whole)
    assert len(published("n_mnist").files()) == 16


def test_held_out_files_are_runs_of_neighbours():
    held = hold_out_runs(np.zeros(100, int), 0.1)
    assert np.flatnonzero(held).tolist() == [18, 19, 38, 39, 58, 59, 78, 79, 98, 99]


@pytest.mark.parametrize(("name", "counts"), [("n_cars", [5000, 2000]), ("n_mnist", [1000, 100])])
def test_real_sets(real_data, name, counts):
    real_data(name)
    found = published(name).recordings()
    assert np.sum(found.parts < 2) >= counts[0] and np.sum(found.parts == 2) >= counts[1]
    assert found.load(0)["x"].max() < found.sensor[0]
