"""Merges generated focus brackets with Cairn and with enfuse, and scores both against the truth. Prints Markdown.

Usage: focus_bench.py CAIRN
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray

Pixels = NDArray[np.float32]

WIDTH, HEIGHT, FRAMES = 1536, 1024, 8
BLUR_A_STEP = 1.2
ENFUSE = ["enfuse", "--exposure-weight=0", "--saturation-weight=0", "--contrast-weight=1", "--hard-mask"]


def blurred(image: Pixels, sigma: float) -> Pixels:
    reach = int(np.ceil(3 * sigma))
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1, dtype=np.float32) / max(sigma, 1e-3)) ** 2)
    for _ in range(2):
        padded = np.pad(image, ((reach, reach), (0, 0), (0, 0)), mode="edge")
        total = np.zeros_like(image)
        for offset, weight in enumerate(kernel / kernel.sum()):
            total += weight * padded[offset : offset + len(image)]
        image = np.ascontiguousarray(total.swapaxes(0, 1))
    return image


def dead_leaves(random: np.random.Generator) -> Pixels:
    """Discs of all sizes that cover each other, which gives edges and smooth parts much as a photograph has."""
    image = np.full((HEIGHT, WIDTH, 3), 0.4, np.float32)
    for radius in np.minimum(3 / np.sqrt(random.random(30_000)), 150):
        x, y = random.uniform(0, WIDTH), random.uniform(0, HEIGHT)
        rows = slice(max(0, int(y - radius)), min(HEIGHT, int(y + radius) + 1))
        columns = slice(max(0, int(x - radius)), min(WIDTH, int(x + radius) + 1))
        ys, xs = np.ogrid[rows, columns]
        image[rows, columns][np.hypot(xs - x, ys - y) < radius] = random.uniform(0.15, 0.7) + random.uniform(
            -0.1, 0.1, 3
        )
    return blurred(image, 0.6)


def brackets() -> Iterator[tuple[str, Pixels, list[Pixels], float]]:
    """Each bracket's name, truth, clean frames and noise."""
    random = np.random.default_rng(1)
    scene = dead_leaves(random)
    blurs = np.stack([blurred(scene, BLUR_A_STEP * steps) for steps in range(FRAMES)])
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    depth = x * FRAMES // WIDTH
    stairs = [blurs[np.abs(depth - frame), y, x] for frame in range(FRAMES)]
    yield "Staircase", scene, stairs, 0.004
    yield "Staircase, 4 times the noise", scene, stairs, 0.016
    yield (
        "Staircase, one frame a stop brighter",
        scene,
        [f * (2 if i == 3 else 1) for i, f in enumerate(stairs)],
        0.004,
    )

    slope = []
    for frame in range(FRAMES):
        away = np.abs((x + y) / (WIDTH + HEIGHT) * (FRAMES - 1) - frame)
        near = np.minimum(away.astype(int), FRAMES - 2)
        share = (away - near).astype(np.float32)[..., None]
        slope.append(blurs[near, y, x] * (1 - share) + blurs[near + 1, y, x] * share)
    yield "Slope", scene, slope, 0.004

    inside = (np.hypot(x - 700, y - 500) < 300) | (np.abs(x - y - 200) < 3)
    mask = inside.astype(np.float32)[..., None]
    subject = (scene[::-1] / 4 + 0.7) * mask
    fronts = [
        (blurred(subject, BLUR_A_STEP * steps), blurred(mask, BLUR_A_STEP * steps))
        for steps in range(FRAMES - 1)
    ]
    for name, back in (
        ("Subject before a far wall", blurs),
        ("Bright subject on black", np.full(FRAMES, 0.02, np.float32)),
    ):
        layered = [
            fronts[abs(i - 1)][0] + (1 - fronts[abs(i - 1)][1]) * back[abs(i - 6)] for i in range(FRAMES)
        ]
        yield name, subject + (1 - mask) * back[0], layered, 0.004


def timed(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def psnr(path: Path, truth: Pixels) -> float:
    result = tifffile.imread(path)[..., :3] / 65535
    return float(-10 * np.log10(np.mean((result - truth) ** 2)))


def main(cairn: str) -> None:
    if shutil.which("enfuse") is None:
        print("The focus benchmark was skipped: enfuse is not installed.")
        return
    print(
        "| Bracket | Cairn, dB | enfuse, dB | Above | Cairn, s | enfuse, s | Times faster |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    random = np.random.default_rng(2)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = [str(folder / f"{frame}.tif") for frame in range(FRAMES)]
        ours, theirs = folder / "cairn.tif", folder / "enfuse.tif"
        for title, truth, frames, noise in brackets():
            for path, frame in zip(paths, frames, strict=True):
                noisy = frame + noise * random.standard_normal(frame.shape, np.float32)
                tifffile.imwrite(
                    path, np.rint(np.clip(noisy, 0, 1) * 65535).astype(np.uint16), photometric="rgb"
                )
            merge = [
                cairn,
                "stack",
                *paths,
                "--method",
                "focus",
                "--device",
                "cpu",
                "--overwrite",
                "-o",
                str(ours),
            ]
            our_time = statistics.median(timed(merge) for _ in range(3))
            their_time = timed([*ENFUSE, "--compression=PACKBITS", "-o", str(theirs), *paths])
            our_score, their_score = psnr(ours, truth), psnr(theirs, truth)
            print(
                f"| {title} | {our_score:.1f} | {their_score:.1f} | {our_score - their_score:.1f} "
                f"| {our_time:.2f} | {their_time:.2f} | {their_time / our_time:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1])
