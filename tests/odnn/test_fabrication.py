"""Height maps, etch masks and SLM bitmaps."""

import csv

import gdstk
import numpy as np
import pytest
from PIL import Image

from hw.errors import UserError
from odnn import masks, slm
from odnn.bench import Slm


def apart(a, b):
    return abs(np.angle(np.exp(1j * (a - b)))).max()


def test_half_a_wave_of_silica_is_692_nm_high(tmp_path, bench, network):
    network.phases[0, 0, 1] = np.pi
    masks.write_heights(tmp_path, network.phases, bench)
    with Image.open(tmp_path / "height_1.tiff") as file:
        assert file.getpixel((1, 0)) == pytest.approx(692.3e-9, rel=1e-4)
    assert apart(masks.read_heights(tmp_path, bench), network.phases) < 1e-5


@pytest.mark.parametrize("levels", [2, 5, 8, 256])
def test_masks_read_back_to_within_half_a_level(tmp_path, bench, network, levels):
    masks.write_masks(tmp_path, network.phases, levels, bench)
    assert 0.9 * np.pi / levels < apart(masks.read_masks(tmp_path, bench), network.phases) < np.pi / levels + 1e-5


def test_etching_what_is_drawn_gives_the_phases(tmp_path, bench, network):
    masks.write_masks(tmp_path, network.phases, 8, bench)
    with (tmp_path / "etch_depths.csv").open() as file:
        depths = {int(row["layer"]): float(row["depth_m"]) for row in csv.DictReader(file)}
    assert depths == pytest.approx({1: 692.3e-9, 2: 346.2e-9, 3: 173.1e-9}, rel=2e-4)
    cell = gdstk.read_gds(tmp_path / "masks.gds")["PLATE_2"]
    centres = [(8 * (column - 15.5), 8 * (15.5 - row)) for row in range(32) for column in range(32)]
    drawn = {layer: [shape for shape in cell.polygons if shape.layer == layer] for layer in (*depths, 100)}
    removed = sum(depth * np.array(gdstk.inside(centres, drawn[layer])) for layer, depth in depths.items())
    assert apart(-2 * np.pi * 0.457 * removed.reshape(32, 32) / 632.8e-9, network.phases[1]) < np.pi / 8 + 1e-4
    assert all(any(shape.datatype == 1 for shape in drawn[layer]) for layer in depths)
    assert not any(gdstk.inside(centres, drawn[100])) and gdstk.inside([(130, 0)], drawn[100])[0]


def test_bitmaps_fill_the_panel_where_they_are_told(tmp_path, bench):
    panel = Slm(width=100, height=80, pitch=4e-6, offset=[10, -3], inverted=True)
    slm.write_bitmaps(tmp_path, np.full((2, 32, 32), np.pi / 2), bench, panel)
    with Image.open(tmp_path / "slm_1.bmp") as file:
        assert (file.mode, file.size, file.getbbox(), file.getpixel((28, 5))) == ("L", (100, 80), (28, 5, 92, 69), 192)


def test_a_sparse_table_short_of_a_wave_gives_the_nearest_phase(tmp_path, bench, network):
    (table := tmp_path / "lut.csv").write_text("Our panel\nGray;Phase\n250;5,33\n10;0\n40;0,02\n128;2,0\n")
    panel = Slm(calibration_path=table)
    network.phases[0, 0, :3] = 6.2, 5.5, 2.0
    slm.write_bitmaps(tmp_path, network.phases, bench, panel)
    read = slm.read_bitmaps(tmp_path, bench, panel)
    assert read[0, 0, :3] == pytest.approx([0, 5.33, 2.0])
    assert apart(read, network.phases) <= (2 * np.pi - 5.33) / 2


@pytest.mark.parametrize("seed", range(10))
def test_any_rising_or_falling_table_is_read_as_listed(tmp_path, seed):
    rng = np.random.default_rng(seed)
    greys = np.sort(rng.choice(256, rng.integers(2, 257), replace=False))
    phases = np.interp(greys, greys[[0, -1]], [0, 1]) ** rng.uniform(0.5, 2) * rng.choice([-6, 4, 7])
    rows = rng.permutation([f"{grey},{phase}" for grey, phase in zip(greys, phases, strict=True)])
    (table := tmp_path / "lut.csv").write_text("\n".join(["grey,phase", *rows]))
    np.testing.assert_allclose(slm.read_calibration(table)[greys], phases)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        ("level,phase\n0,0\n255,6", "named grey"),
        ("grey,phase\n0,0\n255,360", "radians"),
        ("grey,phase\n0,0\n255,2", "radians"),
        ("grey,phase\n0,0\n1023,6", "0 to 255"),
        ("grey,phase\n0,0\n0,1\n255,6", "once"),
        ("grey,phase\n0,0\n255,nan", "number"),
        ("grey,phase\n0,0\n120,3\n130,-3\n255,0", "Unwrap"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, text, cause):
    (table := tmp_path / "lut.csv").write_text(text)
    with pytest.raises(UserError, match=cause):
        slm.read_calibration(table)


@pytest.mark.parametrize("panel", [Slm(pitch=6e-6), Slm(height=20), Slm(offset=[950, 0])])
def test_a_panel_that_cannot_show_the_plates_is_refused(bench, panel):
    with pytest.raises(UserError):
        slm.window(bench, panel)
