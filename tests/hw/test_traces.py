import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import hw
from hw.errors import UserError
from hw.recording import Journal
from hw.stream import Block
from hw.traces import OPENERS, open_trace

VOLTS = np.array([[0.125, -0.5, 1.75, 0.25, 0.0, 2.5], [3.0, 3.5, 0.25, 0.0, 3.25, 1.0]])
SEEDED = settings(derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))


def rows(line):
    return "".join(
        line.format(i=i, t=(i - 2) * 1e-6, ms=i * 1e-3, a=a, mv=1e3 * a, b=b) + "\n" for i, (a, b) in enumerate(VOLTS.T)
    )


EXPORTS = {
    "tektronix": "Model,MSO64\nSample Interval,1e-06\nRecord Length,6\n\nLabels,,\nTIME,CH1,CH2\n"
    + rows("{t:e},{a},{b}"),
    "tektronix tds": "Record Length,6,,-2e-6,0.125,\nSample Interval,1e-6,,-1e-6,-0.5,\nSource,CH1,,0,1.75,\n"
    ",,,1e-6,0.25,\n,,,2e-6,0,\n,,,3e-6,2.5,\n",
    "rigol sequence": "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-3e-7,1.0e-06\n" + rows("{i},{a},{b},"),
    "rigol dho": "CH1V,CH2V,t0 =-2e-06,tInc = 1e-06,\n" + rows("{a},{b},,"),
    "rigol time": "Time(s),CH1(V),CH2(V)\n" + rows("{t:e},{a},{b}"),
    "keysight": "x-axis,1,2\nsecond,Volt,Volt\n" + rows("{t:+E},{a:+E},{b:+E}"),
    "keysight infiniium": "Revision:,0\nPoints:,6\nXInc:, 1.0E-06\nData:\n" + rows("{t:E}, {a:E}"),
    "siglent": "Record Length,Analog:6\nSample Interval,CH1:1.0e-06 CH2:1.0e-06\nVertical Scale,1.0,2.0\n"
    "Source,CH1,CH2\nSecond,Volt,Volt\n" + rows("{t:.8f},{a},{b}"),
    "siglent value": "Sample Rate,1000000\nSource,CH1\nSecond,Value\n" + rows("{t:.8f},{a}"),
    "picoscope": "Zeit;Kanal A;Kanal B\n(ms);(mV);(V)\n\n" + rows("{ms:.6f};{mv};{b}").replace(".", ","),
    "picoscope µs": "Time\tChannel A\n(µs)\t(V)\n\n" + rows("{i}\t{a}"),
    "quoted commas": "Time [ms],A [V]\n" + rows('"{ms:.4f}"|"{a}"').replace(".", ",").replace("|", ","),
    "spaces": "# time volts\n" + rows("  {t:e}   {a}  {b}"),
    "no header": rows("{t:e},{a},{b}"),
    "spreadsheet": "\ufeffMy trace,,\n,,\ntime_s,a,b\n" + rows("{t:e},{a},{b}") + ",,\n,,\n",
    "one column": "Sample rate: 1 MS/s\nvolts\n" + rows("{a}").replace(".", ","),
}


@pytest.mark.parametrize("name", EXPORTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_scope_exports(tmp_path, name, newline):
    (tmp_path / "t.CSV").write_text(EXPORTS[name], encoding="utf-8", newline=newline)
    trace = hw.read_trace(tmp_path / "t.CSV")
    channels = 2 if "3.25" in EXPORTS[name].replace("3,25", "3.25") else 1
    np.testing.assert_allclose(trace.samples, VOLTS[:channels])
    assert trace.rate == pytest.approx(1e6)


@pytest.mark.parametrize(
    ("name", "shape", "rate", "channel", "first"),
    [
        ("keysight/scope_0.csv", (2, 2000), 1e9, "1", -402.01005e-6),
        ("lvm/short.lvm", (2, 10), 25600, "Excitation (Trigger)", 0.914018),
        ("lvm/with_empty_fields.lvm", (3, 7), 1000, "Dev0/Ai0", -0.011923),
        ("lvm/multi_time_column.lvm", (2, 3), 51200, "Voltage", -0.035229),
        ("picoscope/Wellenform.csv", (1, 7817), 781250, "Channel A", -0.00045778),
        ("rigol/DS1054Z-A.csv", (4, 1200), 2e9, "CH1", 3.28),
        ("rigol/DS1102E-B.csv", (1, 600), 5e7, "CH1", 4.4),
        ("tdms/raw1.tdms", (7, 2000), 5e4, "First  Channel", -0.18402661),
        ("tektronix/analog_waveform.csv", (1, 50000), 2.5e10, "REF7", -0.148),
    ],
)
def test_real_files(real_data, name, shape, rate, channel, first):
    trace = hw.read_trace(real_data("traces") / name)
    assert (trace.samples.shape, trace.channels[0]) == (shape, channel)
    assert (trace.rate, trace.samples[0, 0]) == pytest.approx((rate, first))


def test_a_jump_in_time_is_a_gap(tmp_path):
    times = np.delete(np.arange(1000), range(400, 450)) / 1e3
    np.savetxt(tmp_path / "t.csv", np.c_[times, np.sin(times)], delimiter=",", header="time,v", comments="")
    with open_trace(tmp_path / "t.csv") as trace:
        assert [(len(b.samples), round(b.end, 6), b.gap) for b in trace.blocks()] == [
            (400, 0.4, False),
            (550, 1.0, True),
        ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t,a\n0,1.5\n1,\n2,1.5\n3,1.5\n", "sample 1 of a"),
        ("t,a\n0,1.5\n1,nan\n2,1.5\n", "sample 1 of a"),
        ("t,v\n" + "0,1.5\n" * 5 + "1,oops\n" + "2,1.5\n" * 9, "line 7"),
        ("1,5\n2,25\n3,75\n", "two columns or one number"),
        ("t,a\nn/a,1.5\n1,2.5\n2,1.5\n3,1.5\n", "line 2"),
        ("t,a\n0,1.5\nnan,2.5\n2,1.5\n", "time of sample 1"),
        ("t;a;b\n0;1,5;1.200,5\n1;2,5;1.201,5\n", "line 2"),
        ("words\nonly\n", "no rows of numbers"),
        ("", "empty"),
    ],
)
def test_bad_text_names_its_fault(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(UserError, match=message):
        hw.read_trace(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "array", [np.zeros((3, 3, 3)), np.array(["a", "b"]), np.zeros(4, complex), np.zeros(0), np.full(4, np.inf)]
)
def test_an_array_that_is_no_trace_is_refused(tmp_path, array):
    np.save(tmp_path / "t.npy", array)
    with pytest.raises(UserError):
        hw.read_trace(tmp_path / "t.npy", rate=1)


@SEEDED
@given(
    values=st.lists(st.tuples(*2 * [st.floats(-99, 99, width=32)]), min_size=3, max_size=30),
    separator=st.sampled_from([",", ";", "\t"]),
    comma=st.booleans(),
    trailing=st.booleans(),
    preamble=st.sampled_from(["", "Model,X1\nPoints,30\n", "My title\n\n"]),
)
def test_any_dialect_reads_back(tmp_path, values, separator, comma, trailing, preamble):
    lines = [["Time (ms)", "A", "B"], *([f"{i / 8:.3f}", f"{a:.6e}", f"{b:.6f}"] for i, (a, b) in enumerate(values))]
    text = "".join(separator.join(line + [""] * trailing) + "\n" for line in lines)
    (tmp_path / "t.csv").write_text(preamble + (text.replace(".", ",") if comma and separator != "," else text))
    trace = hw.read_trace(tmp_path / "t.csv")
    np.testing.assert_allclose(trace.samples.T, values, atol=1e-4)
    assert (trace.rate, trace.channels) == (pytest.approx(8000), ["A", "B"])


@SEEDED
@given(content=st.binary(max_size=200) | st.text('01.,;e-\t\n"t ', max_size=60).map(str.encode))
def test_junk_is_read_or_refused_and_never_crashes(tmp_path, content):
    for suffix in (*OPENERS, ".h5"):
        (path := tmp_path / f"junk{suffix}").write_bytes(content)
        with contextlib.suppress(UserError):
            assert np.isfinite(hw.read_trace(path, rate=1).samples).all()


def test_a_journal_cut_at_any_byte_is_readable(tmp_path):
    samples = np.arange(200, dtype=np.int16).reshape(-1, 2)
    Journal(tmp_path, {"rate": 10.0, "scale": 0.5}).append(Block(samples, 10.0))
    with (tmp_path / "recording.index").open("a") as file:
        file.write("[100, 1")
    for size in (399, 398, 5):
        (tmp_path / "recording.part").write_bytes(samples.tobytes()[:size])
        np.testing.assert_array_equal(hw.read_trace(tmp_path).samples, 0.5 * samples[: size // 4].T)


def test_a_stray_quote_in_the_title_loses_no_rows(tmp_path):
    (path := tmp_path / "a.csv").write_text('"Probe A\n\nTime,CH1\n0.0,1.5\n0.1,2.5\n0.2,3.5\n')
    assert hw.read_trace(path).samples.tolist() == [[1.5, 2.5, 3.5]]


@pytest.mark.parametrize("late", ["# paused\n600,1.5\n", "600,1.5,\n", " , \n600,1.5\n"])
def test_a_comment_or_spare_separator_may_first_appear_late(tmp_path, late):
    rows = "".join(f"{row},1.5\n" for row in range(600))
    (path := tmp_path / "a.csv").write_text(f"Time (s),CH1\n{rows}{late}")
    assert hw.read_trace(path).samples.tolist() == [[1.5] * 601]
