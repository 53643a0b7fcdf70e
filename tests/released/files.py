"""Plain writers that share nothing with Cairn. They do not compress, so their bytes never vary."""

import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Channels, rows, columns; rows run from the top.
Planes = NDArray[Any]
# A TIFF field's type and its numbers, or its text.
Field = tuple[int, list[int]] | str

BYTE, TEXT, SHORT, LONG, SIGNED_RATIONAL = 1, 2, 3, 4, 10


def save(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def write_fits(path: Path, planes: Planes, cards: dict[str, str | int] | None = None) -> None:
    header: dict[str, str | int] = {"BITPIX": planes.itemsize * (-8 if planes.dtype.kind == "f" else 8)}
    sizes = planes.shape[:0:-1] if len(planes) == 1 else planes.shape[::-1]
    header |= {"NAXIS": len(sizes)} | {f"NAXIS{axis + 1}": size for axis, size in enumerate(sizes)}
    if planes.dtype == np.uint16:
        header["BZERO"] = 32768
        planes = (planes.astype(np.int32) - 32768).astype(np.int16)
    lines = [f"SIMPLE  = {'T':>20}"]
    for key, value in (header | (cards or {})).items():
        lines.append(f"{key:8}= '{value:8}'" if isinstance(value, str) else f"{key:8}= {value:20}")
    text = "".join(line.ljust(80) for line in [*lines, "END"]).encode()
    data = planes[:, ::-1].astype(planes.dtype.newbyteorder(">")).tobytes()
    save(path, text + b" " * (-len(text) % 2880) + data + bytes(-len(data) % 2880))


def tiff_directory(fields: dict[int, Field], start: int, last: bool) -> bytes:
    entries, values = b"", b""
    values_start = start + 6 + 12 * len(fields)
    for tag, field in sorted(fields.items()):
        if isinstance(field, str):
            kind, data = TEXT, field.encode() + b"\0"
        else:
            kind, numbers = field
            data = struct.pack(f"<{len(numbers)}" + {BYTE: "B", SHORT: "H"}.get(kind, "i"), *numbers)
        count = len(data) // {BYTE: 1, TEXT: 1, SHORT: 2, LONG: 4}.get(kind, 8)
        if len(data) > 4:
            data, values = struct.pack("<I", values_start + len(values)), values + data + bytes(len(data) % 2)
        entries += struct.pack("<HHI4s", tag, kind, count, data)
    following = 0 if last else values_start + len(values)
    return struct.pack("<H", len(fields)) + entries + struct.pack("<I", following) + values


def write_tiff(path: Path, pages: list[Planes], first_page: dict[int, Field] | None = None) -> None:
    """A second or fourth channel is alpha."""
    channels, height, width = pages[0].shape
    sample, size = pages[0].dtype, pages[0].nbytes
    data = b"".join(page.transpose(1, 2, 0).astype(sample.newbyteorder("<")).tobytes() for page in pages)
    data += bytes(len(data) % 2)
    file = b"II*\0" + struct.pack("<I", 8 + len(data)) + data
    for index in range(len(pages)):
        fields: dict[int, Field] = {
            256: (LONG, [width]),
            257: (LONG, [height]),
            258: (SHORT, [8 * sample.itemsize] * channels),
            259: (SHORT, [1]),
            262: (SHORT, [1 if channels < 3 else 2]),
            273: (LONG, [8 + index * size]),
            277: (SHORT, [channels]),
            278: (LONG, [height]),
            279: (LONG, [size]),
            339: (SHORT, [3 if sample.kind == "f" else 1] * channels),
        }
        if channels % 2 == 0:
            fields[338] = (SHORT, [2])
        if index == 0:
            fields |= first_page or {}
        file += tiff_directory(fields, len(file), index + 1 == len(pages))
    save(path, file)


def write_hyperstack(path: Path, pages: list[Planes], channels: int, slices: int) -> None:
    times = len(pages) // (channels * slices)
    description = (
        f"ImageJ=1.53t\nimages={len(pages)}\nchannels={channels}\nslices={slices}\nframes={times}\n"
        "hyperstack=true\nunit=micron\nspacing=1.5\nfinterval=2.5\n"
    )
    write_tiff(path, pages, {270: description, 282: (5, [4, 1]), 283: (5, [4, 1])})


def write_dng(path: Path, mosaic: Planes) -> None:
    """An RGGB sensor that was held on its side."""
    matrix = [9000, -2000, -1000, -4000, 12000, 2000, -500, 1500, 6000]
    fields: dict[int, Field] = {
        254: (LONG, [0]),
        262: (SHORT, [32803]),
        271: "Cairn",
        272: "Pinhole",
        274: (SHORT, [6]),
        33421: (SHORT, [2, 2]),
        33422: (BYTE, [0, 1, 1, 2]),
        50706: (BYTE, [1, 4, 0, 0]),
        50708: "Cairn Pinhole",
        50714: (SHORT, [256]),
        50717: (SHORT, [16383]),
        50721: (SIGNED_RATIONAL, [number for value in matrix for number in (value, 10000)]),
        50728: (5, [1, 2, 1, 1, 2, 3]),
    }
    write_tiff(path, [mosaic], fields)


def write_ser(path: Path, frames: list[Planes]) -> None:
    _, height, width = frames[0].shape
    header = b"LUCAM-RECORDER" + struct.pack("<7i", 0, 0, 0, width, height, 8, len(frames))
    save(path, header.ljust(178, b"\0") + b"".join(frame.astype(np.uint8).tobytes() for frame in frames))
