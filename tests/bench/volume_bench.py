#!/usr/bin/env python3
"""Times the erosion of a volume by a ball, file to file, beside SciPy or CuPy in memory. Prints Markdown."""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

SHAPE = (256, 512, 512)
RADIUS = 10
# SciPy would take minutes for all slices. Its time grows in step with their number.
SCIPY_SLICES = 32


def write_cube(path: Path, volume: NDArray[Any]) -> None:
    cards = (
        {"SIMPLE": "T", "BITPIX": 16, "NAXIS": 3}
        | {f"NAXIS{3 - i}": SHAPE[i] for i in (2, 1, 0)}
        | {"BZERO": 32768}
    )
    header = "".join(f"{key:8}= {value:>20}".ljust(80) for key, value in cards.items()) + "END"
    data = (volume ^ 0x8000).astype(">u2").tobytes()
    path.write_bytes(header.ljust(2880).encode() + data + bytes(-len(data) % 2880))


def read_cube(path: Path) -> NDArray[Any]:
    data = path.read_bytes()
    end = next(at for at in range(0, len(data), 80) if data[at : at + 4] == b"END ")
    return np.asarray(
        np.frombuffer(data, ">u2", int(np.prod(SHAPE)), (end // 2880 + 1) * 2880).reshape(SHAPE) ^ 0x8000
    )


def peer(volume: NDArray[Any], on_gpu: bool) -> tuple[str, float, NDArray[Any]]:
    """Its name, its seconds for the whole volume, and the first slices of its result."""
    ball = ((np.indices([2 * RADIUS + 1] * 3) - RADIUS) ** 2).sum(axis=0) <= RADIUS**2
    if on_gpu:
        import cupy
        from cupyx.scipy.ndimage import grey_erosion as erode_on_gpu

        for _ in range(2):  # The first call compiles.
            start = time.perf_counter()
            result = erode_on_gpu(
                cupy.asarray(volume), footprint=cupy.asarray(ball), mode="constant", cval=65535
            ).get()
        return f"CuPy {cupy.__version__}", time.perf_counter() - start, result
    import scipy
    from scipy.ndimage import grey_erosion

    start = time.perf_counter()
    result = grey_erosion(volume[:SCIPY_SLICES], footprint=ball, mode="constant", cval=65535)
    seconds = (time.perf_counter() - start) * SHAPE[0] / SCIPY_SLICES
    return f"SciPy {scipy.__version__}, scaled from {SCIPY_SLICES} slices", seconds, result[:-RADIUS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cairn")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    options = parser.parse_args()
    volume = np.random.default_rng(1).integers(0, 65536, SHAPE, dtype=np.uint16)
    with tempfile.TemporaryDirectory() as scratch:
        source, target, report = (Path(scratch) / name for name in ("in.fits", "out.fits", "report.json"))
        write_cube(source, volume)
        command = [
            options.cairn,
            "edit",
            source,
            "-o",
            target,
            "--then",
            f"erode:{RADIUS}:ball",
            "--report",
            report,
            "-q",
        ]
        subprocess.run(
            [*command, "--device", options.device, *(["--threads", "1"] if options.device == "cpu" else [])],
            check=True,
        )
        seconds = json.loads(report.read_text())["seconds"]
        ours = read_cube(target)
    name, theirs, known = peer(volume, options.device == "cuda")
    if not np.array_equal(ours[: len(known)], known):
        raise SystemExit(f"The result differs from that of {name}.")
    print(
        "| Device | Erosion, s | File to file, s | Peer | Its erosion, s | Times faster |\n|---|--:|--:|---|--:|--:|"
    )
    print(
        f"| {options.device} | {seconds['edit']:.3f} | {seconds['total']:.2f} | {name} | {theirs:.2f} | {theirs / seconds['edit']:.0f} |"
    )


if __name__ == "__main__":
    main()
