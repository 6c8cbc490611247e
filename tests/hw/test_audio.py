"""Sound files against SciPy's reader, and the sound card against a stand-in for PortAudio."""

import sys
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from scipy.io import wavfile

from hw.audio import Sound, open_sound, sound_card
from hw.errors import UserError
from hw.recording import Journal
from hw.stream import Block

WAVE = np.random.default_rng(0).uniform(-0.9, 0.9, (3000, 3))


def whole(sound):
    return np.concatenate([block.samples for block in sound.blocks()])


@pytest.mark.parametrize(
    ("name", "subtype", "bits"),
    [("a.wav", "PCM_U8", 8), ("a.WAV", "PCM_16", 16), ("声 a.wav", "PCM_24", 24), ("a.wav", "DOUBLE", 24)]
    + [("a.flac", "PCM_16", 16), ("a.flac", "PCM_24", 24), ("a.rf64", "FLOAT", 24)],
)
def test_every_depth_reads_at_one_scale(tmp_path, name, subtype, bits):
    soundfile.write(tmp_path / name, WAVE, 52734, subtype)
    sound = open_sound(tmp_path / name)
    assert (sound.rate, sound.channels, sound.seconds) == (52734, 3, 3000 / 52734)
    np.testing.assert_allclose(whole(sound), WAVE, atol=2.0 ** (2 - bits))
    np.testing.assert_array_equal(whole(sound.channel(2).first(0.01)), whole(sound)[:527, 2:])
    with pytest.raises(UserError, match="no channel 3"):
        sound.channel(3)


def test_real_variants_match_scipy(real_data):
    for file in real_data("wav_variants").glob("*.wav"):
        samples = whole(sound := open_sound(file))
        if "ulaw" not in file.name:
            with warnings.catch_warnings(action="ignore"):
                rate, values = wavfile.read(file)
            scale = 1 if values.dtype.kind == "f" else 2.0 ** (8 * values.itemsize - 1)
            expected = values.reshape(samples.shape) / scale - (values.dtype.kind == "u")
            assert sound.rate == rate
            np.testing.assert_allclose(samples, expected, atol=1e-6, err_msg=file.name)


@pytest.mark.parametrize("name", ["a.wav", "a.flac", "a.rf64"])
def test_a_cut_file_is_refused_and_damage_never_crashes(tmp_path, name):
    soundfile.write(file := tmp_path / name, WAVE, 8000)
    sound, rng = file.read_bytes(), np.random.default_rng(1)
    for size in (0, 20, *rng.integers(0, len(sound) - 10, 10)):
        file.write_bytes(sound[:size])
        with pytest.raises(UserError, match=name):
            whole(open_sound(file))
    for _ in range(100):
        changed = bytearray(sound)
        changed[rng.integers(60)] = rng.integers(256)
        file.write_bytes(changed)
        try:
            assert np.isfinite(whole(open_sound(file))).all()
        except UserError as error:
            assert name in str(error)


@pytest.mark.parametrize(("samples", "cause"), [([0.1, np.nan], "NaN"), ([np.inf], "infinite"), ([], "no samples")])
def test_bad_samples_are_refused(tmp_path, samples, cause):
    soundfile.write(tmp_path / "a.wav", np.array(samples), 8000, "FLOAT")
    with pytest.raises(UserError, match=cause):
        whole(open_sound(tmp_path / "a.wav"))


def test_a_recording_keeps_its_gaps(tmp_path):
    journal = Journal(tmp_path, {"kind": "sound", "rate": 1000.0})
    for index in range(3):
        journal.append(Block(WAVE[1000 * index : 1000 * index + 1000].astype(np.float32), index + 1.0, index == 2))
    assert [(block.end, block.gap) for block in open_sound(tmp_path).blocks()] == [(2.0, False), (3.0, True)]
    np.testing.assert_array_equal(whole(open_sound(tmp_path)), whole(Sound.of(WAVE, 1000)))


@pytest.fixture
def portaudio(monkeypatch):
    """The part of sounddevice that we use: a stereo card at 8 kHz, whose third read overflows and ninth fails."""

    class PortAudioError(Exception):
        pass

    class InputStream:
        def __init__(self, device, channels, samplerate, dtype, latency):
            self.channels, self.dtype, self.reads = channels, dtype, 0

        def __enter__(self):
            module.open = True
            return self

        def __exit__(self, *_):
            module.open = False

        def read(self, frames):
            self.reads += 1
            if self.reads == 9:
                raise PortAudioError("Device unavailable")
            return np.full((frames, self.channels), self.reads, self.dtype), self.reads == 3

    def query_devices(device, kind):
        if device not in (None, 0):
            raise ValueError(f"No input device matching {device!r}")
        return {"default_samplerate": 8000.0}

    def check_input_settings(device, channels, samplerate, dtype):
        if channels > 2:
            raise PortAudioError("Invalid number of channels")

    parts = (PortAudioError, InputStream, query_devices, check_input_settings)
    module = SimpleNamespace(**{part.__name__: part for part in parts}, open=False)
    monkeypatch.setitem(sys.modules, "sounddevice", module)
    return module


def test_the_card_marks_overflows_and_is_released(portaudio):
    blocks = list(sound_card(None, None, 2, 0.1).first(0.35).blocks())
    assert [(block.samples.shape, block.gap) for block in blocks[2:]] == [((800, 2), True), ((400, 2), False)]
    assert blocks[-1].end == 0.35 and not portaudio.open
    with pytest.raises(UserError, match="Device unavailable"):
        whole(sound_card(0, 48000, 1, 0.1))
    assert not portaudio.open


@pytest.mark.parametrize(("device", "channels", "cause"), [("usb", 1, "No input device"), (0, 4, "number of channels")])
def test_a_card_that_cannot_work_is_refused_at_once(portaudio, device, channels, cause):
    with pytest.raises(UserError, match=cause):
        sound_card(device, None, channels, 0.1)
