"""A test case that stacks generated frames through the command line."""

import json

from steps_rig import StepsCase, fits, np


class MethodsCase(StepsCase):
    def write_frames(self, frames, folder="in", timed=False, suffix="fits"):
        for index, frame in enumerate(frames):
            header = fits.Header({"DATE-OBS": f"2025-03-01T22:{index:02}:00", "EXPTIME": 50} if timed else {})
            self.write(f"{folder}/{index:03}.{suffix}", frame, header)

    def stack(self, *words, out="out.fits"):
        """In the frames' own numbers."""
        self.said = self.cairn("stack", "in", "-o", out, "--overwrite", "--report=report.json", *words)
        self.report = json.loads((self.folder / "report.json").read_text(encoding="utf-8"))
        return self.read(out).astype(float)

    def stack_on(self, reference, *words):
        return self.stack(f"--reference=in/{reference:03}.fits", "--crop=none", *words)

    def assert_replays(self, result):
        self.cairn("replay", "out.fits", "-o", "again.fits", "--overwrite", "--threads=1")
        np.testing.assert_array_equal(self.read("again.fits"), result)
