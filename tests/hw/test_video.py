import cv2
import numpy as np
import pytest

from hw.errors import UserError
from hw.recording import SAMPLES, Journal
from hw.stream import Block
from hw.video import VideoWriter, open_camera, open_video

COLOURS = [(20 * index, 30, 240 - 20 * index) for index in range(10)]


@pytest.fixture
def video(tmp_path):
    writer = VideoWriter(path := tmp_path / "clip é.mp4", 20)
    for colour in COLOURS:
        writer.write(np.full((49, 65, 3), colour, np.uint8))
    writer.close()
    return path


def record(source, folder):
    journal = Journal(folder, source.attrs)
    for block in source.blocks():
        journal.append(block)


def test_frames_come_back_as_rgb_with_their_times(video):
    frames = list(open_video(video).blocks())
    assert np.allclose([frame.picture[20, 20] for frame in frames], COLOURS, atol=8)
    assert np.allclose([frame.time for frame in frames], np.arange(10) / 20)
    assert np.allclose([frame.end for frame in open_video(video, rate=5, duration=0.6).blocks()], [0.2, 0.4, 0.6])


def test_a_recording_cut_anywhere_gives_its_whole_frames(video, tmp_path):
    record(open_video(video, record=True), tmp_path)
    ends = np.cumsum([len(frame.samples) for frame in open_video(video, record=True).blocks()])
    content = (tmp_path / SAMPLES).read_bytes()
    for cut in [len(content), *np.random.default_rng(0).integers(0, len(content), 20)]:
        (tmp_path / SAMPLES).write_bytes(content[:cut])
        frames = list(open_video(tmp_path).blocks())
        assert [frame.time for frame in frames] == pytest.approx(np.flatnonzero(ends <= cut) / 20)
        assert all(np.allclose(frame.picture[9, 9], rgb, atol=9) for frame, rgb in zip(frames, COLOURS, strict=False))


def test_damaged_files_give_frames_or_a_clear_error(video, tmp_path):
    record(open_video(video, record=True), tmp_path)
    rng = np.random.default_rng(0)
    for file, name in ((video, video), (tmp_path / SAMPLES, tmp_path)):
        content = np.frombuffer(file.read_bytes(), np.uint8)
        for _ in range(25):
            damaged = content[: rng.choice([len(content), rng.integers(1, len(content))])].copy()
            damaged[rng.integers(0, len(damaged), 6)] = rng.integers(0, 256, 6)
            file.write_bytes(damaged.tobytes())
            try:
                assert all(frame.picture.shape[2] == 3 for frame in open_video(name).blocks())
            except UserError as error:
                assert str(name) in str(error)


def test_other_files_are_refused(tmp_path):
    (tmp_path / "empty.mp4").touch()
    Journal(tmp_path, {"rate": 1}).append(Block(np.zeros(5, np.int16), 5))
    for name, message in (("empty.mp4", "readable video"), ("absent.mp4", "not a video"), ("", "recording of video")):
        with pytest.raises(UserError, match=message):
            open_video(tmp_path / name)


def test_the_real_match(real_data):
    source = open_video(real_data("rune") / "arena.mp4")
    assert (source.attrs["width"], source.attrs["height"], round(source.attrs["seconds"])) == (1280, 720, 20)


class FakeCapture:
    def __init__(self, frames):
        self.frames, self.values, self.released = frames, {}, False

    def isOpened(self):
        return self.frames > 0

    def set(self, key, value):
        self.values[key] = value

    def get(self, key):
        return self.values.get(key, 0)

    def read(self):
        self.frames -= 1
        return self.frames >= 0, np.full((4, 6, 3), (1, 2, 3), np.uint8)

    def release(self):
        self.released = True


@pytest.mark.parametrize(("frames", "message"), [(0, "cannot be opened"), (3, "stopped giving")])
def test_a_camera_is_released_when_it_fails(monkeypatch, frames, message):
    capture, got = FakeCapture(frames), []
    monkeypatch.setattr(cv2, "VideoCapture", lambda index: capture)
    with pytest.raises(UserError, match=message):
        got.extend(open_camera(0, (640, None, None), record=False, duration=None).blocks())
    assert capture.released
    assert [frame.picture[0, 0].tolist() for frame in got] == [[3, 2, 1]] * frames
    assert capture.values == ({cv2.CAP_PROP_FRAME_WIDTH: 640} if frames else {})
