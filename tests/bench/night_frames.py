"""Draws a colour camera's night: lights, a master dark and a master flat, as FITS."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.float32]
Cards = dict[str, str | int | float]

FITS_BLOCK = 2880
CAMERA: Cards = {"INSTRUME": "'Drawn'", "BAYERPAT": "'RGGB'", "ROWORDER": "'TOP-DOWN'", "GAIN": 100}


def write_fits(path: Path, image: Pixels, cards: Cards, whole: bool = True) -> None:
    head: Cards = {"SIMPLE": "T", "BITPIX": 16 if whole else -32, "NAXIS": 2}
    head |= {"NAXIS1": image.shape[1], "NAXIS2": image.shape[0]}
    head |= {"BZERO": 32768, "BSCALE": 1} if whole else {}
    lines = (
        f"{key:8}= {value:{'<' if str(value)[0] == chr(39) else '>'}20}"
        for key, value in (head | cards).items()
    )
    header = "".join(line.ljust(80) for line in lines) + "END"
    stored = (image.clip(0, 65535).astype(np.uint16) ^ 0x8000).astype(">u2") if whole else image.astype(">f4")
    path.write_bytes(
        header.ljust(FITS_BLOCK).encode() + stored.tobytes() + bytes(-stored.nbytes % FITS_BLOCK)
    )


@dataclass
class Night:
    """The field is dithered, turns by half a degree, and is flipped at the meridian. The air's clearness varies by a
    tenth, the sky's gradient changes, and the brightest stars saturate."""

    folder: Path
    count: int
    width: int
    height: int

    @cached_property
    def dark(self) -> Pixels:
        random = np.random.default_rng(1)
        dark = 500 + 3 * random.standard_normal((self.height, self.width), np.float32)
        hot = random.integers(0, dark.size, dark.size // 5000)
        dark.flat[hot] += random.exponential(3000, hot.size)
        return dark

    @cached_property
    def flat(self) -> Pixels:
        y, x = np.ogrid[-1 : 1 : self.height * 1j, -1 : 1 : self.width * 1j]  # type: ignore[misc]
        flat: Pixels = (1 - 0.15 * (x * x + y * y)).astype(np.float32)
        flat[::2, ::2] *= 0.6
        flat[1::2, 1::2] *= 0.5
        return flat

    def light(self, number: int) -> Pixels:
        random = np.random.default_rng(100 + number)
        stars = np.random.default_rng(2)
        count = self.width * self.height // 6000
        places = (
            stars.uniform(-0.52, 0.52, count) * self.width
            + 1j * stars.uniform(-0.52, 0.52, count) * self.height
        )
        peaks = 150 * stars.uniform(0, 1, count) ** -1.1 * random.uniform(0.9, 1)
        turn = np.radians(0.5 * number / self.count + 180 * (number >= 0.6 * self.count))
        places = (
            places * np.exp(1j * turn)
            + complex(*random.uniform(-15, 15, 2))
            + complex(self.width, self.height) / 2
        )
        sky = np.empty((self.height, self.width), np.float32)
        sky[:] = np.linspace(900, 1000 + 100 * number / self.count, self.width)
        steps = np.arange(-8, 9)
        spread = 2 * random.uniform(1.3, 1.6) ** 2
        for place, peak in zip(places, peaks, strict=True):
            x, y = int(place.real), int(place.imag)
            if 8 <= x < self.width - 8 and 8 <= y < self.height - 8:
                down, across = (
                    np.exp(-((steps + off) ** 2) / spread) for off in (y - place.imag, x - place.real)
                )
                sky[y - 8 : y + 9, x - 8 : x + 9] += peak * np.outer(down, across)
        sky *= self.flat
        lit: Pixels = sky + np.sqrt(sky + 10) * random.standard_normal(sky.shape, np.float32) + self.dark
        return lit

    def write_light(self, number: int) -> None:
        cards: Cards = CAMERA | {"IMAGETYP": "'Light'", "EXPTIME": 120, "OBJECT": "'Field'"}
        cards["DATE-OBS"] = f"'2026-01-01T{number // 30 % 24:02}:{number % 30 * 2:02}:00'"
        write_fits(self.folder / "lights" / f"light_{number + 1:05}.fit", self.light(number), cards)

    def write_lights(self, numbers: range) -> None:
        for number in numbers:
            self.write_light(number)

    def write(self, workers: int) -> None:
        (self.folder / "lights").mkdir(parents=True)
        with ProcessPoolExecutor(workers) as pool:
            list(pool.map(self.write_lights, [range(first, self.count, workers) for first in range(workers)]))
        write_fits(self.folder / "dark.fit", self.dark, CAMERA | {"IMAGETYP": "'Dark'", "EXPTIME": 120})
        write_fits(self.folder / "flat.fit", 30000 * self.flat, CAMERA | {"IMAGETYP": "'Flat'", "EXPTIME": 1})
