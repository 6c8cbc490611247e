import re
from pathlib import Path

import nptdms
import numpy as np
import pytest
import scipy.io
import soundfile

import hw
from hw.errors import UserError
from rawsense.acquisition import acquire
from rawsense.data.images import Mnist5k
from spc.rig import DiskSim
from tests.support.bench import Bench
from tests.support.runs import acquired, evaluated, job_run

DATA = Mnist5k().load()
REAL = {"hardware": "vialux_ni", "hardware__spin_up": 0, "hardware__enable_line": "port0/line0", "duration": 0.4}


@pytest.fixture(scope="module")
def direct(motion_run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("direct")
    return acquired(folder, run=motion_run, duration=0.4), hw.read_trace(folder)


def test_drivers_give_the_simulators_decisions(motion_run, direct, monkeypatch, tmp_path):
    bench = Bench(monkeypatch, DiskSim(), DATA)
    found = acquired(tmp_path, run=motion_run, **REAL)
    np.testing.assert_array_equal(found.arrays["decisions/predicted"], direct[0].arrays["decisions/predicted"])
    np.testing.assert_array_equal(hw.read_trace(tmp_path).samples, direct[1].samples)
    assert bench.events == ["pwm on", "enable True", "daq on", "dmd on", "enable False"]
    assert bench.tasks[0].co_channels.add_co_pulse_chan_freq.call_args.kwargs["duty_cycle"] == pytest.approx(0.4)
    assert bench.released


@pytest.mark.parametrize(
    "wiring",
    [lambda frames: np.roll(frames, 1, axis=0), lambda frames: frames[:, ::-1]],
    ids=["shifted index", "bottom row first"],
)
def test_a_wiring_fault_shows_as_lost_accuracy(motion_run, direct, monkeypatch, tmp_path, wiring):
    Bench(monkeypatch, DiskSim(), DATA, wiring=wiring)
    found = acquired(tmp_path, run=motion_run, **REAL).arrays["decisions/predicted"][:25]
    assert np.mean(found == direct[0].arrays["predictions/label"][:25]) < 0.6


def test_overflow_is_recorded_and_never_spliced(motion_run, monkeypatch, tmp_path):
    bench = Bench(monkeypatch, DiskSim(), DATA, faults={20: -200279})
    monkeypatch.setattr(
        "hw.ni.time.perf_counter", lambda: bench.simulation.position / 2e6 + 1e-3 if bench.simulation else 0
    )
    run = job_run("acquire", tmp_path, run=motion_run, **REAL | {"duration": 0.8})
    results, cause = acquire(run.system.acquisition(run), tmp_path)
    assert cause is None and results.metrics["gaps"] == 1 and hw.read_trace(tmp_path).gaps == [19 * 20_000]
    truth = bench.simulation.truth(0.8)
    late = results.arrays["decisions/time"] > 0.3
    labels = truth.labels[truth.nearest(results.arrays["decisions/time"][late])[0]]
    assert late.sum() > 30 and np.mean(results.arrays["decisions/predicted"][late] == labels) > 0.7
    again = evaluated(tmp_path / "eval", run=motion_run, input=tmp_path)
    np.testing.assert_array_equal(again.arrays["decisions/predicted"], results.arrays["decisions/predicted"])


@pytest.mark.parametrize(("fault", "message"), [(-88705, "cable"), (KeyboardInterrupt(), ""), (-200284, "No samples")])
def test_whatever_ends_a_run_releases_the_bench_and_keeps_the_data(motion_run, monkeypatch, tmp_path, fault, message):
    bench = Bench(monkeypatch, DiskSim(), DATA, faults={11: fault})
    run = job_run("acquire", tmp_path, run=motion_run, **REAL)
    results, cause = acquire(run.system.acquisition(run), tmp_path)
    assert isinstance(cause, UserError | KeyboardInterrupt) and message in str(cause)
    assert bench.released and bench.events[-1] == "enable False"
    assert hw.read_trace(tmp_path).samples.shape == (2, 200_000) and len(results.arrays["decisions/time"]) > 5


def test_too_short_a_picture_is_refused(motion_run, monkeypatch, tmp_path):
    bench = Bench(monkeypatch, DiskSim(), DATA)
    with pytest.raises(UserError, match="44e-6"):
        acquired(tmp_path, run=motion_run, hardware__picture_time=30e-6, **REAL)
    assert bench.released and not bench.events


def test_missing_vendor_library_is_one_clear_error(motion_run, tmp_path):
    with pytest.raises(UserError, match="hardware.lib_dir"):
        acquired(tmp_path, run=motion_run, hardware__lib_dir=tmp_path, **REAL)


def write_trace(path, volts):
    times = np.arange(volts.shape[1]) / 2e6
    if path.suffix == ".tdms":
        with nptdms.TdmsWriter(str(path)) as file:
            file.write_segment(
                [nptdms.ChannelObject("g", f"ai{i}", v, {"wf_increment": 5e-7}) for i, v in enumerate(volts)]
            )
    elif path.suffix == ".npy":
        np.save(path, volts[::-1])
    elif path.suffix == ".mat":
        scipy.io.savemat(path, {"A": volts[0], "B": volts[1], "Tinterval": 5e-7})
    elif path.suffix == ".wav":
        soundfile.write(path, volts.T / 10, 2_000_000, "PCM_24")
    elif path.suffix == ".dat":
        volts[0].tofile(path)
    else:
        lvm = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tOne\n***End_of_Header***\t\n\t\nChannels\t2\t\t\n"
        lvm += "Delta_X\t5E-7\t5E-7\t\n***End_of_Header***\t\t\t\nX_Value\tai0\tai1\tComment\n"
        lvm += (
            ""
            if path.suffix == ".csv"
            else "".join(f"{t:.7f}\t{a:.5f}\t{b:.5f}\n" for t, a, b in zip(times, *volts, strict=True))
        )
        rows = (f"{1e3 * t:.4f};{1e3 * a:.2f};{b:.3f}\n" for t, a, b in zip(times, *volts, strict=True))
        path.write_text(
            lvm
            if path.suffix == ".lvm"
            else "Zeit;Kanal A;Kanal B\n(ms);(mV);(V)\n\n" + "".join(rows).replace(".", ",")
        )


@pytest.mark.parametrize("suffix", [".tdms", ".npy", ".mat", ".wav", ".dat", ".lvm", ".csv"])
def test_every_format_gives_the_same_decisions(motion_run, direct, tmp_path, suffix):
    path = tmp_path / f"trace{suffix}"
    write_trace(path, direct[1].samples[:, :300_000])
    rate = {"input_rate": 2e6} if suffix in (".npy", ".dat") else {}
    if rate:
        with pytest.raises(UserError, match="input_rate"):
            evaluated(tmp_path, run=motion_run, input=path)
    found = evaluated(tmp_path, run=motion_run, input=path, **rate).arrays["decisions/predicted"]
    np.testing.assert_array_equal(found[:11], direct[0].arrays["decisions/predicted"][:11])


def test_ambiguous_channel_names_the_key(motion_run, direct, tmp_path):
    np.save(tmp_path / "three.npy", direct[1].samples[[0, 0, 1]])
    options = {"run": motion_run, "input": tmp_path / "three.npy", "input_rate": 2e6}
    with pytest.raises(UserError, match="input_channel="):
        evaluated(tmp_path, **options)
    assert evaluated(tmp_path, input_channel=1, **options).metrics["objects"] == len(direct[0].arrays["decisions/time"])


def checked(out, **overrides):
    run = job_run("check", out, **overrides)
    return run.system.inspect(run)


def test_check_reports_the_signal_and_says_what_to_change(motion_run, tmp_path):
    fine = checked(tmp_path, run=motion_run, duration=0.2)
    assert fine.notes[0] == "The signal is fine."
    assert fine.metrics["drift_ppm"] == pytest.approx(50, abs=2)
    assert fine.metrics["noise_volts"] == pytest.approx(0.002 * 0.1307 * 5, rel=0.1)
    assert "clips" in checked(tmp_path, run=motion_run, duration=0.1, hardware__gain=300).notes[0]
    assert any("No object" in note for note in checked(tmp_path, run=motion_run, duration=0.1, hardware__light=0).notes)


def test_check_rescues_a_mirrored_turned_and_backwards_rig(motion_run, tmp_path):
    crooked = {"hardware__view": "{mirrors:520,centre:[490,392],degrees:45,flip:true}", "hardware__backwards": "true"}
    scan = checked(tmp_path / "1", run=motion_run, align="true", **crooked).metrics
    assert scan["flip"] == 1 and scan["degrees"] == pytest.approx(45, abs=1.5)
    assert [scan[key] for key in ("mirrors", "centre_column", "centre_row")] == pytest.approx([520, 490, 392], abs=8)
    assert (
        checked(tmp_path / "2", run=motion_run, config_dir=tmp_path / "1", hardware="bench").metrics["backwards"] == 1
    )
    usual, before, after = (
        float(acquired(tmp_path, run=motion_run, record="false", duration=2, **changes).metrics["object_accuracy"])
        for changes in ({}, crooked, {"config_dir": tmp_path / "2", "hardware": "bench"})
    )
    assert before < 0.3 and after > usual - 0.06


def test_the_device_example_in_the_docs_works(motion_run, direct, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "hardware.md").read_text(encoding="utf-8")
    (tmp_path / "my_rig.py").write_text(re.search(r"```python\n(# my_rig.py.*?)```", page, re.S)[1])
    (tmp_path / "hardware").mkdir()
    (tmp_path / "hardware" / "my_rig.yaml").write_text(re.search(r"```yaml\n(# hardware/my_rig.*?)```", page, re.S)[1])
    (tmp_path / "vendor.py").write_text((Path(__file__).parents[1] / "support" / "vendor.py").read_text())
    monkeypatch.syspath_prepend(tmp_path)
    found = acquired(tmp_path / "out", run=motion_run, config_dir=tmp_path, hardware="my_rig", duration=0.4)
    np.testing.assert_array_equal(found.arrays["decisions/predicted"], direct[0].arrays["decisions/predicted"])
