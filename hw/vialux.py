"""A ViALUX DMD, through ALP4lib."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hw.errors import UserError, import_extra

ROW_LAYOUT = {1400: (1, 176), 1920: (0, 256)}  # columns: bytes ignored at the start of a row, and bytes in a row


@dataclass(frozen=True)
class Projector:
    picture_time: float  # as the device reports it
    start: Callable[[], None]


def _library_folders(version: str, lib_dir: Path | None) -> list[str | None]:
    """ALP4lib's own guess first. On Windows some installers name the folder otherwise."""
    if lib_dir:
        return [lib_dir.as_posix()]
    folders: list[str | None] = [None]
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, rf"SOFTWARE\ViALUX\ALP-{version}") as key:
            folders.append(f"{winreg.QueryValueEx(key, 'Path')[0]}/ALP-{version} API")
    return folders


def _load(alp: Any, version: str, lib_dir: Path | None) -> Any:
    faults = []
    for folder in _library_folders(version, lib_dir):
        try:
            return alp.ALP4(version, folder)
        except (OSError, ValueError) as error:
            faults.append(str(error))
    raise UserError(f"ViALUX's library did not load ({'; '.join(faults)}). Install it, or set hardware.lib_dir=.")


def _as_uploaded(frames: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """ALP4lib sends raw memory, and checks neither its order nor its length."""
    if frames.shape[1:] != (rows, columns // 8):
        raise UserError(f"The DMD has {columns} x {rows} mirrors. Set hardware.dmd_columns= and hardware.dmd_rows=.")
    ignored, width = ROW_LAYOUT.get(columns, (0, columns // 8))
    return np.ascontiguousarray(np.pad(frames, ((0, 0), (0, 0), (ignored, width - ignored - columns // 8))), np.uint8)


def _quietly(release: Callable[[], None]) -> None:
    """A device that has gone cannot be released, and that must not hide why the run ended."""
    with suppress(Exception):
        release()


def _set_timing(alp: Any, device: Any, picture_time: float) -> float:
    device.SeqControl(alp.ALP_BIN_MODE, alp.ALP_BIN_UNINTERRUPTED)  # takes effect at SetTiming
    micros, shortest = round(picture_time * 1e6), device.SeqInquire(alp.ALP_MIN_PICTURE_TIME)
    if micros < shortest:
        raise UserError(f"This DMD needs hardware.picture_time={shortest}e-6 or more.")
    device.SetTiming(pictureTime=micros, synchDelay=0, synchPulseWidth=micros // 2)
    return device.SeqInquire(alp.ALP_PICTURE_TIME) / 1e6


@contextmanager
def projector(frames: np.ndarray, picture_time: float, version: str, lib_dir: Path | None) -> Iterator[Projector]:
    """Load packed binary `frames` (count, rows, columns / 8). `start` shows them over and over, with no dark phase."""
    alp = import_extra("ALP4", "vialux")
    device = _load(alp, version, lib_dir)
    with ExitStack() as releases:
        try:
            device.Initialize()
            releases.callback(_quietly, device.Free)
            data = _as_uploaded(frames, device.nSizeX, device.nSizeY)
            if len(frames) > (room := device.DevInquire(alp.ALP_AVAIL_MEMORY)):
                raise UserError(f"The DMD has room for {room} pictures, and {len(frames)} are needed.")
            device.SeqAlloc(len(frames), bitDepth=1)
            releases.callback(_quietly, device.FreeSeq)
            releases.callback(_quietly, device.Halt)
            device.SeqControl(alp.ALP_DATA_FORMAT, alp.ALP_DATA_BINARY_TOPDOWN)
            device.SeqPut(data)
            actual = _set_timing(alp, device, picture_time)
            device.ProjControl(alp.ALP_PROJ_MODE, alp.ALP_MASTER)
            device.DevControl(alp.ALP_SYNCH_POLARITY, alp.ALP_LEVEL_HIGH)
            yield Projector(actual, device.Run)
        except alp.ALPError as error:
            raise UserError(
                f"The DMD failed: {error} Check its cable, and close other programs that use it."
            ) from error
