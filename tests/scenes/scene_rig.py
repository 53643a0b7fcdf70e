"""Writes batches of frames, and runs `cairn stack` on them."""

import json
import os
import struct
import subprocess
import tempfile
import unittest
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray

Plane = NDArray[Any]
# A TIFF tag's number, and a whole number, a fraction or a text.
Tags = dict[int, int | float | str]
EXPOSURE_TIME, TAKEN, EXPOSURE_BIAS = 33434, 36867, 37380


def whole(plane: Plane, bits: int = 16) -> Plane:
    return np.rint(plane).clip(0, 2**bits - 1).astype(np.uint8 if bits == 8 else np.uint16)


def add_directory(data: bytearray, tags: Tags) -> int:
    """Appends a TIFF directory, which ends in the link to the next one. Returns its place."""
    entries = b""
    for tag, value in sorted(tags.items()):
        if isinstance(value, int):
            entries += struct.pack("<HHII", tag, 4, 1, value)
        elif isinstance(value, float):
            entries += struct.pack("<HHII", tag, 10 if tag == EXPOSURE_BIAS else 5, 1, len(data))
            data += struct.pack("<ii", round(value * 10000), 10000)
        else:
            entries += struct.pack("<HHII", tag, 2, len(value) + 1, len(data))
            data += value.encode() + bytes(2 - len(value) % 2)
    place = len(data)
    data += struct.pack("<H", len(tags)) + entries + bytes(4)
    return place


def tiff(pages: Sequence[Plane], description: str = "", exif: Tags | None = None) -> bytes:
    data = bytearray(b"II*\0\0\0\0\0")
    link = 4
    for page in pages:
        tags: Tags = {256: page.shape[1], 257: page.shape[0], 258: 8 * page.itemsize, 259: 1}
        tags |= {262: 2 if page.ndim == 3 else 1, 273: len(data), 277: 3 if page.ndim == 3 else 1}
        tags |= {278: page.shape[0], 279: page.nbytes}
        data += page.tobytes() + bytes(page.nbytes % 2)
        if description and link == 4:
            tags[270] = description
        if exif:
            tags[34665] = add_directory(data, exif)
        struct.pack_into("<I", data, link, add_directory(data, tags))
        link = len(data) - 4
    return bytes(data)


@dataclass
class Outcome:
    said: str
    scene: str
    settings: str
    report: dict[str, Any]
    pixels: Plane

    @property
    def used(self) -> int:
        return sum(frame["used"] for frame in self.report["frames"])

    @property
    def warnings(self) -> str:
        return "\n".join(self.report["warnings"])


class SceneCase(unittest.TestCase):
    """Each of the writers starts a new batch, which stack() then takes."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def new_batch(self) -> Path:
        self.batch = Path(tempfile.mkdtemp(dir=self.folder))
        return self.batch

    def write_tiffs(self, frames: Sequence[Plane], bits: int = 8, exif: Sequence[Tags] = ()) -> None:
        batch = self.new_batch()
        for i, frame in enumerate(frames):
            (batch / f"{i:03}.tif").write_bytes(tiff([whole(frame, bits)], exif=exif[i] if exif else None))

    def write_fits(self, frames: Sequence[Plane], **cards: object) -> None:
        batch = self.new_batch()
        for i, frame in enumerate(frames):
            fits.writeto(batch / f"{i:03}.fits", whole(frame), fits.Header(list(cards.items())))

    def write_imagej(self, frames: Sequence[Plane], axis: str) -> None:
        description = f"ImageJ=1.53t\nimages={len(frames)}\n{axis}={len(frames)}\n"
        (self.new_batch() / "cells.tif").write_bytes(tiff([whole(frame) for frame in frames], description))

    def write_ser(self, frames: Sequence[Plane]) -> None:
        height, width = frames[0].shape
        header = b"LUCAM-RECORDER" + struct.pack("<7i", 0, 0, 0, width, height, 8, len(frames)) + bytes(136)
        (self.new_batch() / "video.ser").write_bytes(header + whole(np.array(frames), 8).tobytes())

    def stack(self, options: str = "--auto") -> Outcome:
        command = [os.environ["CAIRN_PROGRAM"], "stack", str(self.batch), *options.split(), "--device", "cpu"]
        command += ["-o", "out.fits", "--report", "report.json", "--overwrite"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        choice = next((line for line in done.stderr.splitlines() if "Chose: " in line), "")
        return Outcome(
            done.stderr,
            choice.partition(":")[0],
            choice.partition("Chose: ")[2],
            json.loads((self.folder / "report.json").read_text()),
            np.array(fits.getdata(self.folder / "out.fits", memmap=False), float),
        )

    def expect(self, scene: str, settings: str = "") -> Outcome:
        """Stacks with --auto. The batch is a good one, so the check of the result must be content."""
        outcome = self.stack()
        self.assertEqual(outcome.scene, scene, outcome.said)
        self.assertIn(settings, outcome.settings)
        self.assertNotIn("The result is", outcome.warnings)
        return outcome
