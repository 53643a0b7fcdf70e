"""Frames made of filtered noise and Gaussian spots, with even noise. Recognition was tuned on these."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scene_rig import Plane

HEIGHT, WIDTH = 192, 256
ROWS, COLUMNS = np.indices((HEIGHT, WIDTH))
Shift = tuple[float, float]


def filtered(plane: Plane, blur: float = 0, shift: Shift = (0, 0)) -> Plane:
    """Blurs by a Gaussian and shifts, both around the edges."""
    down = np.fft.fftfreq(plane.shape[0], 1)[:, None]
    across = np.fft.rfftfreq(plane.shape[1], 1)
    response = -2 * (np.pi * blur) ** 2 * (down**2 + across**2)
    turn = -2j * np.pi * (across * shift[0] + down * shift[1])
    return np.fft.irfft2(np.fft.rfft2(plane) * np.exp(response + turn), plane.shape)


def noisy(frames: Sequence[Plane], noise: float) -> list[Plane]:
    random = np.random.default_rng(1)
    return [frame + random.normal(0, noise, frame.shape) for frame in frames]


def shakes(count: int, reach: float) -> list[Shift]:
    return [(reach * np.sin(2.4 * i), reach * np.cos(1.7 * i)) for i in range(count)]


@cache
def view(seed: int = 0, shape: tuple[int, int] = (HEIGHT, WIDTH)) -> Plane:
    random = np.random.default_rng(seed)
    layers = [filtered(random.normal(size=shape), blur) for blur in (0.8, 2, 6)]
    return 120 + 18 * np.sum([layer / layer.std() for layer in layers], axis=0)


def burst(count: int, reach: float = 5, blurs: Sequence[float] = ()) -> list[Plane]:
    picture = view()
    shifts = shakes(count, reach)
    return noisy([filtered(picture, blurs[i] if blurs else 0, shifts[i]) for i in range(count)], 3)


def focus_bracket(count: int, step: float, picture: Plane | None = None) -> list[Plane]:
    """The picture recedes from left to right, and each frame adds `step` pixels of blur at the near side."""
    picture = view() if picture is None else picture
    depths = np.array_split(np.arange(picture.shape[1]), count)
    blurred = [filtered(picture, step * away) for away in range(count)]
    frames = [
        np.hstack([blurred[abs(depth - i)][:, columns] for depth, columns in enumerate(depths)])
        for i in range(count)
    ]
    return noisy(frames, 1)


def spots(places: Plane, peaks: Plane, sigma: float | Plane) -> Plane:
    """Places are complex: the column and the row."""
    # Cut off far out, since numbers near 0 are slow.
    down = np.exp(-(((np.arange(HEIGHT)[:, None] - places.imag) / sigma) ** 2).clip(max=60) / 2)
    across = np.exp(-(((np.arange(WIDTH)[:, None] - places.real) / sigma) ** 2).clip(max=60) / 2)
    return (down * peaks) @ across.T


def stars(shift: complex = 0, degrees: float = 0) -> Plane:
    """Turned about the centre, then shifted."""
    random = np.random.default_rng(3)
    places = (random.uniform(-200, 200, 330) + 1j * random.uniform(-200, 200, 330)) * 1j ** (degrees / 90)
    return spots(places + complex(WIDTH, HEIGHT) / 2 + shift, 300 * 20 ** (random.random(330) ** 2), 1.4)


def over_landscape(count: int, step: float) -> list[Plane]:
    ground = (ROWS > 150 + 12 * np.sin(COLUMNS / 25)) | ((abs(COLUMNS - 60) < 3) & (ROWS > 70))
    return noisy([np.where(ground, 150, 900 + stars(step * i)) for i in range(count)], 15)


def planet(count: int, radius: float, reach: float, sky: float = 0.3) -> list[Plane]:
    """A banded disc of about 180 that wanders in unsteady air."""
    edge = np.clip(radius + 0.5 - np.hypot(COLUMNS - WIDTH / 2, ROWS - HEIGHT / 2), 0, 1)
    disc = 180 * edge * (1 + 0.04 * np.sin(ROWS / 2) + (view() - 120) / 800)
    shifts = shakes(count, reach)
    return noisy([sky + filtered(disc, 0.6 + i * 7 % 5 / 8, shifts[i]) for i in range(count)], 0.8)


def cells(shifts: Sequence[Shift], peak: float, restless: float = 0) -> list[Plane]:
    """Cells that also wander and swell by themselves, as far as they are `restless`."""
    random = np.random.default_rng(4)
    places = random.uniform(0, WIDTH, 40) + 1j * random.uniform(0, HEIGHT, 40)
    peaks = peak * random.uniform(0.3, 1, 40)
    sizes = random.uniform(2.5, 5, 40)
    heading = restless * (random.normal(size=40) + 1j * random.normal(size=40))
    frames = []
    for time, shift in zip(np.linspace(-1, 1, len(shifts)), shifts, strict=True):
        light = spots(places + complex(*shift) + time * heading, peaks, sizes * (1 + time * heading.real / 8))
        frames.append(100.0 + random.poisson(light))
    return noisy(frames, 2)


def slices(count: int) -> list[Plane]:
    random = np.random.default_rng(5)
    places = random.uniform(0, WIDTH, 60) + 1j * random.uniform(0, HEIGHT, 60)
    depths = random.uniform(0, count, 60)
    return noisy([200 + spots(places, 3000 * np.exp(-((z - depths) ** 2) / 6), 4) for z in range(count)], 15)
