"""Frames with a known truth, and a case that runs Cairn in a folder of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from astropy.io import fits
from files import LONG, Field, tiff_directory, write_tiff
from numpy.typing import NDArray

Floats = NDArray[np.float64]
CAIRN = os.environ["CAIRN_PROGRAM"]
HEIGHT, WIDTH = 160, 200
Y, X = np.mgrid[:HEIGHT, :WIDTH]
NOISE = np.random.default_rng(1)


def spot(x: float, y: float, width: float) -> Floats:
    return np.asarray(np.exp(-((X - x) ** 2 + (Y - y) ** 2) / (2 * width**2)))


def stars(field: int, dx: float = 0, dy: float = 0) -> Floats:
    random = np.random.default_rng(field)
    places = random.uniform([8, 8, 800], [WIDTH - 8, HEIGHT - 8, 9000], (45, 3))
    return np.asarray(sum(peak * spot(x + dx, y + dy, 1.3) for x, y, peak in places))


def view(subject: int, dx: int = 0) -> Floats:
    """A photograph of overlapping tiles."""
    random = np.random.default_rng(subject)
    picture = np.full((HEIGHT, WIDTH), 20000.0)
    for x, y, width, height, level in random.integers(
        [-20, -20, 8, 8, 4000], [WIDTH, HEIGHT, 45, 45, 40000], (90, 5)
    ):
        picture[(X >= x + dx) & (X < x + dx + width) & (Y >= y) & (Y < y + height)] = level
    return picture


def noisy(picture: Floats, noise: float = 10) -> NDArray[np.uint16]:
    return np.asarray(np.clip(picture + NOISE.normal(0, noise, picture.shape), 0, 65535).round(), np.uint16)


def frame(path: str, picture: Floats | float, noise: float = 10, **cards: str | float) -> str:
    """A FITS file. In a card's name, _ stands for a hyphen."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    header = fits.Header([(key.replace("_", "-"), value) for key, value in cards.items()])
    fits.writeto(path, noisy(np.zeros((HEIGHT, WIDTH)) + picture, noise), header)
    return path


def photo(path: str, picture: Floats, second: int | None = None, milliseconds: int = 10) -> str:
    """A TIFF file, with EXIF tags if it is given a time."""
    pages = [noisy(picture, 60)[None]]
    if second is None:
        write_tiff(Path(path), pages)
        return path
    tags: dict[int, Field] = {272: "Camera", 34665: (LONG, [0])}
    write_tiff(Path(path), pages, tags)
    end = Path(path).stat().st_size
    write_tiff(Path(path), pages, tags | {34665: (LONG, [end])})
    taken = f"2024:05:01 {10 + second // 3600}:{second // 60 % 60:02}:{second % 60:02}"
    with open(path, "ab") as file:
        file.write(tiff_directory({33434: (5, [milliseconds, 1000]), 36867: taken}, end, True))
    return path


def pixels(path: str) -> Floats:
    return np.asarray(fits.getdata(path, memmap=False), np.float64)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="cairn-groups-")
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)

    def cairn(self, *words: str, code: int = 0) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([CAIRN, *words, "--device", "cpu"], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, code, done.stderr)
        # Messages spell paths as the system does.
        done.stderr = done.stderr.replace("\\", "/")
        return done

    def plan(self, *words: str) -> Any:
        return json.loads(self.cairn("plan", *words, "--json").stdout)

    def assert_groups(self, wanted: list[list[str]], *words: str) -> Any:
        plan = self.plan(*words)
        self.assertCountEqual([group["frames"] for group in plan["groups"]], wanted)
        return plan
