"""Prophesee's files: .dat, and .raw in the EVT2 and EVT3 encodings."""

import re
from pathlib import Path

import numpy as np

from hw.errors import UserError, import_extra
from hw.events.common import Chunks, check_whole, header_lines, pack, records, unwrapped

DAT = np.dtype([("t", "<u4"), ("address", "<u4")])
CHANGE_EVENTS = (b"\x00\x08", b"\x0c\x08")  # type (2-D or CD) and size
WORD_BYTES = {"2": 4, "3": 2}


def read_dat(path: Path) -> Chunks:
    with path.open("rb") as file:
        header = header_lines(file, b"%", b"% end")
        if not header or file.read(2) not in CHANGE_EVENTS:
            raise UserError(f"{path} is not a Prophesee .dat file of change events, or is cut short in its header.")
        if any(re.fullmatch(r"% Version [01]\s*", line) for line in header):
            raise UserError(f"{path} is a .dat file older than version 2, which lays its bits out otherwise.")
        yield from unwrapped(map(_dat_events, records(path, file, DAT)))


def _dat_events(raw: np.ndarray) -> np.ndarray:
    address = np.ascontiguousarray(raw["address"])
    return pack(raw["t"], address & 0x3FFF, address >> 14 & 0x3FFF, address >> 28 & 1)


def read_raw(path: Path) -> Chunks:
    with path.open("rb") as file:
        header, start = "\n".join(header_lines(file, b"% ", b"% end")), file.tell()
    named = re.search(r"^% (?:evt|format EVT) ?(\d)\.?(\d?)", header, re.MULTILINE | re.IGNORECASE)
    if not named or named[1] not in WORD_BYTES or named[2] not in ("", "0"):
        raise UserError(f"{path} is not a Prophesee .raw file whose header names EVT 2.0 or EVT 3.0.")
    check_whole(path, start, WORD_BYTES[named[1]])
    faery = import_extra("faery", "events")
    try:
        # Without a size in the header, allow whatever the encodings can address.
        with faery.evt.Decoder(path, (2048, 2048), f"evt{named[1]}") as decoder:
            for packet in decoder:
                if (events := packet.get("events")) is not None:
                    yield pack(events["t"], events["x"], events["y"], events["on"])
    except RuntimeError as error:
        raise UserError(f"{path} is damaged: {error}") from error
