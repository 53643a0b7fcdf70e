"""A test case for files that other programs write and read."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from steps_rig import StepsCase, np


class FilesCase(StepsCase):
    def peer(self, *words, feed=None):
        if not shutil.which(words[0]):
            raise unittest.SkipTest(f"{words[0]} is not installed")
        return subprocess.run(
            list(map(str, words)), cwd=self.folder, input=feed, capture_output=True, check=True
        ).stdout

    def real(self, name):
        if "CAIRN_TEST_DATA" not in os.environ:
            raise unittest.SkipTest("CAIRN_TEST_DATA is not set")
        return Path(os.environ["CAIRN_TEST_DATA"]) / name

    def frames(self, path, *flags):
        """All of the file's frames, as Cairn reads them."""
        self.said = self.cairn("stack", path, "--along", "none", "-o", "frames.tif", "--overwrite", *flags)
        frames = self.read("frames.tif")
        # ImageJ wants a deep colour series as a page for each channel.
        return np.moveaxis(frames, 1, -1) if frames.ndim == 4 and frames.shape[1] == 3 else frames

    def stack(self, *words, out="out.tif", code=0):
        self.said = self.cairn("stack", *words, "-o", out, "--overwrite", code=code)
        return self.read(out) if code == 0 and out.endswith((".tif", ".fits")) else None

    def refusal(self, path, *flags):
        self.stack(path, *flags, code=1)
        return self.said

    def facts(self, path):
        said = json.loads(self.cairn("info", path, "--json"))
        return said[0] if isinstance(said, list) else said["files"][0]

    def cut(self, path, share):
        whole = (self.folder / path).read_bytes()
        part = self.folder / f"cut-{Path(path).name}"
        part.write_bytes(whole[: int(len(whole) * share)])
        return part

    def assert_cuts_are_named(self, path):
        for share in (0, 0.1, 0.5, 0.99):
            with self.subTest(share=share):
                part = self.cut(path, share)
                self.assertRegex(self.refusal(part), part.name + ": the file (is empty|ends early)")

    def assert_same(self, got, expected):
        self.assertEqual(got.shape, expected.shape)
        np.testing.assert_array_equal(got, expected)
