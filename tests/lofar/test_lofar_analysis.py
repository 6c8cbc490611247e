"""The pictures against SciPy and closed forms, and the simulators against what they claim."""

from importlib.resources import files

import numpy as np
import pytest
import yaml
from scipy import signal, stats

from hw.audio import Sound
from hw.errors import UserError
from hw.stream import Block
from lofar.analysis import Analysis, decibels, power_frames, tpsw
from lofar.baselines import line_strengths, log_likelihood_ratios
from lofar.simulated import NOISE, RATE
from lofar.stream import Frames, Windows, lacking, windows_of
from lofar.tables import needed_snr, verdict
from rawsense.data.base import Dataset
from rawsense.settings import build, validate

SHORT = Analysis(seconds=2.1)
DEMON = Analysis(frame=4.0, hop=1.0, band=[0.5, 56], demon=[100, 1100])


def dataset(name, **changes):
    return build(Dataset, yaml.safe_load((files("conf") / f"dataset/{name}.yaml").read_text()) | changes, "dataset")


def noise(count, channels=1, seed=0):
    return np.random.default_rng(seed).standard_normal((count, channels), np.float32)


def test_the_default_is_the_papers_picture():
    assert Analysis().shape == (224, 224) and (Analysis().length, Analysis().stride) == (512, 256)


def test_power_matches_scipy():
    samples = noise(5000) + 3
    hertz, _, expected = signal.spectrogram(samples[:, 0], 2560, "hann", 512, 256, detrend="constant")
    expected = expected[(hertz >= 5) & (hertz <= 1120)].T
    np.testing.assert_allclose(power_frames(samples, SHORT), expected / expected.mean(1, keepdims=True), atol=1e-3)


@pytest.mark.parametrize("rate", [2560, 8000, 44100, 52734, 96000])
def test_a_tone_lies_at_its_frequency_whatever_the_rate_offset_and_channels(rate):
    time = np.arange(3 * rate) / rate
    tone = 0.01 * np.sin(2 * np.pi * 435 * time) + (0.05 * np.sin(2 * np.pi * 2000 * time) if rate > 4000 else 0)
    window = next(windows_of(Sound.of(np.stack([tone + 0.5, -tone, 0 * tone], 1), rate), SHORT, 1.0))
    levels = decibels(window.grey)[1:]
    assert set(SHORT.frequencies[levels.argmax(axis=1)]) == {435}
    np.testing.assert_allclose(levels.max(axis=1), 10 * np.log10(224 / 1.5), atol=0.25)
    assert (levels[:, abs(SHORT.frequencies - 435) > 5] < -39).all()  # nothing folds down from 2 kHz


@pytest.mark.parametrize("seed", range(6))
def test_blocks_of_any_size_give_the_same_pictures_in_bounded_memory(seed):
    rng, analysis = np.random.default_rng(seed), DEMON.model_copy(update={"seconds": 6.0}) if seed == 5 else SHORT
    rate, channels = int(rng.choice([2560, 3000, 11025])), int(rng.integers(1, 4))
    samples = noise(int(rng.uniform(9, 14) * rate), channels, seed)
    expected = list(windows_of(Sound.of(samples, rate), analysis, 0.7))
    windows, found, done = Windows(analysis, 0.7, rate, channels), [], 0
    for part in np.split(samples, np.sort([0, 1, *rng.integers(0, len(samples), 80)])):
        done += len(part)
        found += windows.feed(Block(part, done / rate))
        assert len(windows.power) < analysis.frames + 25
    found += windows.finish()
    assert [(w.start, w.end) for w in found] == [(w.start, w.end) for w in expected]
    assert max(abs(a.grey.astype(int) - b.grey).max() for a, b in zip(found, expected, strict=True)) <= 1
    assert found[0].start == 0 and done / rate - analysis.hop - 1e-3 <= found[-1].end <= done / rate + 1e-3


def test_no_picture_spans_a_gap():
    windows = Windows(SHORT, 1.0, 2560, 1)
    found = windows.feed(Block(noise(7680), 3.0)) + windows.feed(Block(noise(2560), 4.0, gap=True)) + windows.finish()
    np.testing.assert_allclose([(w.start, w.end, w.filled) for w in found], [(0, 2.1, 0), (0.9, 3, 0), (3, 4, 1)])


def test_silence_gives_no_picture_even_on_an_offset():
    samples = np.concatenate([0.1 * noise(24000), np.full((40000, 1), 0.3)])
    heard = [window.grey is not None for window in windows_of(Sound.of(samples, 8000), SHORT, 1.0)]
    assert heard[:2] == [True, True] and not any(heard[3:])


def test_tpsw_finds_the_background_under_lines():
    slope = np.linspace(1, 3, 224)
    spectrum = slope.copy()
    spectrum[[60, 150]] *= 8
    np.testing.assert_allclose(tpsw(np.ones(224)), 1, atol=1e-6)
    np.testing.assert_allclose(tpsw(spectrum)[8:-8], slope[8:-8], rtol=0.01)
    brown = np.cumsum(noise(60000))
    flat = decibels(next(windows_of(Sound.of(brown, 2560), Analysis(tpsw=True, integration=30.0), 9.0)).grey)
    assert abs(flat[0, 20:]).max() < 1.5


def test_demon_shows_a_simulated_ships_blade_rate():
    kind = {"shaft": [3.0, 3.0], "blades": [4], "firing": [71, 71], "peak": [300, 300]}
    ships = dataset("ship_noise", snr=0.0, drift=0.0, broadband=20.0, kinds={"a": kind, "b": kind})
    levels = decibels(next(windows_of(ships.corpus().sound(0, 22.5), DEMON, 9.0)).grey).mean(axis=0)
    assert DEMON.frequencies[levels.argmax()] == 12
    assert levels[DEMON.frequencies == 3] > np.median(levels) + 10


@pytest.mark.parametrize("name", ["ship_tones", "ship_noise"])
def test_the_snr_is_as_defined(name):
    quiet = {"broadband": -100.0} if name == "ship_noise" else {}
    samples = dataset(name, snr=3.0, spread=0.0, **quiet).signal(1, 5, 300 * RATE, np.random.default_rng(0))
    below_1khz = NOISE**2 * 1000 / (RATE / 2)
    assert 10 * np.log10((samples.var() - NOISE**2) / below_1khz) == pytest.approx(3.0, abs=0.4 if quiet else 0.05)


def test_the_simulated_splits():
    tones, ships = dataset("ship_tones").corpus(), dataset("ship_noise").corpus()
    assert np.bincount(tones.parts[tones.labels == 0]).tolist() == [1170, 130, 433]
    assert not set(ships.vessels[ships.parts == 2]) & set(ships.vessels[ships.parts < 2])


def test_the_detector_is_the_ratio_of_rice_to_exponential_densities():
    tones = dataset("ship_tones", snr=-12.0, lines={"a": [100, 302], "b": [500]})
    strengths = line_strengths(tones, SHORT)
    power = Frames(SHORT, RATE, 1).feed(tones.signal(0, 0, 400 * RATE, np.random.default_rng(0))[:, None])
    bins = np.flatnonzero(strengths[0])
    np.testing.assert_allclose(power[:, bins].mean(axis=0) / power[:, 150:].mean() - 1, strengths[0, bins], rtol=0.08)
    power = np.ones((3, 224))
    power[:, bins] = [[0.2, 5], [3, 1], [9, 0.5]]
    expected = stats.ncx2.logpdf(2 * power[:, bins], 2, 2 * strengths[0, bins]) - stats.chi2.logpdf(
        2 * power[:, bins], 2
    )
    assert log_likelihood_ratios(power, strengths)[0] == pytest.approx(expected.sum())


def test_settings_and_rates_that_cannot_work():
    for changes in ({"band": [900, 100]}, {"hop": 1.0}, {"demon": [500, 1000]}, {"band": [1, 1e5]}, {"seconds": 3000}):
        with pytest.raises(UserError):
            validate(Analysis, changes)
    assert lacking(SHORT, 2000) and not lacking(SHORT, 8000)
    with pytest.raises(UserError, match="holds nothing"):
        lacking(DEMON, 150)


def test_findings():
    assert needed_snr((snr, stats.norm.cdf(snr)) for snr in (2, 0, 1)) == pytest.approx(stats.norm.ppf(0.9))
    assert needed_snr([(0, 0.95), (1, 0.99)]) is None
    good, poor = ({"accuracy": mean, "low": mean - 0.01, "high": mean + 0.01} for mean in (0.9, 0.8))
    assert (verdict(good, poor), verdict(poor, good)) == ("holds", "does not hold")
    assert verdict(good | {"seeds": 3, "spread": 0.05}, poor) == "is not shown"
