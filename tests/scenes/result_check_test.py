"""A stack that is worse than its best frame says so, and the remedy that it names mends it."""

import unittest

import numpy as np
import painted
from scene_rig import SceneCase


class ResultCheck(SceneCase):
    def assert_mended(self, options: str, fault: str, remedy: str, mended: str) -> None:
        warnings = self.stack(options).warnings
        self.assertIn(fault, warnings)
        self.assertIn(remedy, warnings)
        self.assertNotIn(fault, self.stack(mended).warnings)

    def test_a_burst_that_is_not_aligned(self) -> None:
        for count, method in ((2, "mean"), (5, "robust")):
            self.write_tiffs(painted.burst(count))
            given = f"--auto --method {method}"
            self.assert_mended(f"{given} --align none", "ghosted", "--align auto", f"{given} --align auto")

    def test_a_focus_bracket_that_is_averaged(self) -> None:
        self.write_tiffs(painted.focus_bracket(4, 1.2))
        self.assert_mended("--auto --method mean", "The result is", "--method focus", "--auto --method focus")

    def test_a_burst_of_mostly_shaken_frames(self) -> None:
        self.write_tiffs(painted.burst(6, blurs=[2, 0, 2, 0, 2, 2]))
        self.assert_mended("--auto", "softer", "--keep-best", "--auto --keep-best 33")

    def test_levels_that_are_matched_to_a_dark_frame(self) -> None:
        frames = painted.burst(5)
        self.write_tiffs([painted.filtered(frames[0], 0.6) / 3, *frames[1:]])
        given = f"--auto --reference {self.batch}/000.tif --normalize"
        self.assert_mended(f"{given} gain", "darker", "--normalize none", f"{given} none")

    def test_unrelated_frames(self) -> None:
        self.write_tiffs([painted.view(seed) for seed in range(4)])
        self.assertIn("ghosted", self.stack("--auto --method mean --split none").warnings)

    def test_nothing_is_checked_without_auto(self) -> None:
        self.write_tiffs(painted.burst(5))
        self.assertNotIn("The result is", self.stack("").warnings)


class Crop(SceneCase):
    def write_pan(self) -> None:
        """Exposures of a view that pans so far that a third of it is in every frame."""
        wide = painted.view(0, (192, 440))
        self.write_tiffs([wide[:, 42 * i : 42 * i + 256] * 1.3 ** (i - 3) for i in range(5)])

    def test_a_crop_that_was_asked_for_warns_if_it_takes_most(self) -> None:
        self.write_pan()
        for options in ("--align shift", "--auto"):
            outcome = self.stack(f"{options} --crop common")
            self.assertRegex(outcome.warnings, "Cropping takes away 6. % .* --crop none")
            self.assertLess(outcome.pixels.shape[1], 90)
        self.write_tiffs(painted.burst(3))
        self.assertNotIn("Cropping", self.stack("--align shift --crop common").warnings)

    def test_cairns_own_crop_never_takes_most(self) -> None:
        self.write_pan()
        self.assertEqual(self.stack().pixels.shape, (192, 256))

    def test_nor_does_it_for_a_frame_that_recognition_did_not_see(self) -> None:
        wide = painted.view(0, (192, 440))
        lefts = [90, 20, 93, 90, 96, 90, 93, 96, 90, 93, 160, 90]
        self.write_imagej(painted.noisy([wide[:, left : left + 256] for left in lefts], 2), "frames")
        outcome = self.stack()
        self.assertIn("it was not cropped", outcome.warnings)
        self.assertEqual(outcome.pixels.shape, (192, 256))

    def test_cairns_own_crop_spares_a_subject_at_the_edge(self) -> None:
        shifts = [(-8.0 * i, 0.0) for i in range(7)]
        frames = painted.cells(shifts, 400)
        self.write_imagej(frames, "frames")
        self.assertLess(self.expect("Microscope stack", "cropped").pixels.shape[1], 215)
        bright = [painted.spots(np.array([36 + x + 90j]), np.array([2500]), 5) for x, _ in shifts]
        self.write_imagej([frame + cell for frame, cell in zip(frames, bright, strict=True)], "frames")
        self.assertEqual(self.expect("Microscope stack", "aligned by shifting").pixels.shape, (192, 256))


if __name__ == "__main__":
    unittest.main()
