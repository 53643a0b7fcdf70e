"""Compares Cairn's reading of every image under formats/ and microscopy/ with an independent reader's.

Usage: check_reading.py IO_PROBE DATA_FOLDER
Needs tifffile, imagecodecs, astropy and Pillow, and libvips' `vips` program.
"""

import logging
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from astropy.io import fits
from PIL import Image, ImageOps
from probe import Array, Reading, RefusedError, difference, read_with_cairn, run

# The list in docs/formats.md, with words that each refusal must contain.
REFUSED = {
    "testorig12.jpg": "12-bit JPEG",
    "tb.fits": "holds no image",
    "tiled-cmyk-i8.tif": "CMYK TIFF files with signed",
}


@dataclass
class Expected:
    """Axes are frame, channel, row, column."""

    reader: str
    pixels: Array
    alpha: Array | None = None
    tolerance: float = 0
    slices: int | None = None


def planes(rows: Array) -> Array:
    """From row, column and perhaps sample to frame, channel, row, column."""
    return np.moveaxis(np.atleast_3d(rows), 2, 0)[np.newaxis]


def by_pillow(path: Path) -> Expected:
    with Image.open(path) as opened:
        both = planes(np.asarray(ImageOps.exif_transpose(opened).convert("RGBA")))
    # Pillow rounds down where it widens 5 or 6 bits to 8.
    return Expected("Pillow", both[:, :3], both[:, 3:], tolerance=int(path.name.startswith("rgb16")))


def by_vips(path: Path) -> Expected:
    with tempfile.TemporaryDirectory() as folder:
        run("vips", "copy", path, f"{folder}/plain.tif")
        both = planes(tifffile.imread(f"{folder}/plain.tif"))
    if both.shape[1] in (2, 4):
        return Expected("libvips", both[:, :-1], both[:, -1:])
    return Expected("libvips", both)


def by_astropy(path: Path) -> Expected:
    with fits.open(path, do_not_scale_image_data=True) as units:
        unit = next(unit for unit in units if unit.is_image and unit.data is not None)
        header = unit.header
        values = unit.data.astype(np.float64) * header.get("BSCALE", 1) + header.get("BZERO", 0)
        if "BLANK" in header:
            values[unit.data == header["BLANK"]] = np.nan
    channels = 3 if header.get("NAXIS3") == 3 else 1
    values = values.reshape(-1, channels, header.get("NAXIS2", 1), header["NAXIS1"])
    return Expected("astropy", values if header.get("ROWORDER") == "TOP-DOWN" else values[:, :, ::-1])


def by_axes(series: Any) -> Expected:
    values, axes = series.asarray(), series.axes
    for name in "TZCYX":
        if name not in axes:
            values, axes = values[np.newaxis], name + axes
    values = values.transpose([axes.index(name) for name in "TZCYX"])
    return Expected("tifffile", values.reshape(-1, *values.shape[2:]), slices=values.shape[1])


def stored_samples(page: Any) -> Array:
    """A page's samples as channel, row, column."""
    values: Array = page.asarray()
    return values if page.axes == "SYX" else np.moveaxis(np.atleast_3d(values), 2, 0)


def displayed(page: Any) -> Expected:
    """Applies the TIFF specification's meaning of the samples, at the depths that docs/formats.md gives."""
    values = stored_samples(page).astype(np.float64)
    unsigned = page.sampleformat == 1
    top = 2**page.bitspersample - 1 if unsigned else 1
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
        colours = page.colormap.astype(np.int64)
        if ((colours % 257 == 0) | (colours % 256 == 0)).all():
            colours >>= 8
        return Expected("tifffile", colours[:, values[0].astype(int)][np.newaxis])
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE:
        values = top - values
    if unsigned and page.bitspersample < 8:
        values, top = np.floor(values * 255 / top + 0.5), 255

    alpha, rounding = None, 0.0
    extras = list(page.extrasamples)
    if extras and extras[-1] != tifffile.EXTRASAMPLE.UNSPECIFIED:
        values, alpha = values[:-1], values[np.newaxis, -1:]
        if extras[-1] == tifffile.EXTRASAMPLE.ASSOCALPHA:
            values = np.minimum(values * top / np.where(alpha[0] > 0, alpha[0], top), top)
            rounding = 0.501
    if page.photometric == tifffile.PHOTOMETRIC.RGB:
        values = values[:3]
    if page.photometric == tifffile.PHOTOMETRIC.SEPARATED:
        values = (top - values[:3]) * (top - values[3]) / top
        rounding = 0.505 if unsigned else 1e-7
    return Expected("tifffile", values[np.newaxis], alpha, rounding)


def by_tifffile(path: Path) -> Expected:
    with tifffile.TiffFile(path) as tiff:
        # tifffile does not follow these to their set, whose files are a slice each.
        if "<BinaryOnly" in (tiff.ome_metadata or ""):
            slices = [planes(tifffile.imread(one, key=0)) for one in sorted(path.parent.glob("*.ome.tiff"))]
            return Expected("tifffile", np.concatenate(slices), slices=len(slices))
        if tiff.is_ome or tiff.is_imagej:
            return by_axes(tiff.series[0])
        pages = [displayed(page) for page in tiff.pages]
    pages[0].pixels = np.concatenate([page.pixels for page in pages])
    return pages[0]


def dng_by_tifffile(path: Path) -> Expected:
    with tifffile.TiffFile(path) as tiff:
        pages: list[Any] = [series.keyframe for series in tiff.series]
        page = next(page for page in pages if page.photometric == tifffile.PHOTOMETRIC.CFA)
        top, left, bottom, right = page.tags["ActiveArea"].value
        black = page.tags["BlackLevel"]
        level = black.value[0] / black.value[1] if black.dtype == 5 else np.mean(black.value)
        values = (page.asarray().astype(np.float64) - level) * 65535 / (page.tags["WhiteLevel"].value - level)
    return Expected("tifffile", planes(values[top:bottom, left:right]), tolerance=0.01)


def expectation(path: Path) -> Expected:
    if path.suffix == ".fits":
        return by_astropy(path)
    if path.suffix == ".dng":
        return dng_by_tifffile(path)
    # Pillow misreads the first of these and refuses the second.
    if path.suffix == ".png" or path.name in ("pal4rle.bmp", "rgb32bf.bmp"):
        return by_vips(path)
    if path.suffix in (".jpg", ".bmp"):
        return by_pillow(path)
    return by_tifffile(path)


def compare(reading: Reading, expected: Expected) -> str:
    actual = reading.pixels
    if expected.reader == "astropy":
        actual = np.where(reading.alpha == 0, np.nan, actual)
    elif expected.alpha is not None:
        if found := difference(reading.alpha, expected.alpha):
            return "alpha: " + found
    elif reading.alpha.min() != {"8-bit": 255, "16-bit": 65535, "float": 1}[reading.facts["depth"]]:
        return "alpha where there is none"
    if expected.reader == "Pillow" and actual.shape[1] == 1:
        actual = actual.repeat(3, axis=1)
    if expected.slices not in (None, int(reading.facts["slices"])):
        return f"{reading.facts['slices']} slices, expected {expected.slices}"
    return difference(actual, expected.pixels, expected.tolerance)


def check(probe: Path, path: Path) -> tuple[str, str]:
    """Returns what the file was compared with, and what was wrong."""
    try:
        reading = read_with_cairn(probe, path)
    except RefusedError as refusal:
        return "refused as listed", "" if REFUSED.get(path.name, "\0") in str(refusal) else str(refusal)
    if path.name in REFUSED:
        return "refused as listed", "opens, but is listed as refused"
    try:
        expected = expectation(path)
    except (OSError, ValueError, RuntimeError, RefusedError) as error:
        return "no reader", repr(error)
    return expected.reader, compare(reading, expected)


def main() -> int:
    probe, data = map(Path, sys.argv[1:])
    warnings.simplefilter("ignore")
    logging.disable()
    files = [path for folder in ("formats", "microscopy") for path in sorted((data / folder).rglob("*"))]
    score: Counter[str] = Counter()
    for path in files:
        if path.suffix not in (".tif", ".tiff", ".fits", ".png", ".jpg", ".bmp", ".dng"):
            continue
        reference, wrong = check(probe, path)
        score["WRONG" if wrong else reference] += 1
        if wrong:
            print(f"{path.relative_to(data)} against {reference}: {wrong}")
    print(", ".join(f"{name}: {count}" for name, count in score.most_common()))
    return int(not score or score["WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main())
