"""Event readers, against real files and against bytes packed by hand from each format's description."""

import struct

import numpy as np
import pytest
from scipy.io import savemat

import hw
from hw.errors import UserError
from hw.events import iter_events
from hw.events.common import CHUNK


def as_bin(rows):
    return b"".join(bytes([x, y]) + (p << 23 | t).to_bytes(3, "big") for t, x, y, p in rows)


def as_dat(rows):
    body = b"".join(struct.pack("<II", t % 2**32, x | y << 14 | p << 28) for t, x, y, p in rows)
    return b"% Data file containing CD events.\n% Version 2\n\x0c\x08" + body


def as_dvs128(rows):
    body = b"".join(struct.pack(">II", y << 8 | x << 1 | p, t % 2**32) for t, x, y, p in rows)
    return b"#!AER-DAT2.0\r\n# This is a raw AE data file\r\n" + struct.pack(">II", 0x8000, 0) + body


def as_davis(rows):
    body = b"".join(struct.pack(">II", y << 22 | x << 12 | p << 11, t % 2**32) for t, x, y, p in rows)
    others = struct.pack(">4I", 1 << 31, 0, 1 << 10, 0)  # a frame's pixel, and a trigger
    return b"#!AER-DAT2.0\n# AEChip: eu.seebetter.ini.chips.davis.Davis346red\n" + body + others


def packet(kind, size, body, overflow=0):
    count = len(body) // size
    return struct.pack("<HHIIIIII", kind, 1, size, 4, overflow, count, count, count) + body


def as_aedat3(rows, overflow=0):
    body = b"".join(struct.pack("<II", x << 17 | y << 2 | p << 1 | 1, t) for t, x, y, p in rows)
    invalid = struct.pack("<II", 5 << 17, 7)
    header = b"#!AER-DAT3.1\r\n#Format: RAW\r\n#!END-HEADER\r\n"
    return header + packet(3, 36, bytes(72)) + packet(1, 8, body + invalid, overflow)


def as_evt2(rows):
    words = [word for t, x, y, p in rows for word in (8 << 28 | t >> 6, p << 28 | t % 64 << 22 | x << 11 | y, 10 << 28)]
    return b"% evt 2.0\n% end\n" + struct.pack(f"<{len(words)}I", *words)


def as_evt3(rows):
    words = [
        w for t, x, y, p in rows for w in (8 << 12 | t >> 12, 6 << 12 | t % 4096, y, 2 << 12 | p << 11 | x, 10 << 12)
    ]
    return b"% evt 3.0\n% end\n" + struct.pack(f"<{len(words)}H", *words)


def as_text(rows):
    return "".join(f"{t} {x} {y} {p}\n" for t, x, y, p in rows).encode()


WRITERS = {
    "a.bin": as_bin,
    "a.dat": as_dat,
    "dvs128.aedat": as_dvs128,
    "jaer.dat": as_dvs128,
    "davis.aedat": as_davis,
    "three.aedat": as_aedat3,
    "evt2.raw": as_evt2,
    "evt3.RAW": as_evt3,
    "a.txt": as_text,
}


def random_rows(count, seed=0):
    rng = np.random.default_rng(seed)
    columns = [np.cumsum(rng.integers(0, 40, count)), *rng.integers(0, 128, (2, count)), rng.integers(0, 2, count)]
    return list(map(tuple, np.column_stack(columns).tolist()))


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return hw.read_events(tmp_path / name).tolist()


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("count", [1, CHUNK + 77])
def test_every_format_gives_back_what_was_packed(tmp_path, name, count):
    rows = random_rows(count)
    assert read(tmp_path, name, WRITERS[name](rows)) == rows
    assert max(map(len, iter_events(str(tmp_path / name)))) <= CHUNK


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_record_an_empty_file_and_foreign_bytes_are_refused(tmp_path, name):
    for content in (WRITERS[name](random_rows(50))[:-3], b"", np.random.default_rng(0).bytes(4000)):
        with pytest.raises(UserError, match=name):
            read(tmp_path, name, content)


@pytest.mark.parametrize("name", WRITERS)
def test_damage_gives_events_or_a_user_error(tmp_path, name):
    rng, whole = np.random.default_rng(1), WRITERS[name](random_rows(20))
    for _ in range(60):
        content = np.frombuffer(whole, np.uint8)[: rng.choice([len(whole), rng.integers(len(whole)) + 1])].copy()
        content[rng.integers(len(content), size=2)] = rng.integers(256, size=2)
        try:
            rows = read(tmp_path, name, content.tobytes())
        except UserError:
            continue
        assert all(x >= 0 and y >= 0 and p in (0, 1) for _, x, y, p in rows)


@pytest.mark.parametrize(("name", "writer"), [("a.dat", as_dat), ("a.aedat", as_davis)])
@pytest.mark.parametrize("before", [5, CHUNK])
def test_time_goes_on_where_a_32_bit_clock_wraps(tmp_path, name, writer, before):
    rows = [(2**32 + step - before, 1, 2, 1) for step in range(2 * CHUNK + 5)]
    assert read(tmp_path, name, writer(rows)) == rows


def test_overflow_marks(tmp_path):
    rows = [(5, 1, 2, 1), (0, 0, 240, 0), (7, 3, 4, 0)]
    assert read(tmp_path, "a.bin", as_bin(rows)) == [(5, 1, 2, 1), (8199, 3, 4, 0)]
    assert read(tmp_path, "a.aedat", as_aedat3(rows[:1], overflow=3)) == [(3 * 2**31 + 5, 1, 2, 1)]


def test_data_that_starts_like_a_header_line(tmp_path):
    content = b"#!AER-DAT2.0\r\n" + struct.pack(">II", ord("#") << 24 | 3 << 12, 10)
    assert read(tmp_path, "a.aedat", content) == [(10, 3, 140, 0)]


def test_evt3_vectors_and_its_wrapping_clock(tmp_path):
    words = [0x8FF0, 0x8FFF, 0x6FFF, 9, 0x3800 | 100, 0x4801, 0x5002, 0x8000, 0x6003, 0x2005]
    expected = [(2**24 - 1, x, 9, 1) for x in (100, 111, 113)] + [(2**24 + 3, 5, 9, 0)]
    assert read(tmp_path, "a.raw", b"% evt 3.0\n% end\n" + struct.pack("<10H", *words)) == expected


def test_mat(tmp_path):
    rows, path = random_rows(30), tmp_path / "a.mat"
    columns = dict(zip(("ts", "x", "y", "pol"), np.array(rows, np.int32).T[..., None], strict=True))
    savemat(path, columns)
    assert hw.read_events(path).tolist() == rows
    with pytest.raises(UserError, match="not a whole MATLAB"):
        read(tmp_path, "cut.mat", path.read_bytes()[:-9])
    savemat(path, columns | {"x": [1]})
    with pytest.raises(UserError, match="of one length"):
        hw.read_events(path)


@pytest.mark.parametrize(
    "text",
    [
        "1500 3 4 1\n2000000 5 6 0",
        "240 180\n0.0015 3 4 1\n2.0 5 6 -1\n",
        "\ufeffMy recording\r\n\r\nT;X;Y;P\r\n0,0015;3;4;1\r\n;;;\r\n2;5;6;0\r\n",
        '"x","y","polarity","time [ms]"\n"3","4","True","1.5"\n5, 6, False, 2000\n',
        "# t_ns\tx\ty\tp\n1500000\t3\t4\t1\n# a note\n2e9\t5\t6\t0\n",
        ",x,y,note,t,p\n0,3,4,a,1500,1\n1,5,6,,2000000,0\n",
        "1.5e3,3.0,4.0,1.0\n2.0e6,5.0,6.0,0.0\n",
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    assert read(tmp_path, "a.csv", text.encode()) == [(1500, 3, 4, 1), (2_000_000, 5, 6, 0)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3,4,1,1500\n", "column order"),
        ("1 2 3 1\nnan 2 3 1\n", "not finite"),
        ("1 2 3 1\n2 -2 3 1\n", "x is a pixel"),
        ("1,2,3,1\n2,,3,1\n", "2,,3,1"),
        ("1,,3,1\n2,2,3,1\n", "1,,3,1"),
        ("1 2 3 1\n" * CHUNK + "1.5 2 3 1\n", "Name the unit"),
        ("t,x,y,p\n#N/A,2,3,1\n2,2,3,1\n", "#N/A"),
        ("512;2;3;1\n1.024;2;3;1\n", "thousands"),
        ("just words\n", "does not start with events"),
    ],
    ids=range(9),
)
def test_faulty_text_names_its_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, "a.txt", text.encode())


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("sample_nmnist.bin", {"count": 4325, "size": (34, 34)}),
        ("sample_ncars.dat", {"count": 2009, "on": 1350, "start": 0, "end": 99_952, "first": (25, 8)}),
        ("sample.aedat4", {"count": 111_954, "on": 55_023, "start": 1605537493718345, "first": (154, 204)}),
        ("evt2.raw", {"count": 521_252, "on": 185_861, "start": 913_716_224, "end": 913_812_095}),
        ("evt3_sample.raw", {"count": 219_596, "on": 115_532, "milliseconds": 8.8}),
    ],
)
def test_real_files(real_data, name, facts):
    events = hw.read_events(real_data("event_formats") / name)
    t, x, y, p = (events[field] for field in "txyp")
    found = {"count": len(t), "on": p.sum(), "start": t[0], "end": t[-1], "first": (x[0], y[0])}
    found |= {"size": (x.max() + 1, y.max() + 1), "milliseconds": round(np.ptp(t) / 1e3, 1)}
    assert {key: found[key] for key in facts} == facts


def test_real_header_without_events_and_cut_aedat4(real_data, tmp_path):
    folder = real_data("event_formats")
    assert len(hw.read_events(folder / "sample_aedat_header.aedat")) == 0
    whole = (folder / "sample.aedat4").read_bytes()
    for length in (14, 16, 40, 3000, len(whole) // 2):
        with pytest.raises(UserError, match="cut short"):
            read(tmp_path, "a.aedat4", whole[:length])
