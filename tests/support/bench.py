"""Stand-ins for ViALUX's C library and for nidaqmx, both fed by the simulator's optics."""

import ctypes
import inspect
from types import SimpleNamespace
from unittest.mock import create_autospec

import ALP4 as alp
import nidaqmx
import nidaqmx.stream_readers
import numpy as np
from nidaqmx.task import Timing
from nidaqmx.task.collections import AIChannelCollection, COChannelCollection, DOChannelCollection

RealTask, RealReader = nidaqmx.Task, nidaqmx.stream_readers.AnalogUnscaledReader


def plain(value):
    return getattr(value, "value", value)


class AlpLibrary:
    """Sits where ctypes would put the DLL, and decodes the very bytes that ALP4lib hands over."""

    def __init__(self, bench):
        self.bench, self.settings = bench, {}
        self.allocated = self.running = False
        self.count = self.frames = self.picture_time = self.mode = None

    def AlpDevAlloc(self, number, flag, identifier):
        if self.allocated:
            return 1001
        self.allocated = True
        return 0

    def AlpDevInquire(self, device, what, answer):
        known = {alp.ALP_DEV_DISPLAY_WIDTH: 1024, alp.ALP_DEV_DISPLAY_HEIGHT: 768, alp.ALP_AVAIL_MEMORY: 87380}
        answer._obj.value = known.get(what, 0)
        return 0

    def AlpSeqAlloc(self, device, depth, count, sequence):
        assert plain(depth) == 1
        self.count, sequence._obj.value = plain(count), 1
        return 0

    def AlpSeqControl(self, device, sequence, what, value):
        self.settings[what] = plain(value)
        return 1008 if self.running else 0

    def AlpDevControl(self, device, what, value):
        self.settings[what] = plain(value)
        return 0

    AlpProjControl = AlpDevControl

    def AlpSeqPut(self, device, sequence, offset, load, data):
        assert self.settings.get(alp.ALP_DATA_FORMAT) == alp.ALP_DATA_BINARY_TOPDOWN
        raw = np.frombuffer(ctypes.string_at(data, self.count * 768 * 128), np.uint8)
        self.frames = self.bench.wiring(raw.reshape(self.count, 768, 128))
        return 0

    def AlpSeqInquire(self, device, sequence, what, answer):
        uninterrupted = self.settings.get(alp.ALP_BIN_MODE) == alp.ALP_BIN_UNINTERRUPTED
        answer._obj.value = self.picture_time if what == alp.ALP_PICTURE_TIME else 44 if uninterrupted else 88
        return 0

    def AlpSeqTiming(self, device, sequence, illumination, picture, delay, width, trigger):
        self.mode, self.picture_time = self.settings.get(alp.ALP_BIN_MODE), plain(picture)
        return 1005 if plain(picture) < 44 or not 0 < plain(width) < plain(picture) else 0

    def AlpProjStartCont(self, device, sequence):
        assert self.mode == alp.ALP_BIN_UNINTERRUPTED
        self.running = True
        self.bench.start(self.frames)
        return 0

    def AlpDevHalt(self, device):
        self.running = False
        return 0

    def AlpSeqFree(self, device, sequence):
        return 1008 if self.running else 0

    def AlpDevFree(self, device):
        self.allocated = self.running
        return 1002 if self.running else 0


class Bench:
    """`faults` maps a read's number to the NI error that it raises; `wiring` may spoil the uploaded frames."""

    def __init__(self, monkeypatch, rig, data, *, faults=None, wiring=lambda frames: frames):
        self.rig, self.data, self.faults, self.wiring = rig, data, faults or {}, wiring
        self.tasks, self.events, self.reads, self.simulation = [], [], 0, None
        self.alp = AlpLibrary(self)
        load = ctypes.CDLL
        monkeypatch.setattr(
            ctypes, "CDLL", lambda name, *a, **k: self.alp if "alp" in str(name).lower()[-14:] else load(name, *a, **k)
        )
        monkeypatch.setattr(nidaqmx, "Task", self.task)
        monkeypatch.setattr(nidaqmx.stream_readers, "AnalogUnscaledReader", self.reader)

    def start(self, frames):
        self.events.append("dmd on")
        self.simulation = self.rig.simulation(frames, self.data.test, self.data.classes, seed=0)

    def task(self):
        """Every method is held to the real one's signature, and no attribute can be invented."""
        task = create_autospec(RealTask, instance=True, spec_set=True)
        kinds = {"timing": Timing, "ai_channels": AIChannelCollection}
        for name, kind in (kinds | {"co_channels": COChannelCollection, "do_channels": DOChannelCollection}).items():
            setattr(task, name, create_autospec(kind, instance=True, spec_set=True))
        task.timing.samp_clk_rate = self.rig.rate
        task.ai_channels.__getitem__.return_value = SimpleNamespace(ai_dev_scaling_coeff=[0.0, 10 / 32768, 0.0, 0.0])
        task.start.side_effect = lambda: self.events.append(
            "daq on" if task.ai_channels.add_ai_voltage_chan.called else "pwm on"
        )
        task.write.side_effect = lambda level: self.events.append(f"enable {level}")
        self.tasks.append(task)
        return task

    def reader(self, *arguments):
        inspect.signature(RealReader).bind(*arguments)
        reader = create_autospec(RealReader, instance=True, spec_set=True)
        reader.read_int16.side_effect = self.read
        return reader

    def read(self, data, number_of_samples_per_channel, timeout):
        assert data.shape == (2, number_of_samples_per_channel) and data.dtype == np.int16 and data.flags.c_contiguous
        self.reads += 1
        if fault := self.faults.get(self.reads):
            self.simulation.read(123_457)
            raise fault if isinstance(fault, BaseException) else nidaqmx.errors.DaqError("stand-in", fault)
        data[:] = self.simulation.read(number_of_samples_per_channel).T
        return number_of_samples_per_channel

    @property
    def released(self):
        return not self.alp.allocated and all(task.close.called for task in self.tasks)
