"""An NI DAQ, through nidaqmx: continuous sampling, and PWM for a motor."""

import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from hw.errors import UserError, import_extra
from hw.stream import Block

OVERFLOWS = {-200279, -200361, -200010, -200019}
HINTS = {
    -200284: "No samples came.",
    -200220: "There is no such device: check hardware.device= against NI MAX.",
    -200170: "There is no such channel.",
    -50103: "Another program holds the device.",
    **dict.fromkeys((-201003, -88705, -50405), "The device is unreachable: check its cable and power."),
}
BUFFER_SECONDS = 5
MIN_DUTY = 1e-3  # the counter refuses exactly 0 and 1


@contextmanager
def _task() -> Iterator[Any]:
    """A task that is closed whatever happens, with the driver's errors as one line."""
    nidaqmx = import_extra("nidaqmx", "ni")
    task = None
    try:
        yield (task := nidaqmx.Task())
    except nidaqmx.errors.Error as error:  # a missing driver is no DaqError
        code = getattr(error, "error_code", None)
        cause = HINTS.get(code or 0) or str(error).strip().splitlines()[0]
        raise UserError(f"The DAQ failed{f' with error {code}' if code else ''}. {cause}") from error
    finally:
        with suppress(nidaqmx.errors.Error):
            if task is not None:
                task.close()


class Sampler:
    """An armed task. `rate` and `scaling` (a polynomial from counts to volts) are what the device reports."""

    def __init__(self, task: Any, channels: int) -> None:
        from nidaqmx.stream_readers import AnalogUnscaledReader

        self.task, self.channels, self.reader = task, channels, AnalogUnscaledReader(task.in_stream)
        self.rate = float(task.timing.samp_clk_rate)
        self.scaling = [float(term) for term in task.ai_channels[0].ai_dev_scaling_coeff]
        task.start()
        self.started = time.perf_counter()

    def blocks(self, duration: float, block: float) -> Generator[Block, None, None]:
        """After an overflow the task starts again, and the next block is marked as following a gap."""
        from nidaqmx.errors import DaqError

        position, total, gap = 0, round(duration * self.rate), False
        step = 2 * max(1, round(block * self.rate / 2))  # the device moves samples in pairs
        while position < total:
            samples = np.empty((self.channels, step), np.int16)
            try:
                self.reader.read_int16(samples, step, timeout=5 + block)
            except DaqError as error:
                if error.error_code not in OVERFLOWS:
                    raise
                self.task.stop()
                self.task.start()
                position, gap = max(position + step, round((time.perf_counter() - self.started) * self.rate)), True
                continue
            count = min(step, total - position)
            position += count
            yield Block(np.ascontiguousarray(samples[:, :count].T), position / self.rate, gap)
            gap = False


@contextmanager
def sampler(channels: Sequence[str], rate: float, voltage_range: float) -> Iterator[Sampler]:
    """Sample the first channel within ±`voltage_range`, and any others, which are logic lines, within ±10 V."""
    with _task() as task:
        from nidaqmx.constants import AcquisitionType, TerminalConfiguration

        for index, name in enumerate(channels):
            span = 10.0 if index else voltage_range
            task.ai_channels.add_ai_voltage_chan(
                name, terminal_config=TerminalConfiguration.DIFF, min_val=-span, max_val=span
            )
        buffer = 2 * round(BUFFER_SECONDS * rate / 2)
        task.timing.cfg_samp_clk_timing(rate, sample_mode=AcquisitionType.CONTINUOUS, samps_per_chan=buffer)
        yield Sampler(task, len(channels))


def _drop(enable: Any) -> None:
    try:
        enable.write(False)
    except Exception as error:
        raise UserError("The DAQ is unreachable, so the motor's enable line was not dropped. Switch it off.") from error


@contextmanager
def motor(counter: str, frequency: float, duty: float, enable_line: str | None) -> Iterator[None]:
    """Drive the motor. The enable line rises last and drops first."""
    with ExitStack() as stack:
        pulses = stack.enter_context(_task())
        from nidaqmx.constants import AcquisitionType, Level

        duty = min(max(duty, MIN_DUTY), 1 - MIN_DUTY)
        pulses.co_channels.add_co_pulse_chan_freq(counter, idle_state=Level.LOW, freq=frequency, duty_cycle=duty)
        pulses.timing.cfg_implicit_timing(sample_mode=AcquisitionType.CONTINUOUS)  # or it sends one pulse only
        pulses.start()
        if enable_line:
            enable = stack.enter_context(_task())
            enable.do_channels.add_do_chan(enable_line)
            stack.callback(_drop, enable)
            enable.write(True)
        yield
