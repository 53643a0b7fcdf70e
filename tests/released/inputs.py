"""The frames of the pinned jobs. Only integer arithmetic makes them, so they are the same everywhere.

The stored recipes hold these files' fingerprints: add new batches, and never change one.
"""

from pathlib import Path

import numpy as np
from files import Planes, write_dng, write_fits, write_hyperstack, write_ser, write_tiff

UNIT = 1024
# A turn and a shift in x and y, in UNITs, which take a frame's pixels to the first frame's.
Move = tuple[int, int, int]
TURNS: list[Move] = [(0, 0, 0), (9, 3400, -2300), (-14, -4700, 1500), (20, 2250, 3900), (-5, -1300, -5400)]
SHIFTS: list[Move] = [(0, x, y) for _, x, y in TURNS]
# Odd, so that no row is a whole number of vectors.
HEIGHT, WIDTH = 29, 37


def scrambled(numbers: Planes, seed: int) -> Planes:
    """From 0 to 65535, by the finaliser of MurmurHash3."""
    bits = numbers.astype(np.uint32) + np.uint32(seed * 0x9E3779B1 % 2**32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        bits = (bits ^ (bits >> np.uint32(shift))) * np.uint32(factor)
    return (bits >> np.uint32(16)).astype(np.int64)


def uniform(shape: tuple[int, ...], seed: int, limit: int) -> Planes:
    return scrambled(np.arange(np.prod(shape)).reshape(shape), seed) * limit >> 16


def noise(shape: tuple[int, ...], seed: int, reach: int) -> Planes:
    return uniform(shape, 2 * seed, reach) - uniform(shape, 2 * seed + 1, reach)


def places(height: int, width: int, move: Move) -> tuple[Planes, Planes]:
    turn, across, down = move
    y, x = np.indices((height, width), dtype=np.int64)
    return UNIT * x - turn * y + across, turn * x + UNIT * y + down


def texture(height: int, width: int, seed: int, move: Move = (0, 0, 0)) -> Planes:
    """Three colours of smooth detail at several scales, from 0 to 65535."""
    total = np.zeros((3, height, width), dtype=np.int64)
    for cell in (3, 7, 16):
        x, y = (place // cell + 64 * UNIT for place in places(height, width, move))
        for right, below in ((0, 0), (0, 1), (1, 0), (1, 1)):
            weight = abs(UNIT * (1 - right) - x % UNIT) * abs(UNIT * (1 - below) - y % UNIT)
            corner = x // UNIT + right + 4096 * (y // UNIT + below)
            for channel in range(3):
                tint = scrambled(corner, seed + cell + 100 * (channel + 1))
                total[channel] += weight * (3 * scrambled(corner, seed + cell) + tint)
    return total // (12 * UNIT * UNIT)


def stars(height: int, width: int, move: Move) -> Planes:
    x, y = places(height, width, move)
    light = np.zeros((1, height, width), dtype=np.int64)
    for across, down, rank in uniform((height * width // 330, 3), 77, UNIT):
        squared = (x - across * width) ** 2 + (y - down * height) ** 2
        nearness = np.maximum(0, 256 - squared // (70 * UNIT))
        light += (1500 + rank * rank // 40) * nearness**4 >> 32
    return light


def still(channels: int, index: int) -> Planes:
    """One view, with a level and noise of its own, and bright and dark outliers."""
    shape = (channels, HEIGHT, WIDTH)
    frame = texture(HEIGHT, WIDTH, 1)[:channels] * (40 + index) // 64 + 300 * index
    frame += noise(shape, index, 700 + 250 * (index % 4))
    chance = uniform(shape, 100 + index, 100)
    return np.clip(frame + 30000 * (chance < 2) - 9000 * (chance > 97), 0, 65535)


def write_still_batches(folder: Path) -> None:
    for index in range(9):
        grey, colour = still(1, index), still(3, index)
        gaps = uniform(grey.shape, 200 + index, 5) == 0
        gaps[:, 3:6, 4:8] = True
        floats = ((grey - 9000) / 65536).astype(np.float32)
        opacity = np.where(gaps, 0, 255 - index)
        write_tiff(folder / f"rgb8/{index}.tif", [(colour >> 8).astype(np.uint8)])
        write_tiff(folder / f"rgb16/{index}.tif", [colour.astype(np.uint16)])
        write_tiff(folder / f"alpha/{index}.tif", [np.concatenate([colour >> 8, opacity]).astype(np.uint8)])
        write_tiff(folder / f"float/{index}.tif", [floats])
        write_fits(folder / f"grey16/{index}.fits", grey.astype(np.uint16))
        write_fits(folder / f"nan/{index}.fits", np.where(gaps, np.nan, grey / 4).astype(np.float32))
        blanked = np.where(gaps, 0, grey | 1).astype(np.uint16)
        write_fits(folder / f"blank/{index}.fits", blanked, {"BLANK": -32768})
        write_fits(folder / f"bayer/{index}.fits", grey.astype(np.uint16), {"BAYERPAT": "GRBG"})
    for index in range(3):
        write_dng(folder / f"raw/{index}.dng", (still(1, index)[:, :28, :36] >> 2).astype(np.uint16))
    write_ser(folder / "many.ser", [still(1, index) >> 9 for index in range(40)])
    pages = [still(1, index).astype(np.uint16) for index in range(24)]
    write_hyperstack(folder / "axes.tif", pages, channels=2, slices=4)
    write_tiff(folder / "pages.tif", pages[:5])
    write_fits(folder / "odd.fits", pages[0][:, :20])
    (folder / "cut.fits").write_bytes((folder / "grey16/0.fits").read_bytes()[:3000])


def write_calibration(folder: Path) -> None:
    shape = (1, HEIGHT, WIDTH)
    bias = 500 + uniform(shape, 300, 40)
    hot = uniform(shape, 301, 80) == 0
    dark = bias + 60 + 20000 * hot
    y, x = np.indices(shape[1:])
    shading = 1024 - (x - 18) ** 2 - (y - 14) ** 2 // 2
    for index in range(4):
        frames = {
            "biases": bias,
            "darks": dark,
            "flat-darks": bias + 12,
            "flats": bias + 12 + shading * (22 + 3 * index),
            "lights": dark + still(1, index) * shading // 2048 + 60000 * hot * (x % 2),
        }
        for seed, (name, frame) in enumerate(frames.items()):
            samples = np.clip(frame + noise(shape, 310 + 10 * seed + index, 12), 0, 65535)
            write_fits(folder / f"{name}/{index}.fits", samples.astype(np.uint16))


def sky(height: int, width: int, index: int) -> Planes:
    light = stars(height, width, TURNS[index]) * (10 - index) // 10 + 900 + 70 * index
    light += noise(light.shape, 400 + index, 50 + 15 * index)
    if index == 2:
        light[:, height // 3] += 2500
    return np.clip(light, 0, 65535).astype(np.uint16)


def blurred(planes: Planes, passes: int) -> Planes:
    for axis in (1, 2) * passes:
        planes = (np.roll(planes, 1, axis) + 2 * planes + np.roll(planes, -1, axis)) // 4
    return planes


def photo(height: int, width: int, index: int, move: Move) -> Planes:
    view = blurred(texture(height, width, 2, move), 3 if index == 3 else 0) * (32 - index) >> 13
    return np.clip(view + noise(view.shape, 500 + index, 4), 0, 255).astype(np.uint8)


def write_moving_batches(folder: Path) -> None:
    for index, (turn, shift) in enumerate(zip(TURNS, SHIFTS)):
        write_fits(folder / f"sky/{index}.fits", sky(121, 163, index), {"EXPTIME": 30})
        write_tiff(folder / f"burst/{index}.tif", [photo(151, 203, index, turn)])
        write_tiff(folder / f"drift/{index}.tif", [photo(97, 131, index, shift)[:1]])
    pages = [photo(97, 131, index, SHIFTS[index % 3])[:1] for index in (0, 1, 2, 6, 7, 8)]
    write_hyperstack(folder / "drifting-axes.tif", pages, channels=1, slices=3)
    for index in range(4):
        for name, move in (("bracket", TURNS[0]), ("breathing", TURNS[index])):
            sharp = texture(121, 163, 3, move)
            in_focus = np.arange(163) * 4 // 163 == index
            frame = np.where(in_focus, sharp, blurred(sharp, 2)) * (7 if index == 2 else 8) >> 11
            write_tiff(folder / f"{name}/{index}.tif", [frame.astype(np.uint8)])


def write_inputs(folder: Path) -> None:
    write_still_batches(folder)
    write_calibration(folder)
    write_moving_batches(folder)
    # A few megabytes, so that a small budget cuts the work up.
    for index in range(5):
        frame = 20000 + noise((1, 400, 601), 600 + index, 3000)
        write_fits(folder / f"large/{index}.fits", frame.astype(np.uint16))


def write_stored_inputs(folder: Path) -> None:
    """The few frames that are kept beside what was made of them."""
    camera: dict[str, str | int] = {"EXPTIME": 30, "GAIN": 120, "CCD-TEMP": -10, "INSTRUME": "Pinhole"}
    for index in range(4):
        write_fits(folder / f"sky/{index}.fits", sky(72, 96, index), camera | {"IMAGETYP": "Light"})
        write_tiff(folder / f"photos/{index}.tif", [(still(3, index) >> 8).astype(np.uint8)])
    dark = (200 + uniform((1, 72, 96), 700, 30)).astype(np.uint16)
    write_fits(folder / "dark.fits", dark, camera | {"IMAGETYP": "Dark"})
    pages = [(still(1, index) >> 8).astype(np.uint8) for index in range(12)]
    write_hyperstack(folder / "cells.tif", pages, channels=2, slices=3)
    write_dng(folder / "raw.dng", (still(1, 0)[:, :28, :36] >> 2).astype(np.uint16))
