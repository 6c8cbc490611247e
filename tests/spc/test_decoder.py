import numpy as np
import pytest

from hw.errors import UserError
from hw.stream import Block, Source
from rawsense.acquisition import decode
from rawsense.data.images import Mnist5k
from rawsense.results import read_results
from spc.decoder import Rules
from spc.design import Design
from spc.passes import Recent
from spc.pictures import to_frames
from spc.rig import DiskSim
from spc.streams import Stream, simulate
from tests.support.runs import acquired, evaluated

DATA = Mnist5k().load()
RULES = Rules(None, 2, 2, 0.35)


@pytest.fixture(scope="module")
def design(motion_run):
    return Design.stored_in(read_results(motion_run))


def signal(design, seconds, **changes):
    rig = DiskSim(**changes)
    simulation = rig.simulation(to_frames(design.pictures, rig), DATA.test, DATA.classes, 0)
    return simulation.read(round(seconds * 2e6)), simulation.truth(seconds)


def decisions(design, samples, cuts=(), rules=RULES, **attrs):
    ends = [*cuts, len(samples)]
    blocks = [Block(part, end / 2e6) for part, end in zip(np.split(samples, cuts), ends, strict=True)]
    source = Source(None, {"rate": 2e6, "scale": 10 / 32768} | attrs)
    return decode(blocks, Stream(source, design, rules, DiskSim(), lambda *_: None))


def accuracy(design, **changes):
    return float(
        simulate(design, RULES, DiskSim(**changes), DATA.test[:150], DATA.classes)[2].metrics["object_accuracy"]
    )


@pytest.mark.parametrize(("model", "synch"), [("paper", True), ("motion", True), ("motion", False)])
def test_block_size_changes_nothing(model, synch, request):
    design = Design.stored_in(read_results(request.getfixturevalue(f"{model}_run")))
    rules = Rules(2 if model == "paper" else None, 0.05, 2, 0.35)
    samples, _ = signal(design, 0.4, synch=synch)
    whole = decisions(design, samples, rules=rules)
    assert len(whole["time"]) > 25
    for seed, count in enumerate((7, 300, 3000)):
        cuts = np.sort(np.random.default_rng(seed).integers(len(samples), size=count))
        for name, values in decisions(design, samples, cuts, rules).items():
            np.testing.assert_allclose(values, whole[name], atol=1e-4, err_msg=name)


@pytest.mark.parametrize("synch", [True, False])
@pytest.mark.parametrize("beta", [None, 2])
def test_dark_trace_gives_no_decisions(paper_run, synch, beta):
    design = Design.stored_in(read_results(paper_run))
    samples, _ = signal(design, 0.5, light=0, synch=synch)
    assert decisions(design, samples, rules=Rules(beta, 2, 2, 0.35), first_picture=0 if synch else None) == {}


@pytest.mark.parametrize("speed", [0, 1.364, 10, 20])
def test_each_object_is_decided_once_at_its_time(design, speed):
    found, truth, results = simulate(design, RULES, DiskSim(speed=speed), DATA.test[:100], DATA.classes)
    assert (results.metrics["objects"], results.metrics["missed"], results.metrics["extra"]) == (100, 0, 0)
    assert np.abs(found["time"][:100] - truth.times[:100]).max() < 0.3 * truth.reach
    assert float(results.metrics["object_accuracy"]) > 0.6


def test_decisions_are_causal(design):
    samples, _ = signal(design, 0.4)
    short, long = (decisions(design, part, first_picture=0) for part in (samples[:500_000], samples))
    np.testing.assert_allclose(short["probabilities"][:-1], long["probabilities"][: len(short["time"]) - 1], atol=1e-5)


def test_an_object_that_stays_is_decided_once(design):
    samples, _ = signal(design, 0.7, speed=0, dwell=0.3)
    found = decisions(design, samples, [700_000, 900_000], Rules(None, 2, 0.05, 0.35), first_picture=0)
    assert len(found["time"]) == 1 and found["end"][0] < 0.21


@pytest.mark.parametrize("synch", [True, False])
@pytest.mark.parametrize("drift", [-100e-6, 100e-6])
def test_start_in_mid_cycle_is_found(design, synch, drift):
    samples, _ = signal(design, 1.0, drift=drift)
    known = decisions(design, samples, first_picture=0)
    found = decisions(design, samples[1234:, : 1 + synch])
    np.testing.assert_allclose(found["time"] + 1234 / 2e6, known["time"], atol=2e-4)
    assert np.mean(found["predicted"] == known["predicted"]) > 0.96


def test_clock_is_recovered_at_a_rate_that_is_no_whole_multiple(design):
    assert accuracy(design, synch=False, rate=1.953125e6, drift=1e-4) > accuracy(design) - 0.03


def test_gain_stray_light_and_direction_cost_little(design):
    usual = accuracy(design)
    assert accuracy(design, gain=0.8, stray=0.5) > usual - 0.03
    assert accuracy(design, backwards=True, reverse=True) > usual - 0.05


def test_foreign_pictures_are_not_guessed_at(design, paper_run):
    samples, _ = signal(Design.stored_in(read_results(paper_run)), 0.5)
    with pytest.raises(UserError, match="hardware.first_picture"):
        decisions(design, samples)


def test_wrong_picture_time_is_named(design):
    with pytest.raises(UserError, match="hardware.picture_time"):
        decisions(design, signal(design, 0.1, picture_time=50e-6)[0])


def test_unannounced_loss_of_samples_resynchronises(design):
    samples, _ = signal(design, 1.0)
    known = decisions(design, samples, first_picture=0)
    found = decisions(design, np.delete(samples, slice(600_000, 600_000 + 7 * 88 + 40), axis=0), first_picture=0)
    np.testing.assert_array_equal(found["predicted"][-40:], known["predicted"][-40:])


def test_disk_order_labels_a_recording_and_measures_its_speed(motion_run, tmp_path):
    disk = {"run": motion_run, "hardware__order": "[3,1,4,0,5,9,2,6,8,7]", "hardware__masked": 2}
    direct = acquired(tmp_path, hardware__speed=2.45, **disk)
    labelled = evaluated(tmp_path / "eval", input=tmp_path, **disk)
    np.testing.assert_array_equal(labelled.arrays["predictions/label"], direct.arrays["predictions/label"])
    assert labelled.metrics["object_accuracy"] == direct.metrics["object_accuracy"]
    assert labelled.metrics["measured_speed"] == pytest.approx(2.45, rel=0.005)


def test_csv_labels_a_recording(motion_run, tmp_path):
    direct = acquired(tmp_path, run=motion_run, duration=0.5)
    pairs = zip(direct.arrays["predictions/label"], direct.arrays["predictions/time"], strict=True)
    lines = [f"{label};{time:.5f}".replace(".", ",") for label, time in pairs]
    (tmp_path / "labels.csv").write_text("\n".join(["Monday's run", "", "Label;Time", *lines]))
    labelled = evaluated(tmp_path / "eval", run=motion_run, input=tmp_path, labels=tmp_path / "labels.csv")
    assert labelled.metrics["object_accuracy"].correct == direct.metrics["object_accuracy"].correct


def test_a_recording_knows_its_pictures_and_timing(motion_run, paper_run, tmp_path):
    timing = {"hardware__picture_time": 22e-6, "hardware__settling": 6e-6}
    direct = acquired(tmp_path, run=motion_run, duration=0.2, **timing).group("decisions")
    again = evaluated(tmp_path / "eval", run=motion_run, input=tmp_path).group("decisions")
    np.testing.assert_allclose(again["probabilities"], direct["probabilities"], atol=1e-4)
    with pytest.raises(UserError, match="another run's pictures"):
        evaluated(tmp_path / "eval", run=paper_run, input=tmp_path)


@pytest.mark.parametrize(("length", "block"), [(8, 1), (8, 5), (13, 40), (200, 7)])
def test_recent_is_a_trailing_maximum(length, block):
    values, recent = np.random.default_rng(0).normal(size=120), Recent(length)
    found = np.concatenate([recent(values[start : start + block]) for start in range(0, 120, block)])
    assert found.tolist() == [values[max(0, end - length) : end].max() for end in range(1, 121)]
