"""Draws a planet's video and a focus bracket."""

import struct
from pathlib import Path

import cv2
import numpy as np
from night_frames import Pixels


def texture(width: int, height: int, seed: int, grains: tuple[int, ...]) -> Pixels:
    """Detail of each of these sizes, from 0 to 1."""
    random = np.random.default_rng(seed)
    layers = (
        random.standard_normal((height // grain + 2, width // grain + 2), np.float32) for grain in grains
    )
    total = sum(cv2.resize(layer, (width, height), interpolation=cv2.INTER_CUBIC) for layer in layers)
    detail: Pixels = np.clip(0.5 + total / (5 * len(grains) ** 0.5), 0, 1)
    return detail


def write_video(path: Path, count: int) -> None:
    """An 8-bit SER file of 640 by 480: a disc that wanders, and that the air blurs by changing amounts."""
    random = np.random.default_rng(1)
    y, x = np.ogrid[-240:240, -320:320]
    planet = (x * x + y * y < 130**2) * (90 + 120 * texture(640, 480, 2, (3, 9, 30)))
    noise = 3 * random.standard_normal(640 * 480 + 997 * count, np.float32)
    with path.open("wb") as file:
        file.write(struct.pack("<14s7i120x2q", b"LUCAM-RECORDER", 0, 0, 0, 640, 480, 8, count, 0, 0))
        for number in range(count):
            shift = np.array([[1, 0, random.normal(0, 6)], [0, 1, random.normal(0, 6)]])
            frame = cv2.GaussianBlur(
                cv2.warpAffine(planet, shift, (640, 480)), (0, 0), random.uniform(0.8, 2.5)
            )
            frame += 8 + noise[997 * number :][: 640 * 480].reshape(480, 640)
            file.write(frame.clip(0, 255).astype(np.uint8).tobytes())


def write_bracket(folder: Path, count: int, width: int, height: int) -> None:
    """JPEGs of a slope, sharp in one band each. The view grows by 0.2 % from each to the next."""
    folder.mkdir()
    grey = texture(width, height, 3, (2, 6, 20, 80))
    sharp = np.dstack(
        [255 * grey * (0.6 + 0.4 * texture(width, height, 4 + i, (300,))) for i in range(3)]
    ).astype(np.uint8)
    blurred = [sharp] + [cv2.GaussianBlur(sharp, (0, 0), 0.9 * step) for step in range(1, 5)]
    for number in range(count):
        frame = np.empty_like(sharp)
        for band in range(count):
            rows = slice(band * height // count, (band + 1) * height // count)
            frame[rows] = blurred[min(4, abs(band - number))][rows]
        breathing = cv2.getRotationMatrix2D((width / 2, height / 2), 0, 1 + 0.002 * number)
        frame = cv2.warpAffine(
            frame, breathing, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT
        )
        cv2.imwrite(str(folder / f"{number:02}.jpg"), frame, [cv2.IMWRITE_JPEG_QUALITY, 92])
