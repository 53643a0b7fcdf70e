#!/usr/bin/env python3
"""check_methods.py CAIRN [OPTION...]: compares the command line's stacks with NumPy's and astropy's."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

SKIPPED = 77

try:
    import numpy as np
    from astropy.io import fits
    from astropy.stats import sigma_clip
    from numpy.typing import NDArray
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(SKIPPED)

Floats = NDArray[np.float64]


def winsor_pixel(samples: Floats, low: float, high: float) -> float:
    kept = samples[~np.isnan(samples)]
    for _ in range(5):
        if kept.size < 4:
            break
        centre, spread, clamped = np.median(kept), kept.std(ddof=1), kept
        for _ in range(50):
            clamped = np.clip(clamped, centre - 1.5 * spread, centre + 1.5 * spread)
            before, spread = spread, 1.134 * clamped.std(ddof=1)
            if abs(spread - before) <= 0.0005 * before:
                break
        left = kept[(kept >= centre - low * spread) & (kept <= centre + high * spread)]
        if left.size < 3 or left.size == kept.size:
            break
        kept = left
    return float(kept.mean())


def wanted(stack: Floats, method: str, low: float, high: float) -> Floats:
    if method == "sigma":
        return np.asarray(
            sigma_clip(stack, sigma_lower=low, sigma_upper=high, axis=0).mean(axis=0).filled(np.nan)
        )
    if method == "winsor":
        return np.apply_along_axis(winsor_pixel, 0, stack, low, high)
    if method == "stddev":
        return np.where(np.isfinite(stack).sum(axis=0) == 1, 0, np.nanstd(stack, axis=0, ddof=1))
    return np.asarray(getattr(np, "nan" + method)(stack, axis=0))


def main() -> int:
    warnings.simplefilter("ignore")
    random = np.random.default_rng(1)
    cases = [
        (method, 3.0, 3.0) for method in ("mean", "sum", "min", "max", "median", "stddev", "sigma", "winsor")
    ]
    cases += [("sigma", 1.3, 2.1), ("winsor", 2.1, 1.7)]
    failures = compared = 0
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "frames.fits"), Path(folder, "result.fits")
        for count in (1, 2, 5, 8, 33, 257, 1001):
            for kind in ("uint16", "float32"):
                stack = random.normal(3000, 40, (count, 6, 17))
                stack += (random.random(stack.shape) < 0.05) * random.uniform(-2500, 9000, stack.shape)
                if kind == "float32":
                    stack[1:][random.random(stack[1:].shape) < 0.1] = np.nan
                stored = stack.astype(kind)
                fits.writeto(source, stored, overwrite=True)
                for method, low, high in cases:
                    thresholds = ["--sigma", f"{low},{high}"] if method in ("sigma", "winsor") else []
                    options = [
                        "--method",
                        method,
                        *thresholds,
                        "--depth",
                        "32f",
                        "--overwrite",
                        *sys.argv[2:],
                    ]
                    command = [sys.argv[1], "stack", str(source), "-o", str(result), *options]
                    subprocess.run(command, check=True, capture_output=True)
                    expected = wanted(stored.astype(np.float64), method, low, high).astype(np.float32)
                    compared += 1
                    if not np.array_equal(fits.getdata(result, memmap=False), expected):
                        failures += 1
                        print(f"{method} at {low}, {high} of {count} {kind} frames differs")
    print(f"{compared - failures} of {compared} stacks are equal bit for bit.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
