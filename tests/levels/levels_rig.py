"""Made-up frames whose truth is known, and a test case that stacks them with the command line."""

import json
import os
import struct
import subprocess
import sys
import tempfile
import unittest
import warnings
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

try:
    import numpy as np
    from astropy.io import fits
    from numpy.typing import NDArray
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(77)

Array = NDArray[Any]
HEIGHT, WIDTH = 150, 200
Y, X = np.indices((HEIGHT, WIDTH))


def blob(x: float, y: float, sigma: float) -> Array:
    """With a peak of 1."""
    across, down = (np.exp(-0.5 * ((axis - at) / sigma) ** 2) for axis, at in ((X[0], x), (Y[:, 0], y)))
    return np.asarray(np.outer(down, across))


def stars(seeing: float = 1.3, shift: complex = 0, degrees: float = 0, count: int = 50) -> Array:
    """Always the same ones, whose light the seeing spreads. At its default, peaks run from 20 to 300."""
    random = np.random.default_rng(7)
    middle = complex(WIDTH, HEIGHT) / 2
    places = random.uniform(-0.5, 0.5, count) * WIDTH + 1j * random.uniform(-0.5, 0.5, count) * HEIGHT
    places = middle + places * np.exp(1j * np.radians(degrees)) + shift
    peaks = 20 * 15 ** random.random(count) * (1.3 / seeing) ** 2
    return np.asarray(sum(peak * blob(at.real, at.imag, seeing) for peak, at in zip(peaks, places)))


def blurred(image: Array, sigma: float) -> Array:
    frequencies = np.add.outer(np.fft.fftfreq(HEIGHT, 1) ** 2, np.fft.fftfreq(WIDTH, 1) ** 2)
    return np.asarray(np.fft.ifft2(np.fft.fft2(image) * np.exp(-2 * np.pi**2 * sigma**2 * frequencies)).real)


def texture(seed: int) -> Array:
    """Detail of several sizes about 0, with a spread of 1."""
    random = np.random.default_rng(seed)
    total = sum(size * blurred(random.normal(size=X.shape), size) for size in (1, 3, 9))
    return np.asarray((total - np.mean(total)) / np.std(total))


def whole(values: Array, top: int = 65535) -> Array:
    return np.asarray(np.rint(values).clip(0, top).astype(np.uint8 if top == 255 else np.uint16))


def png_bytes(grey: Array, orientation: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", *grey.shape[::-1], 8, 0, 0, 0, 0))
    exif = chunk(b"eXIf", b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 274, 3, 1, orientation, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(np.pad(whole(grey, 255), ((0, 0), (1, 0))).tobytes()))
    return b"\x89PNG\r\n\x1a\n" + header + exif + rows + chunk(b"IEND", b"")


def dng_bytes(mosaic: Array, black: int, white: int) -> bytes:
    height, width = mosaic.shape
    data = whole(mosaic).astype("<u2").tobytes()
    numbers = {254: 0, 256: width, 257: height, 258: 16, 259: 1, 262: 32803, 273: 8, 277: 1, 278: height}
    numbers |= {279: len(data), 50714: black, 50717: white}
    fields = {tag: struct.pack("<HHII", tag, 4, 1, value) for tag, value in numbers.items()}
    fields[33421] = struct.pack("<HHIHH", 33421, 3, 2, 2, 2)
    for tag, kind, four in ((271, 2, b"Cam\0"), (33422, 1, b"\0\1\1\2"), (50706, 1, b"\1\4\0\0")):
        fields[tag] = struct.pack("<HHI", tag, kind, 4) + four
    directory = struct.pack("<H", len(fields)) + b"".join(fields[tag] for tag in sorted(fields)) + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + directory


@dataclass
class Result:
    pixels: Array
    header: Any
    frames: list[dict[str, Any]]
    said: str

    def left_out(self) -> list[str]:
        return [Path(frame["path"]).stem for frame in self.frames if not frame["used"]]


class StackCase(unittest.TestCase):
    def setUp(self) -> None:
        warnings.simplefilter("ignore")
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.random = np.random.default_rng(3)

    def noisy(self, image: Array, noise: float) -> Array:
        return np.asarray(image + self.random.normal(0, noise, image.shape))

    def exposed(self, rate: Array, seconds: float, top: int = 65535) -> Array:
        """By a sensor with an offset of 500 and a read noise of 3."""
        return whole(self.noisy(500 + self.random.poisson(rate * seconds), 3), top)

    def path(self, name: str) -> Path:
        (self.folder / name).parent.mkdir(exist_ok=True)
        return self.folder / name

    def write(self, name: str, pixels: Array, **cards: object) -> None:
        """An underscore in a card's name stands for a hyphen."""
        header = fits.Header([(key.replace("_", "-"), value) for key, value in cards.items()])
        stored = pixels.astype(np.float32) if pixels.dtype == np.float64 else pixels
        fits.writeto(self.path(name + ".fits"), stored, header, overwrite=True)

    def write_all(self, folder: str, frames: list[Array], **cards: object) -> None:
        for index, frame in enumerate(frames):
            self.write(f"{folder}/{index}", frame, **cards)

    def attempt(self, words: str) -> subprocess.CompletedProcess[str]:
        command = [os.environ["CAIRN_PROGRAM"], *words.split()]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)

    def stack(self, words: str, command: str = "stack") -> Result:
        done = self.attempt(f"{command} {words} -o out.fits --overwrite --report report.json")
        self.assertEqual(done.returncode, 0, done.stderr)
        pixels, header = fits.getdata(self.folder / "out.fits", header=True, memmap=False)
        frames = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))["frames"]
        return Result(pixels.astype(float), header, frames, done.stderr)

    def assert_near(self, value: Any, wanted: Any, tolerance: float) -> None:
        self.assertLessEqual(float(np.max(np.abs(np.asarray(value) - wanted))), tolerance)
