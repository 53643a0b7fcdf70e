"""Generated frames whose truth is known, and the measures that compare a result with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, optimize

Array = NDArray[Any]
Size = tuple[int, int]
Random = np.random.Generator


def smooth(image: Array, sigma: float) -> Array:
    return np.asarray(ndimage.gaussian_filter(image, sigma))


def field(random: Random, size: Size, sigma: float) -> Array:
    """Smooth noise with a spread of 1."""
    step = max(1, int(sigma // 3))
    coarse = smooth(random.normal(size=(size[0] // step + 2, size[1] // step + 2)), sigma / step)
    fine = ndimage.zoom(coarse, step, order=2)[: size[0], : size[1]] if step > 1 else coarse[:-2, :-2]
    return np.asarray((fine - fine.mean()) / fine.std(), np.float32)


def texture(random: Random, size: Size) -> Array:
    return np.asarray(sum(field(random, size, sigma) for sigma in (1, 3, 9)) / 3**0.5)


def sampled(image: Array, x: Array, y: Array) -> Array:
    return np.asarray(ndimage.map_coordinates(image, (y, x), order=3, mode="reflect"))


def noisy(random: Random, image: Array, noise: float) -> Array:
    return np.asarray(np.rint(image + random.normal(0, noise, image.shape)).clip(0, 65535), np.uint16)


def spread(difference: Array) -> float:
    return float(np.sqrt(np.mean(np.square(difference, dtype=float))))


def scatter(random: Random, size: Size, count: int, margin: float = 0) -> Array:
    """Places as x + iy."""
    x, y = (random.uniform(margin, side - margin, count) for side in size[::-1])
    return np.asarray(x + 1j * y)


def draw_stars(size: Size, places: Array, peaks: Array, sigma: float = 1.3) -> Array:
    image = np.zeros(size, np.float32)
    reach = int(5 * sigma) + 1
    for place, peak in zip(places, peaks, strict=True):
        x, y = (
            np.arange(max(0, int(at) - reach), min(side, int(at) + reach + 1))
            for at, side in ((place.real, size[1]), (place.imag, size[0]))
        )
        image[np.ix_(y, x)] += peak * np.exp(
            -np.add.outer((y - place.imag) ** 2, (x - place.real) ** 2) / (2 * sigma**2)
        )
    return image


def around(image: Array, place: complex, reach: int) -> Array:
    x, y = round(place.real), round(place.imag)
    return image[y - reach : y + reach + 1, x - reach : x + reach + 1]


def peaks_at(image: Array, places: Array) -> Array:
    return np.array([around(image, place, 1).max() for place in places], float)


def inside(places: Array, size: Size, margin: int) -> Array:
    return np.asarray(
        (abs(places.real - size[1] / 2) < size[1] / 2 - margin)
        & (abs(places.imag - size[0] / 2) < size[0] / 2 - margin)
    )


def star_width(image: Array, places: Array, reach: int) -> float:
    """The median full width at half maximum of fitted Gaussians."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]

    def misfit(p: Array, patch: Array) -> Array:
        return np.asarray(
            p[0] * np.exp(-((x - p[1]) ** 2 + (y - p[2]) ** 2) / (2 * p[3] ** 2)) + p[4] - patch
        ).ravel()

    patches = (around(image, place, reach).astype(float) for place in places)
    fits = (
        optimize.least_squares(misfit, [np.ptp(one), 0, 0, 1.2, one.min()], args=(one,)).x for one in patches
    )
    return float(2.3548 * np.median([abs(fit[3]) for fit in fits]))


def moon(size: Size) -> Array:
    random = np.random.default_rng(1)
    y, x = np.indices(size)
    relief = 2 * field(random, size, 12)
    for place in scatter(random, size, size[0] * size[1] // 700):
        radius = 2.5 / random.uniform(0.01, 1) ** 0.6
        relief += (
            0.3
            * radius
            * np.exp(-(((np.hypot(x - place.real, y - place.imag) - radius) / (0.35 * radius)) ** 2))
        )
    return smooth(
        (26000 + 9000 * np.gradient(relief, axis=1) + 1500 * texture(random, size)).clip(2000, 56000), 0.9
    )


def through_air(truth: Array, count: int) -> Iterator[Array]:
    """It drifts and ripples, and each place of each frame has a blur of its own."""
    random = np.random.default_rng(2)
    size = (truth.shape[0], truth.shape[1])
    y, x = np.indices(size)
    blurs = np.stack([smooth(truth, sigma) for sigma in (0, 1, 2, 3, 4)])
    for _ in range(count):
        blur = (1.5 + 0.4 * random.normal() + 0.8 * field(random, size, 45)).clip(0, 3.999)
        low, high = (np.take_along_axis(blurs, blur.astype(int)[None] + i, 0)[0] for i in (0, 1))
        places = (axis + random.normal(0, 2) + 1.2 * field(random, size, 30) for axis in (x, y))
        yield noisy(random, sampled(low + blur % 1 * (high - low), *places), 500)


def psnr_once_matched(result: Array, truth: Array, margin: int = 24) -> float:
    """In decibels of 65,535, after the shift, gain and offset that suit the result best."""
    result = result.astype(float)
    size = np.maximum(result.shape, truth.shape).tolist()
    first, second = (np.fft.rfft2(one - smooth(one, 8), size) for one in (result, truth))
    top = np.unravel_index(np.argmax(np.fft.irfft2(first.conj() * second, size)), size)
    start = [(at + side // 2) % side - side // 2 for at, side in zip(top, size, strict=True)]
    y, x = np.indices(result.shape)[:, margin:-margin, margin:-margin]
    part = result[margin:-margin, margin:-margin].ravel()

    def misfit(shift: Array) -> Array:
        wanted = sampled(truth.astype(float), x + shift[1], y + shift[0]).ravel()
        return np.asarray(np.polyval(np.polyfit(part, wanted, 1), part) - wanted)

    shift = optimize.least_squares(misfit, np.add(start, 0.1), max_nfev=6).x
    return float(20 * np.log10(65535 / spread(misfit(shift))))


@dataclass
class Sky:
    """The stars' places are those of the middle frame."""

    frames: list[Array]
    places: Array
    peaks: Array


def wide_lens(size: Size, count: int = 9, barrel: float = 0.04) -> Sky:
    """Ten minutes of sky through 14 mm on a sensor 36 mm wide."""
    random = np.random.default_rng(3)
    middle, focal, corner = complex(size[1], size[0]) / 2, size[1] * 14 / 36, np.hypot(*size) / 2
    flat = (scatter(random, size, 1500) - middle) * 1.2 / focal
    rays = np.stack([flat.real, flat.imag, np.ones(len(flat))], 1)
    peaks = 1500 * 20 ** random.random(len(flat))
    pole = np.array([0.3, -0.8, 0.52]) / np.linalg.norm([0.3, -0.8, 0.52])

    def places(degrees: float) -> Array:
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        turned = rays * cos + np.cross(pole, rays) * sin + np.outer(rays @ pole, pole) * (1 - cos)
        ideal = focal * (turned[:, 0] + 1j * turned[:, 1]) / turned[:, 2]
        return np.asarray(middle + ideal * (1 - barrel * abs(ideal / corner) ** 2))

    turns = np.linspace(-1.25, 1.25, count)
    return Sky(
        [noisy(random, 2000 + draw_stars(size, places(turn), peaks), 60) for turn in turns], places(0), peaks
    )


def corner_peaks_kept(result: Array, sky: Sky) -> float:
    """The median share of their peak, for stars beyond three quarters of the way to a corner."""
    size = (result.shape[0], result.shape[1])
    far = abs(sky.places - complex(size[1], size[0]) / 2) > 0.75 * np.hypot(*size) / 2
    chosen = sky.places[far & inside(sky.places, size, size[1] // 25)]
    return float(
        np.median(
            (peaks_at(result, chosen) - 2000) / peaks_at(draw_stars(size, sky.places, sky.peaks), chosen)
        )
    )


@dataclass
class Landscape(Sky):
    """The truth is the middle frame without noise."""

    truth: Array
    ground: Array
    branches: Array


def nightscape(
    size: Size, count: int = 13, step: float = 0.25, noise: float = 120, gap: float | None = None
) -> Landscape:
    """The sky turns by `step` degrees a frame. With a `gap`, stars trail for all but that share of it."""
    random = np.random.default_rng(4)
    y, x = np.indices(size)
    ground = y > size[0] * (0.72 + 0.03 * np.sin(x / 47))
    branches = np.zeros(size, bool)
    for foot in np.linspace(0.2, 0.8, 9) * size[1]:
        branches |= (
            (abs(x - foot - np.sin(foot) * 0.5 * (y - 0.7 * size[0])) < 1) & (y > 0.45 * size[0]) & ~ground
        )
    land = (
        1500
        + 250 * texture(random, size)
        + draw_stars(size, np.array([0.3 * size[1] + 0.9j * size[0]]), np.array([20000]))
    )
    pole = complex(-0.3 * size[1], -0.6 * size[0])
    places = scatter(random, size, size[0] * size[1] // 900) * 1.3 - 0.15 * complex(size[1], size[0])
    peaks = 1500 * 15 ** random.random(len(places))

    def view(frame: float) -> Array:
        times = np.array([frame]) if gap is None else frame + np.linspace(-0.5, 0.5, 7) * (1 - gap)
        stars = np.mean(
            [
                draw_stars(size, pole + (places - pole) * np.exp(1j * np.radians(step * time)), peaks)
                for time in times
            ],
            0,
        )
        return np.where(ground, land, np.where(branches, 900, 4000 + stars))

    frames = [noisy(random, view(frame - count // 2), noise) for frame in range(count)]
    return Landscape(frames, places, peaks, view(0), ground, branches)


@dataclass
class Burst:
    """The truth is the first frame without noise."""

    frames: list[Array]
    truth: Array
    near: Array
    far: Array


def burst(size: Size, count: int = 9, noise: float = 1200) -> Burst:
    """A wall, a board before it that shifts three times as far, and a disc that crosses."""
    random = np.random.default_rng(5)
    y, x = np.indices(size).astype(float)
    wall, board = (level + 5000 * texture(random, size) for level in (24000, 36000))

    def on_board(shift: complex, margin: int = 0) -> Array:
        return np.asarray(
            (abs(x + shift.real - 0.3 * size[1]) < 0.2 * size[1] + margin)
            & (abs(y + shift.imag - 0.6 * size[0]) < 0.3 * size[0] + margin)
        )

    def view(shift: complex, frame: int) -> Array:
        front = sampled(board, x + 3 * shift.real, y + 3 * shift.imag)
        both = np.where(on_board(3 * shift), front, sampled(wall, x + shift.real, y + shift.imag))
        return np.where(
            np.hypot(x - size[1] * (0.6 + 0.035 * frame), y - 0.2 * size[0]) < size[0] / 16, 55000, both
        )

    shifts: list[complex] = [0j, *(complex(*random.normal(0, 1.8, 2)) for _ in range(count - 1))]
    frames = [noisy(random, view(shift, frame), noise) for frame, shift in enumerate(shifts)]
    far = ~on_board(0, 30) & (y > 0.4 * size[0]) & inside(x + 1j * y, size, 16)
    return Burst(frames, view(0, 0), on_board(0, -24), far)


def worst_block(result: Array, made: Burst, side: int = 32) -> float:
    """A block's error over the first frame's."""

    def errors(image: Array) -> Array:
        rows, columns = (length // side for length in image.shape)
        squares = (image - made.truth)[: rows * side, : columns * side] ** 2
        return np.asarray(np.sqrt(squares.reshape(rows, side, columns, side).mean((1, 3))))

    return float(np.max(errors(result) / errors(made.frames[0])))


def dithered(size: Size, count: int = 24, sigma: float = 0.55) -> tuple[Sky, Array]:
    """Undersampled stars on a loose grid, at their places in the first frame, and each frame's shift."""
    random = np.random.default_rng(6)
    y, x = np.mgrid[30 : size[0] - 30 : 36, 30 : size[1] - 30 : 36]
    places = (x + 1j * y).ravel() + scatter(random, (16, 16), x.size) - 8 - 8j
    peaks = 3000 * 12 ** random.random(len(places))
    shifts = np.array([0j, *(scatter(random, (10, 10), count - 1) - 5 - 5j)])
    frames = [noisy(random, 1000 + draw_stars(size, places + shift, peaks, sigma), 15) for shift in shifts]
    return Sky(frames, places, peaks), shifts


def comet(size: Size, count: int = 15, speed: complex = 5 + 2j) -> tuple[Sky, Array]:
    """A drifting sky, and the middle frame without noise, whose comet is at its centre."""
    random = np.random.default_rng(7)
    places = scatter(random, size, size[0] * size[1] // 1500)
    peaks = 800 * 25 ** random.random(len(places))

    def view(frame: int) -> Array:
        drift = frame * (0.7 - 0.4j)
        head = np.array([complex(size[1], size[0]) / 2 + frame * speed + drift])
        coma = sum(draw_stars(size, head, np.array([peak]), sigma) for peak, sigma in ((2500, 2.2), (700, 8)))
        return np.asarray(2000 + draw_stars(size, places + drift, peaks) + coma)

    return Sky([noisy(random, view(frame - count // 2), 40) for frame in range(count)], places, peaks), view(
        0
    )


def bracket(size: Size, times: tuple[float, ...] = (0.125, 1, 8)) -> tuple[list[Array], Array]:
    """Linear colour frames of a room with a window, a lamp that clips in all, and a disc that moves. The
    radiance is that of the middle frame, with 1 for its white."""
    random = np.random.default_rng(8)
    y, x = np.indices(size)
    light = np.where((x > 0.55 * size[1]) & (y < 0.5 * size[0]), 2.5, 0.06) * np.exp(
        0.3 * texture(random, size)
    )

    def view(frame: int) -> Array:
        disc = np.hypot(x - size[1] * (0.15 + 0.15 * frame), y - 0.75 * size[0]) < size[0] / 12
        lamp = np.hypot(x - 0.2 * size[1], y - 0.2 * size[0]) < size[0] / 20
        return np.asarray(np.where(lamp, 60, np.where(disc, 0.015, light))[..., None] * [1, 0.85, 0.7])

    return [noisy(random, 65535 * time * view(frame), 25) for frame, time in enumerate(times)], view(1)
