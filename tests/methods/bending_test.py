"""Alignments that move each place of a frame by itself."""

import unittest

from methods_rig import MethodsCase, np

# The rig comes first, since it skips the test where NumPy is missing.
# isort: split
import truths
from scipy import ndimage


class Lenses(MethodsCase):
    def test_corner_stars_keep_their_peak(self):
        sky = truths.wide_lens((1000, 1500), 5)
        self.write_frames(sky.frames)
        result = self.stack_on(2, "--align=stars")
        self.assertGreater(truths.corner_peaks_kept(result, sky), 0.95)
        self.assert_replays(result)


class Air(MethodsCase):
    def test_places_beat_whole_frames(self):
        truth = truths.moon((200, 256))
        self.write_frames(truths.through_air(truth, 60))
        whole = self.stack("--align=shift", "--keep-best=20")
        local = self.stack("--align=local", "--keep-best=20")
        self.assertGreater(truths.psnr_once_matched(local, truth), truths.psnr_once_matched(whole, truth) + 3)
        self.assert_replays(local)

    def test_colours_that_the_air_has_spread_are_lined_up(self):
        frames = truths.through_air(truths.moon((200, 256)), 24)
        self.write_frames(np.stack([np.roll(frame, by, 0) for by in (-1, 0, 2)], -1) for frame in frames)
        red, green, blue = np.moveaxis(self.stack("--align=local", "--keep-best=50")[20:-20, 20:-20], -1, 0)
        apart = truths.spread(green[1:] - green[:-1])
        self.assertLess(truths.spread(red - green), apart / 3)
        self.assertLess(truths.spread(blue - green), apart / 3)


class DimPlanets(MethodsCase):
    def test_is_brightened_at_8_bits_without_burning_out(self):
        y, x = np.mgrid[-150:150, -200:200]
        disc = np.hypot(x, y) < 22
        planet = truths.smooth(disc * (5000 + 1000 * np.sin(y / 3)), 1)
        self.write_frames(truths.noisy(self.random, 1500 + np.roll(planet, step, 1), 60) for step in range(8))
        shown = np.nan_to_num(self.stack("--auto", "--depth=8"))
        self.assertIn("nearly black", self.said)
        self.assertLess(np.median(shown), 5)
        inner = shown[ndimage.binary_erosion(shown > 60, iterations=4)]
        self.assertAlmostEqual(inner.min() / inner.max(), 4000 / 6000, delta=0.05)
        self.assertGreater(inner.max(), 230)


class DriftingPlanets(MethodsCase):
    def test_the_sky_around_has_no_holes_and_a_moon_in_it_stays_sharp(self):
        y, x = np.mgrid[-120:120, -160:160]
        scene = (np.hypot(x, y) < 25) * (20000 + 4000 * np.sin(y / 3)) + 4000 * (np.hypot(x - 110, y) < 2)
        scene = 1500 + truths.smooth(scene, 1)
        self.write_frames(
            truths.noisy(self.random, np.roll(scene, (step, -2 * step), (0, 1)), 150) for step in range(10)
        )
        result = self.stack_on(0, "--align=local", "--keep-best=30")
        self.assertTrue(np.isfinite(result).all())
        moon = np.s_[114:127, 264:277]
        self.assertLess(truths.spread(result[moon] - scene[moon]), 150)


class Bursts(MethodsCase):
    def test_two_depths_and_a_mover(self):
        made = truths.burst((384, 512))
        self.write_frames(made.frames)
        result = self.stack_on(0, "--align=local")
        self.assertLess(truths.worst_block(result, made), 1.1)
        for depth in (made.near, made.far):
            self.assertLess(truths.spread((result - made.truth)[depth]), 1200 / 2)
        self.assert_replays(result)


class CloseUps(MethodsCase):
    def test_a_long_run_of_fits_frames_is_a_planets_surface(self):
        self.write_frames(truths.through_air(truths.moon((240, 320)), 40))
        self.stack("--auto")
        self.assertIn("place by place", self.said)
        self.assertIn("telescope", self.said)


class Nightscapes(MethodsCase):
    @classmethod
    def setUpClass(cls):
        cls.made = truths.nightscape((400, 600))

    def setUp(self):
        super().setUp()
        self.write_frames(self.made.frames)

    def test_sky_and_ground_are_both_sharp_with_less_noise(self):
        made = self.made
        result = self.stack_on(6, "--align=nightscape", "--method=sigma", "--save-mask=mask.tif")
        land = made.ground | made.branches
        horizon = ndimage.binary_dilation(land, iterations=8) & ~land
        for part, most in ((made.ground, 0.5), (made.branches, 0.5), (~land, 0.6), (horizon, 1)):
            self.assertLess(truths.spread((result - made.truth)[part]), 120 * most)
        sky = self.read("mask.tif") > 127
        self.assertLess(sky[land].mean(), 0.01)
        self.assertGreater(sky[~land & ~horizon].mean(), 0.99)
        self.assert_replays(result)

    def test_leaves_that_sway_stay_as_sharp_as_in_one_frame(self):
        made, random = self.made, np.random.default_rng(8)
        crown = np.zeros((400, 600), bool)
        crown[215:300, 20:90] = ndimage.gaussian_filter(random.normal(size=(85, 70)), 2) > 0
        crowns = [np.roll(crown, random.integers(-4, 5, 2), (0, 1)) for _ in made.frames]
        self.write_frames(
            [frame - 2500 * own * ~made.ground for frame, own in zip(made.frames, crowns, strict=True)]
        )
        result = self.stack_on(6, "--align=nightscape", "--method=sigma")
        place = np.s_[220:270, 25:85]
        errors = [np.abs(result - made.truth + 2500 * own * ~made.ground)[place].mean() for own in crowns]
        self.assertLess(min(errors), 130)
        self.assertLess(truths.spread((result - made.truth)[320:]), 60)

    def test_a_given_mask_and_its_strokes_count(self):
        self.write("given.tif", np.where(self.made.ground, 0, 255).astype(np.uint8))
        self.stack_on(
            6,
            "--align=nightscape",
            "--mask=given.tif",
            "--mask-stroke=ground:20:100,50,200,50",
            "--save-mask=mask.tif",
        )
        sky = self.read("mask.tif") > 127
        self.assertFalse(sky[42:58, 100:200].any())
        np.testing.assert_array_equal(sky[80:], ~self.made.ground[80:])

    def test_a_mask_of_another_size_is_refused(self):
        self.write("given.tif", np.zeros((30, 30), np.uint8))
        self.assertIn(
            "given.tif",
            self.cairn("stack", "in", "-o", "out.fits", "--align=nightscape", "--mask=given.tif", code=1),
        )


if __name__ == "__main__":
    unittest.main()
