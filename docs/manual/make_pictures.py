"""Makes the manual's pictures: generates a batch of each kind, stacks it with --auto, and sets a frame beside it.

Usage: make_pictures.py CAIRN
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from scipy import ndimage

Array = NDArray[Any]
WIDTH, HEIGHT = 720, 480
SHOWN = (320, 210)
Y, X = np.mgrid[:HEIGHT, :WIDTH].astype(float)
RANDOM = np.random.default_rng(7)


def blob(x: float, y: float, width: float) -> Array:
    return np.asarray(np.exp(-((X - x) ** 2 + (Y - y) ** 2) / (2 * width**2)))


def noisy(frame: Array, noise: float) -> Array:
    return np.asarray(np.clip(frame + RANDOM.normal(0, noise, frame.shape), 0, 255).astype(np.uint8))


def night_sky() -> list[Array]:
    stars = RANDOM.uniform(size=(260, 4))
    clouds = RANDOM.normal(size=(14, 2))
    frames = []
    for number in range(16):
        dx, dy = 1.7 * (number - 8), 0.9 * (number - 8)
        sky = np.full((HEIGHT, WIDTH, 3), 1500.0)
        for x, y, size, warmth in stars:
            colour = np.array([0.7 + 0.5 * warmth, 0.95, 1.2 - 0.5 * warmth])
            sky += blob(x * WIDTH + dx, y * HEIGHT + dy, 1.5)[..., None] * colour * (900 + 25000 * size**7)
        for x, y in clouds:
            sky += blob(360 + 62 * x + dx, 240 + 34 * y + dy, 36)[..., None] * np.array([130, 45, 75])
        if number == 0:
            sky += 2500 * np.exp(-((Y - 0.45 * X - 10) ** 2) / 3)[..., None]
        frames.append((sky + RANDOM.normal(0, 210, sky.shape)).astype(np.uint16))
    return frames


def waves(width: float) -> Array:
    """Smooth noise with a spread of 1."""
    field = ndimage.gaussian_filter(RANDOM.normal(size=X.shape), width)
    return np.asarray(field / field.std())


def nightscape() -> list[Array]:
    stars = RANDOM.uniform((-100, -100, 0), (WIDTH + 100, HEIGHT, 1), (700, 3))
    ground = Y > 350 + 25 * np.sin(X / 90) + 4 * waves(6)[0]
    for x, top in ((130, 230), (190, 270), (560, 215)):
        ground |= np.abs(X - x) < (Y - top) / 9 + (Y > top) * (Y - top) % 16 / 2 - 1
    land = (20 + 4 * waves(2) + 4 * waves(8))[..., None] * np.array([1, 1.1, 0.8])
    frames = []
    for number in range(14):
        places = 900 - 200j + (stars[:, 0] + 1j * stars[:, 1] - 900 + 200j) * np.exp(0.003j * (number - 7))
        light = np.zeros(X.shape)
        for place, size in zip(places, stars[:, 2]):
            x, y = max(0, int(place.real) - 5), max(0, int(place.imag) - 5)
            near = np.s_[y : y + 11, x : x + 11]
            light[near] += (35 + 400 * size**6) * np.exp(-(np.abs(X[near] + 1j * Y[near] - place) ** 2) / 3)
        sky = np.array([28, 36, 62]) + (Y / 14 + light)[..., None]
        frames.append(noisy(np.where(ground[..., None], land, sky), 12))
    return frames


def planets() -> list[Array]:
    radius = np.hypot((X - 360) / 190, (Y - 240) / 178)
    latitude = Y + 3 * waves(7) + 1.5 * waves(2.5)
    belts = (np.sin(latitude / 13) + 0.6 * np.sin(latitude / 5.3) + 0.35 * waves(2))[..., None]
    shade = np.clip(1 - radius**2, 0, 1)[..., None] ** 0.3
    disc = shade * (np.array([175, 155, 125]) + belts * np.array([14, 20, 24]))
    frames = []
    for _ in range(60):
        places = [axis + 1.5 * waves(30) + RANDOM.normal(0, 3) for axis in (Y, X)]
        blur = RANDOM.uniform(0.8, 3)
        seen = ndimage.gaussian_filter(disc, (blur, blur, 0))
        frames.append(
            noisy(np.dstack([ndimage.map_coordinates(seen[..., c], places, order=1) for c in range(3)]), 9)
        )
    return frames


def exposures() -> list[Array]:
    outside = (np.asarray(town()) / 255) ** 2.2
    room = (0.035 + 0.004 * waves(1.5) + 0.012 * np.sin(X / 9) * np.sin(Y / 9))[..., None] * np.array(
        [1, 0.75, 0.5]
    )
    panes = (np.abs(X - 360) < 190) & (np.abs(Y - 220) < 130) & (np.abs(X - 360) > 5) & (np.abs(Y - 190) > 5)
    light = np.where(panes[..., None], 3.5 * outside, room)
    return [noisy(255 * np.clip(gain * light, 0, 1) ** (1 / 2.2), 1.5) for gain in (1, 0.25, 4)]


def town() -> Image.Image:
    sky = np.array([120, 165, 220]) + (Y / HEIGHT)[..., None] * np.array([150, 90, 20])
    picture = Image.fromarray(np.clip(sky, 0, 255).astype(np.uint8))
    draw = ImageDraw.Draw(picture)
    walls = ["#b5654a", "#d9b982", "#7f8f9c", "#c98a6b", "#e0d2b4", "#8f6f5f"]
    for house, left in enumerate(range(0, WIDTH, 90)):
        top = int(RANDOM.integers(110, 190))
        draw.rectangle((left, top, left + 89, 340), walls[house % len(walls)])
        draw.polygon([(left, top), (left + 45, top - 44), (left + 89, top)], "#5a4a48")
        for y in range(top + 16, 310, 44):
            for x in (left + 16, left + 54):
                draw.rectangle((x, y, x + 20, y + 26), "#38485c", "#f0ece0", 2)
    for row, y in enumerate(range(340, HEIGHT, 14)):
        for x in range(-20 * (row % 2), WIDTH, 40):
            grey = int(RANDOM.integers(135, 165))
            draw.rectangle((x, y, x + 40, y + 14), (grey, grey - 6, grey - 14), "#6f6a64")
    return picture


def photos() -> list[Array]:
    square = town()
    frames = []
    for _ in range(12):
        frame = square.copy()
        draw = ImageDraw.Draw(frame)
        for coat in ("#c22f2f", "#1f4f9c", "#1f2a30"):
            x, y = int(RANDOM.integers(80, WIDTH - 80)), int(RANDOM.integers(250, 320))
            draw.line([(x - 12, y + 122), (x, y + 62), (x + 13, y + 122)], "#23252b", 11)
            draw.rounded_rectangle((x - 16, y + 13, x + 16, y + 74), 11, coat)
            draw.ellipse((x - 10, y - 11, x + 10, y + 12), "#4a3226")
        frames.append(noisy(np.asarray(frame), 9))
    return frames


def focus() -> list[Array]:
    ground = Image.new("RGB", (WIDTH, HEIGHT), "#6b6154")
    draw = ImageDraw.Draw(ground)
    for y in np.sort(RANDOM.uniform(0, HEIGHT, 2600)):
        x, size = RANDOM.uniform(0, WIDTH), RANDOM.uniform(0.5, 1) * (7 + y / 24)
        colour = tuple(
            int(part)
            for part in RANDOM.uniform(90, 220) * RANDOM.uniform([0.95, 0.88, 0.72], [1.1, 0.98, 0.95])
        )
        draw.ellipse((x - size, y - size * 0.62, x + size, y + size * 0.62), colour, "#35302a")
    blurs = np.stack([np.asarray(ground.filter(ImageFilter.GaussianBlur(step / 2))) for step in range(33)])
    frames = []
    for sharp_row in np.linspace(0, HEIGHT, 9):
        steps = np.clip((np.abs(Y - sharp_row) - 22) / 10, 0, 32).astype(int)
        frames.append(noisy(blurs[steps, Y.astype(int), X.astype(int)], 1.5))
    return frames


def microscopy() -> list[Array]:
    slices = np.zeros((24, HEIGHT, WIDTH))
    depth = np.arange(24)[:, None, None]
    for x, y, z in RANDOM.uniform((90, 70, 3), (WIDTH - 90, HEIGHT - 70, 21), (11, 3)):
        slices += 110 * blob(x, y, 15) ** 2 * np.exp(-((depth - z) ** 2) / 8)
        for heading in RANDOM.uniform(0, 2 * np.pi, 5):
            turns = heading + np.cumsum(RANDOM.normal(0, 0.12, 110))
            path = zip(
                x + np.cumsum(np.cos(turns)),
                y + np.cumsum(np.sin(turns)),
                np.linspace(z, RANDOM.uniform(1, 22), 110),
            )
            for px, py, pz in path:
                near = np.s_[
                    max(0, int(py) - 5) : max(0, int(py) + 6), max(0, int(px) - 5) : max(0, int(px) + 6)
                ]
                spot = np.exp(-((X[near] - px) ** 2 + (Y[near] - py) ** 2) / 5)
                slices[:, near[0], near[1]] += 34 * spot * np.exp(-((depth - pz) ** 2) / 3)
    return [noisy(plane + 10, 3) for plane in slices]


def middle(path: Path) -> Image.Image:
    picture = Image.open(path).convert("RGB")
    left, top = (picture.width - 2 * SHOWN[0]) // 2, (picture.height - 2 * SHOWN[1]) // 2
    return picture.crop((left, top, left + 2 * SHOWN[0], top + 2 * SHOWN[1])).reduce(2)


def make_picture(cairn: str, name: str, frames: list[Array], shown: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        batch = folder / "batch"
        batch.mkdir()
        if name == "microscopy":
            tifffile.imwrite(batch / "cells.tif", np.stack(frames), imagej=True, metadata={"axes": "ZYX"})
        else:
            for number, frame in enumerate(frames):
                tifffile.imwrite(batch / f"{number}.tif", frame, photometric="rgb")
        tifffile.imwrite(folder / "frame.tif", frames[shown])
        options = ["--auto", "--depth", "8", *(["--stretch"] if name == "night-sky" else [])]
        only_the_stack = {"planets": ["--finish"], "nightscape": ["--method=robust", "--align=nightscape"]}
        pair = Image.new("RGBA", (2 * SHOWN[0] + 8, SHOWN[1]))
        for side, source in enumerate((folder / "frame.tif", batch)):
            result = folder / f"{side}.png"
            options += only_the_stack.get(name, []) * side
            subprocess.run([cairn, "stack", str(source), "-o", str(result), *options], check=True)
            pair.paste(middle(result), (side * (SHOWN[0] + 8), 0))
        pair.save(Path(__file__).with_name(f"{name}.png"), optimize=True)


def main() -> None:
    make_picture(sys.argv[1], "night-sky", night_sky(), 0)
    make_picture(sys.argv[1], "photos", photos(), 0)
    make_picture(sys.argv[1], "focus", focus(), 4)
    make_picture(sys.argv[1], "microscopy", microscopy(), 12)
    make_picture(sys.argv[1], "nightscape", nightscape(), 7)
    make_picture(sys.argv[1], "planets", planets(), 0)
    make_picture(sys.argv[1], "exposures", exposures(), 0)


if __name__ == "__main__":
    main()
