"""Batches that were once taken for another scene, and their nearest neighbours."""

import unittest

import numpy as np
import painted
from photographed import Camera
from scene_rig import EXPOSURE_BIAS, EXPOSURE_TIME, TAKEN, Plane, SceneCase, Tags

PLANET = "Planet, Moon or Sun"
MICROSCOPE = "Microscope stack"


def fine_detail(plane: Plane) -> float:
    return float(np.diff(plane[20:-20, 20:-20]).std())


class Photographs(SceneCase):
    def test_a_long_focus_bracket_is_sharper_than_any_frame(self) -> None:
        frames = painted.focus_bracket(10, 0.5)
        self.write_tiffs([painted.filtered(frame, 0, (0.7 * i, 0)) for i, frame in enumerate(frames)])
        result = self.expect("Focus bracket", "aligned on features").pixels
        self.assertGreater(
            fine_detail(result) / result.mean(), 1.3 * fine_detail(frames[5]) / frames[5].mean()
        )

    def test_the_start_of_a_bracket_is_one(self) -> None:
        self.write_tiffs(painted.focus_bracket(6, 0.9)[:3])
        self.expect("Focus bracket")

    def test_a_short_step_of_focus_shows_in_large_frames(self) -> None:
        self.write_tiffs(painted.focus_bracket(2, 0.8, painted.view(0, (200, 1200))))
        self.expect("Focus bracket")

    def test_two_frames_focused_apart(self) -> None:
        self.write_tiffs(painted.focus_bracket(2, 2))
        self.expect("Focus bracket")

    def test_two_handheld_frames_make_no_double_image(self) -> None:
        frames = painted.burst(2)
        self.write_tiffs(frames)
        result = self.expect("Handheld burst", "average, aligned on features").pixels
        self.assertGreater(result.std() / result.mean(), 0.95 * frames[0].std() / frames[0].mean())

    def test_shaken_frames_are_no_focus_bracket(self) -> None:
        self.write_tiffs(painted.burst(6, blurs=[0, 0.8, 0.3, 0.9, 0, 0.5]))
        self.expect("Handheld burst")

    def test_slight_evidence_of_focus_is_called_split(self) -> None:
        self.write_tiffs(painted.focus_bracket(2, 0.5))
        said = self.stack().said
        self.assertIn("The evidence is split", said)
        self.assertIn("Focus bracket", said)


class Exposures(SceneCase):
    def test_a_tagged_bracket_is_not_its_darkest_frame(self) -> None:
        stops = [0.0, -0.7, 0.7]
        frames = [frame * 2 ** (stop / 2.2) for frame, stop in zip(painted.burst(3), stops, strict=True)]
        self.write_tiffs(
            frames, exif=[{EXPOSURE_TIME: 0.01 * 2**stop, EXPOSURE_BIAS: stop} for stop in stops]
        )
        outcome = self.expect("Exposure bracket", "radiance from the exposures, aligned on features")
        self.assertNotIn("The exposures differ", outcome.warnings)
        outcome = self.stack("--auto --method mean")
        self.assertIn("The exposures differ", outcome.warnings)
        self.assertAlmostEqual(outcome.pixels.mean() / frames[0].mean(), 1, delta=0.05)

    def test_clipped_linear_frames_are_told_of_with_or_without_tags(self) -> None:
        times = [0.25, 0.5, 1.0, 2.0, 4.0]
        frames = [150 * frame * time for frame, time in zip(painted.burst(5), times, strict=True)]
        tags: list[Tags] = [{EXPOSURE_TIME: time} for time in times]
        for exif in (tags[:0], tags):
            self.write_tiffs(frames, 16, exif)
            self.expect("Exposure bracket", "radiance from the exposures")
            self.assertIn("highlights", self.stack("--auto --method mean").warnings)

    def test_a_camera_that_follows_the_light_takes_a_burst(self) -> None:
        self.write_tiffs(painted.burst(4), exif=[{EXPOSURE_TIME: 0.01 * i} for i in (1, 2, 3, 4)])
        self.expect("Handheld burst")

    def test_one_dark_frame_makes_no_bracket(self) -> None:
        frames = painted.burst(5)
        self.write_tiffs([frames[0] / 3, *frames[1:]])
        self.assertEqual(self.stack().scene, "Handheld burst")


class Planets(SceneCase):
    def test_a_disc_keeps_its_brightness_and_size_however_far_it_wanders(self) -> None:
        for radius, reach, sky in ((9, 75, 16), (55, 25, 0.3)):
            self.write_tiffs(painted.planet(10, radius, reach, sky))
            outcome = self.expect(PLANET, "aligned place by place")
            disc = outcome.pixels[outcome.pixels > sky + 90]
            self.assertAlmostEqual(float(np.median(disc)), 180 + sky, delta=6)
            self.assertAlmostEqual(disc.size / (np.pi * radius**2), 1, delta=0.08)
            self.assertNotIn("cannot be aligned", outcome.warnings)

    def test_a_video_keeps_only_its_sharpest_frames(self) -> None:
        self.write_ser([frame[56:136, 80:176] for frame in painted.planet(30, 20, 6)])
        by_place = self.expect(PLANET, "the best 50 %").report["frames"]
        self.assertTrue(all(frame["used"] for i, frame in enumerate(by_place) if i * 7 % 5 < 2))
        frames = self.stack("--auto --align shift").report["frames"]
        blurs = [i * 7 % 5 for i, frame in enumerate(frames) if frame["used"]]
        self.assertEqual((len(blurs), max(blurs)), (15, 2))
        self.assertEqual(self.stack("--auto --align shift --keep-best 80").used, 24)

    def test_a_video_of_the_moons_surface(self) -> None:
        self.write_ser(painted.burst(8))
        self.expect(PLANET)

    def test_slices_through_one_round_cell_are_no_planet(self) -> None:
        away = np.hypot(painted.COLUMNS - 120, painted.ROWS - 90)
        cuts = [200 + 20 * painted.view(z) * (np.hypot(away, 9 * z - 49) < 52) for z in range(12)]
        self.write_tiffs(painted.noisy(cuts, 15), 16)
        self.assertEqual(self.stack().scene, MICROSCOPE)


class Skies(SceneCase):
    def test_light_frames_that_turn_are_a_night_sky(self) -> None:
        frames = painted.noisy([900 + painted.stars(0, 3 * i) for i in range(8)], 15)
        self.write_fits(frames, IMAGETYP="Light")
        self.assertNotIn("Star trails", self.expect("Night sky", "aligned on the stars").said)
        self.write_tiffs(frames, 16)
        self.assertIn("The evidence is split. Night sky", self.expect("Star trails").said)

    def test_trails_are_not_offered_for_tracked_frames(self) -> None:
        flipped = [painted.stars(1.3 * i, 180.3 * (i > 2)) for i in range(6)]
        dithered = [painted.stars(complex(*shift)) for shift in painted.shakes(6, 12)]
        for frames in (flipped, dithered):
            self.write_tiffs(painted.noisy([900 + frame for frame in frames], 15), 16)
            self.assertNotIn("Star trails", self.expect("Night sky").said)

    def test_a_tinted_mosaic_loses_no_frame_as_it_brightens(self) -> None:
        site = painted.ROWS % 2 + painted.COLUMNS % 2
        response, tint = np.array([0.6, 1, 0.5])[site], np.array([1000, 2100, 700])[site]
        for glows, flip in (([1.0] * 8, 180.3), ([1, 1, 1, 1, 1.5, 2, 2.5, 3], 0)):
            lights = [painted.stars(1.3 * i, flip * (i > 3)) * response + glows[i] * tint for i in range(8)]
            self.write_fits(painted.noisy(lights, 30), BAYERPAT="RGGB")
            self.assertEqual(self.expect("Night sky").used, 8)

    def test_a_short_while_over_a_landscape_is_a_nightscape(self) -> None:
        self.write_tiffs(painted.over_landscape(6, 2.5), 16)
        outcome = self.expect("Nightscape", "the ground as it stands")
        self.assertNotIn("smeared", outcome.warnings)
        self.assertIn("the ground is smeared", self.stack("--auto --align stars").warnings)
        self.assertIn("The evidence is split. Star trails", outcome.said)
        self.assertNotIn("smeared", self.stack("--auto --align none").warnings)

    def test_the_clock_tells_a_nightscape_from_trails(self) -> None:
        frames = painted.over_landscape(6, 8)
        self.write_tiffs(frames, 16)
        self.expect("Star trails")
        for minutes, scene in ((2, "Nightscape"), (10, "Star trails")):
            self.write_tiffs(frames, 16, [{TAKEN: f"2024:08:12 23:{minutes * i:02}:00"} for i in range(6)])
            self.expect(scene)


class Specimens(SceneCase):
    def test_drifting_cells_are_a_time_series_whatever_the_header_says(self) -> None:
        frames = painted.cells([(2.2 * i, 0.9 * i) for i in range(6)], 400, restless=1)
        self.write_tiffs(frames, 16)
        self.expect(MICROSCOPE, "average, aligned by shifting")
        self.write_imagej(frames, "slices")
        self.expect(MICROSCOPE, "average, aligned by shifting")

    def test_a_jump_of_the_stage_in_a_dim_series_is_undone(self) -> None:
        self.write_imagej(painted.cells([(0, 0)] * 6 + [(5, 3)] * 6, 12), "frames")
        frames = self.expect(MICROSCOPE, "aligned by shifting").report["frames"]
        shifts = np.array([frame["transform"] for frame in frames])[:, :2, 2]
        np.testing.assert_allclose(np.median(shifts[:6] - shifts[6:], axis=0), (5, 3), atol=0.5)

    def test_cells_that_move_by_themselves_are_not_aligned(self) -> None:
        self.write_imagej(painted.cells([(0, 0)] * 8, 400, restless=2), "frames")
        self.expect(MICROSCOPE, "average, not aligned")

    def test_large_nuclei_are_slices_even_if_one_can_be_laid_on_another(self) -> None:
        for seed in (1113, 1213):
            self.write_tiffs(Camera(seed).nuclei(12, 40, 0), 16)
            self.expect(MICROSCOPE, "brightest of each pixel")

    def test_slices_are_projected(self) -> None:
        self.write_imagej(painted.slices(12), "slices")
        self.expect(MICROSCOPE, "brightest of each pixel, not aligned")
        self.write_tiffs(painted.slices(12), 16)
        self.expect(MICROSCOPE, "brightest of each pixel, not aligned")


if __name__ == "__main__":
    unittest.main()
