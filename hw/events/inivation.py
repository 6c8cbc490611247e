"""iniVation's files: AEDAT 2.0, 3.1 and 4."""

import re
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from hw.errors import UserError, import_extra
from hw.events.common import CHUNK, Chunks, header_lines, pack, records, unwrapped

MAGIC = b"#!AER-DAT"
VERSION_2 = np.dtype([("address", ">u4"), ("t", ">u4")])
VERSION_3 = np.dtype([("address", "<u4"), ("t", "<u4")])
PACKET = struct.Struct("<HHIIIIII")  # type, source, event size, time offset, time overflow, capacity, count, valid
POLARITY_PACKET = 1


def read_aedat(path: Path) -> Chunks:
    with path.open("rb") as file:
        version = file.readline(32).strip()
        if version == MAGIC + b"2.0":
            yield from unwrapped(_version_2(path, file))
        elif version == MAGIC + b"3.1":
            yield from _version_3(path, file)
        elif version == MAGIC + b"4.0":
            yield from _version_4(path, file)
        else:
            raise UserError(f"{path} is not an AEDAT file of version 2.0, 3.1 or 4.0.")


def _version_2(path: Path, file: BinaryIO) -> Chunks:
    header = "\n".join(header_lines(file, b"#", b"#End Of ASCII Header"))
    chip = re.search(r"AEChip: *(\S+)", header)
    if chip and not re.search("davis|sbret|dvs128|tmpdiff128", chip[1], re.IGNORECASE):
        raise UserError(f"{path} comes from the chip {chip[1][-60:]}. AEDAT 2.0 is read for DVS128 and DAVIS.")
    davis = "128" not in chip[1] if chip else None
    for raw in records(path, file, VERSION_2):
        address = raw["address"].astype(np.uint32)
        if davis is None:  # a DVS128 fills only 16 bits
            davis = bool(address.max() >> 16)
        # The masks pass over frames, motion readings and trigger inputs.
        kept = address & (0x80000400 if davis else 0x8000) == 0
        t, address = raw["t"][kept], address[kept]
        if davis:
            yield pack(t, address >> 12 & 0x3FF, address >> 22 & 0x1FF, address >> 11 & 1)
        else:
            yield pack(t, address >> 1 & 0x7F, address >> 8 & 0x7F, address & 1)


def _version_3(path: Path, file: BinaryIO) -> Chunks:
    header, length = header_lines(file, b"#", b"#!END-HEADER"), path.stat().st_size
    if header[-1:] != ["#!END-HEADER"]:
        raise UserError(f"{path} is cut short in its header.")
    while head := file.read(PACKET.size):
        kind, _, size, _, overflow, capacity, count, _ = PACKET.unpack(head.ljust(PACKET.size, b"\0"))
        end = file.tell() + capacity * size
        if len(head) < PACKET.size or end > length:
            raise UserError(f"{path} is cut short inside a packet.")
        if kind & 0x8000 or (kind == POLARITY_PACKET and (size != VERSION_3.itemsize or count > capacity)):
            raise UserError(f"{path} holds a compressed or damaged packet.")
        for start in range(0, count if kind == POLARITY_PACKET else 0, CHUNK):
            raw = np.frombuffer(file.read(min(CHUNK, count - start) * size), VERSION_3)
            raw = raw[raw["address"] & 1 == 1]  # filters mark an event as invalid, and leave it in place
            t, address = raw["t"].astype(np.int64) | overflow << 31, raw["address"]
            yield pack(t, address >> 17, address >> 2 & 0x7FFF, address >> 1 & 1)
        file.seek(end)


def _check_packets(path: Path, file: BinaryIO) -> None:
    """Walk the packets' lengths. The library would take a cut for the end, and allocate whatever a length says."""
    length = path.stat().st_size
    try:
        header = file.read(min(struct.unpack("<I", file.read(4))[0], length))
        # A FlatBuffer table, whose second field is the position of the trailing index, or -1.
        (table,) = struct.unpack_from("<I", header)
        fields = table - struct.unpack_from("<i", header, table)[0]
        size, _, _, field = struct.unpack_from("<4H", header, fields)
        index = struct.unpack_from("<q", header, table + field)[0] if size >= 8 and field else -1
        end = length if index < 0 else index
        while file.tell() < end:
            file.seek(struct.unpack("<II", file.read(8))[1], 1)
        if file.tell() != end or end > length:
            raise struct.error
    except struct.error as error:
        raise UserError(f"{path} is cut short or damaged: its packets do not add up to its length.") from error


def _version_4(path: Path, file: BinaryIO) -> Chunks:
    _check_packets(path, file)
    aedat = import_extra("aedat", "events")
    try:
        decoder = aedat.Decoder(path)
        cameras = [number for number, stream in decoder.id_to_stream().items() if stream["type"] == "events"]
        if len(cameras) != 1:
            raise UserError(f"{path} holds {len(cameras)} event streams. Export the one that you want.")
        for packet in decoder:
            if (events := packet.get("events")) is not None:
                yield pack(events["t"], events["x"], events["y"], events["on"])
    except RuntimeError as error:
        raise UserError(f"{path} is damaged: {error}") from error
