"""Jobs give the samples that the released program gave."""

import json
import shutil
import unittest

from case import Case
from inputs import SHIFTS, TURNS, UNIT, write_inputs
from jobs import FRESH, REPLAYED
from rig import HERE, each, recorded

# In pixels, at a frame's corners. The release's worst here is 0.025.
TOLERANCE = 0.1


class Pixels(Case):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        write_inputs(cls.rig.folder)

    def test_fresh_jobs(self) -> None:
        pins = recorded("fresh.json")
        self.assertEqual(list(pins), FRESH)
        outs = {job: f"fresh-{number}" for number, job in enumerate(pins)}
        each(lambda job: self.rig.run(*self.rig.place(job, outs[job])), pins)
        for job, files in zip(pins, self.rig.results(list(outs.values()))):
            with self.subTest(job):
                self.assertEqual(files, pins[job])

    def test_recipes_with_findings(self) -> None:
        pins = recorded("replayed.json")
        self.assertEqual(list(pins), REPLAYED)
        shutil.copytree(HERE / "recipes", self.rig.folder, dirs_exist_ok=True)
        outs = {job: f"replayed-{number}" for number, job in enumerate(pins)}
        each(lambda job: self.rig.replay(pins[job]["recipe"], self.rig.place(job, outs[job])), pins)
        for job, files in zip(pins, self.rig.results(list(outs.values()))):
            with self.subTest(job):
                self.assertEqual(files, pins[job]["files"])

    def test_fresh_alignment_finds_the_truth(self) -> None:
        batches = [
            ("sky/0.fits", "stars", TURNS, 163, 121),
            ("burst/0.tif", "features", TURNS, 203, 151),
            ("drift/0.tif", "shift", SHIFTS, 131, 97),
        ]
        for first, method, moves, width, height in batches:
            for asked in (method, "auto"):
                with self.subTest(f"{first} {asked}"):
                    job = f"stack {first.split('/')[0]} --align {asked} --reference {first}"
                    self.rig.run(*job.split(), "-o", "aligned.tif", "--overwrite", "--report", "aligned.json")
                    frames = json.loads((self.rig.folder / "aligned.json").read_text())["frames"]
                    errors = []
                    for frame, (turn, across, down) in zip(frames, moves, strict=True):
                        for x, y in ((0, 0), (width, 0), (0, height), (width, height)):
                            u, v, w = (row[0] * x + row[1] * y + row[2] for row in frame["transform"])
                            truth = complex(x, y) + complex(across - turn * y, down + turn * x) / UNIT
                            errors.append(abs(complex(u, v) / w - truth))
                    self.assertLess(max(errors), TOLERANCE)


if __name__ == "__main__":
    unittest.main()
