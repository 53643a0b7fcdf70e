"""What the test scripts share. Importing this skips the script where NumPy is missing."""

import os
import sys
import tempfile
import unittest
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from rig import Rig

SKIPPED = 77

if find_spec("numpy") is None:
    print("Skipped: NumPy is missing.")
    sys.exit(SKIPPED)


class Case(unittest.TestCase):
    """A class's tests share one scratch folder."""

    rig: Rig
    maxDiff = None

    @classmethod
    def setUpClass(cls) -> None:
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.rig = Rig(Path(os.environ["CAIRN_PROGRAM"]), Path(os.environ["CAIRN_PROBE"]), Path(folder.name))

    def assert_holds(self, found: Any, wanted: Any, where: str = "") -> None:
        """`found` may have further fields. A type in `wanted` stands for any value of it."""
        if isinstance(wanted, dict):
            self.assertIsInstance(found, dict, where)
            for key, value in wanted.items():
                self.assertIn(key, found, where)
                self.assert_holds(found[key], value, f"{where}/{key}")
        elif isinstance(wanted, list):
            self.assertEqual(len(found), len(wanted), where)
            for index, value in enumerate(wanted):
                self.assert_holds(found[index], value, f"{where}/{index}")
        elif isinstance(wanted, type):
            self.assertIsInstance(found, (int, float) if wanted is float else wanted, where)
        else:
            self.assertEqual(found, wanted, where)
