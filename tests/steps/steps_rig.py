"""A test case that takes arrays through the command line's steps."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import numpy as np
    import tifffile
    from astropy.io import fits
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(77)


def blob(shape, x, y, sigma):
    """With a peak of 1."""
    down, across = (np.exp(-0.5 * ((np.arange(size) - at) / sigma) ** 2) for size, at in zip(shape, (y, x)))
    return np.outer(down, across)


def star_field(shape, count=120, seed=3, shift=(0, 0)):
    random = np.random.default_rng(seed)
    places = random.random((count, 2)) * shape[::-1] + shift
    return sum(200 * 100 ** random.random() * blob(shape, x, y, 1.4) for x, y in places)


class StepsCase(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.random = np.random.default_rng(11)

    def cairn(self, *words, code=0):
        """Returns what it said."""
        command = [os.environ["CAIRN_PROGRAM"], *map(str, words)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, code, done.stderr)
        return done.stdout + done.stderr

    def write(self, name, array, header=None, **options):
        """Colour comes last in an array."""
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        if path.suffix == ".fits":
            planes = np.moveaxis(array, -1, 0) if array.ndim == 3 else array
            fits.writeto(path, planes[..., ::-1, :], header, overwrite=True)
        else:
            colour = array.shape[-1] == 3
            tifffile.imwrite(path, array, **({"photometric": "rgb" if colour else "minisblack"} | options))
        return path

    def read(self, name):
        if not name.endswith(".fits"):
            return tifffile.imread(self.folder / name)
        planes = fits.getdata(self.folder / name)[..., ::-1, :]
        return np.moveaxis(planes, 0, -1) if planes.ndim == 3 else planes

    def edit(self, source, *steps, flags=(), out="out.tif"):
        """`source` is an array or a file."""
        path = self.write("in.tif", source) if isinstance(source, np.ndarray) else source
        self.said = self.cairn(
            "edit", path, "-o", out, "--overwrite", *(f"--then={step}" for step in steps), *flags
        )
        return self.read(out)

    def in_float(self, source, *steps):
        return self.edit(source, *steps, flags=["--depth", "32f"])

    def noise(self, shape, kind=np.uint16):
        return self.random.integers(0, np.iinfo(kind).max, shape, endpoint=True).astype(kind)
