"""--normalize flux and local, against the light that the frames were made from."""

import unittest

from levels_rig import HEIGHT, WIDTH, Array, StackCase, X, Y, blob, blurred, np, stars, texture, whole

FLUX = "--normalize flux --weight noise"
GALAXY = blob(100, 75, 18)


def slope_against(result: Array, truth: Array) -> float:
    return float(np.polyfit(truth.ravel(), result.ravel(), 1)[0])


class Flux(StackCase):
    def test_short_frames_add_to_long_ones_and_mend_their_core(self) -> None:
        rate = 10 + 0.3 * stars() + 5 * GALAXY + 900 * blob(60, 50, 4)
        self.write_all("long", [self.exposed(rate, 180) for _ in range(6)], EXPTIME=180)
        self.write_all("short", [self.exposed(rate, 20) for _ in range(8)], EXPTIME=20)
        truth = 500 + 180 * rate
        sky, core = rate < 11, truth > 70000
        alone = self.stack("long --method robust")
        both = self.stack(f"long short --method robust {FLUX}")
        # In theory the short frames lower the noise by 6.5 %.
        self.assertLess(np.std((both.pixels - truth)[sky]), 0.96 * np.std((alone.pixels - truth)[sky]))
        self.assert_near(both.pixels[core] / truth[core], 1, 0.02)
        self.assert_near(both.frames[-1]["weight"], 0.107, 0.015)
        self.assertEqual((both.header["EXPTIME"], both.said.count("arning")), (180, 0))
        self.assertIn("noisier", self.stack("long short --normalize flux").said)

    def test_saturation_is_remembered_through_calibration_and_warping(self) -> None:
        shading = 1 - 0.4 * ((X - 100) ** 2 + (Y - 75) ** 2) / 125**2
        self.write("flat", whole(500 + 3000 * shading))
        self.write("bias", whole(np.full(X.shape, 500)))
        for index, seconds in enumerate((8, 8, 8, 1, 1)):
            shift = index * (1.4 + 0.7j)
            rate = 10 + stars(shift=shift) + 1500 * blob(150 + shift.real, 100 + shift.imag, 5)
            self.write(f"in/{index}", self.exposed(rate * shading, seconds, top=4095))
        got = self.stack(f"in --flat flat.fits --bias bias.fits --align stars --reference in/0.fits {FLUX}")
        truth = 8 * shading.mean() * (10 + stars() + 1500 * blob(150, 100, 5))
        core = blob(150, 100, 5) > 0.15
        self.assert_near(np.mean(got.pixels[core] / truth[core]), 1, 0.02)
        self.assert_near(got.pixels[core] / truth[core], 1, 0.15)

    def test_what_every_frame_burns_stays_bright_and_a_bird_there_is_dropped(self) -> None:
        scene = np.where(Y < 40, 900, 100 + 20 * texture(1))
        frames = [gain * scene for gain in (1, 1, 1, 1, 0.8)]
        frames[4][10:20, 50:70] = 30
        self.write_all("in", [whole(self.noisy(frame, 1), 255) for frame in frames])
        got = self.stack("in --normalize flux --method robust").pixels
        self.assertGreaterEqual(got[:40].min(), 250)

    def test_haze_and_seeing_leave_a_galaxy_on_one_scale(self) -> None:
        nights = [(1, 1.3, 20), (0.7, 2.2, 30), (0.5, 1.1, 45), (0.7, 1.8, 25), (1, 2, 20)]
        frames = [clear * (stars(seeing) + 100 * GALAXY) + glow for clear, seeing, glow in nights]
        self.write_all("in", [self.exposed(rate, 30) for rate in frames])
        starless = stars(2.2) < 0.02
        for how in ("flux", "local"):
            got = self.stack(f"in --normalize {how} --method robust --weight noise").pixels
            self.assert_near(slope_against(got[starless], GALAXY[starless]) / 3000, 1, 0.015)
            self.assert_near(np.median((got - 3000 * GALAXY)[starless]), 1100, 3)

    def test_a_nebula_that_fills_the_frame_is_not_taken_for_sky(self) -> None:
        light = stars(count=15) + 40 + 8 * texture(6)
        glows = (20 + 0 * X, 60 + X / 8 + Y / 10)
        self.write_all(
            "in", [self.exposed(clear * light + glow, 100) for clear, glow in zip((1, 0.7), glows)]
        )
        self.assert_near(slope_against(self.stack("in --normalize local").pixels, 100 * light), 1, 0.015)

    def test_faint_stars_and_hot_pixels_do_not_mislead_the_gain(self) -> None:
        for index, seconds in enumerate((20, 180, 20)):
            self.write(f"faint/{index}", self.exposed(10 + 0.03 * stars(), seconds), EXPTIME=seconds)
        got = self.stack(f"faint {FLUX}")
        self.assertEqual(got.left_out(), [])
        self.assert_near(slope_against(got.pixels, 0.6 * stars()), 1, 0.15)
        hot = 20000 * (self.random.random(X.shape) < 0.002)
        self.write_all("hot", [whole(self.exposed(10 + clear * stars(), 20) + hot) for clear in (1, 0.5)])
        got = self.stack("hot --normalize flux")
        self.assert_near(slope_against(got.pixels[hot == 0], 20 * stars()[hot == 0]), 1, 0.03)

    def test_each_colour_gets_its_own_gain_where_the_stars_show_it(self) -> None:
        tints = np.array([[1, 1, 1], [0.9, 0.75, 0.5]])[..., None, None]
        self.write_all("in", [self.exposed(tint * stars() + 20, 60) for tint in tints])
        got = self.stack("in --normalize flux").pixels
        self.assert_near([slope_against(channel, 60 * stars()) for channel in got], 1, 0.015)

    def test_local_evens_a_changing_sky_under_a_turning_field(self) -> None:
        for index in range(6):
            glow = 20 + index * (3 * X / WIDTH + 2 * (Y / HEIGHT) ** 2 + 2 * blob(170, 30, 45))
            self.write(f"in/{index}", self.exposed(stars(degrees=7 * index) + 30 * GALAXY + glow, 30))
        sky = stars(2.5) < 0.1

        def blotches(how: str) -> float:
            got = self.stack(f"in --align stars --reference in/0.fits --normalize {how}").pixels
            left = np.where(sky, got - 1100 - 900 * GALAXY, 0)
            return float(np.abs(left.reshape(6, 25, 8, 25).mean(axis=(1, 3))).max())

        self.assertGreater(blotches("offset"), 50)
        self.assertLess(blotches("local"), 10)

    def test_crowds_and_clouds_give_a_burst_no_cast(self) -> None:
        scene = np.array([110, 100, 90])[:, None, None] + 22 * texture(2)
        frames = []
        for index, gain in enumerate((1, 0.85, 1.15, 0.9, 1.1)):
            frame = scene.copy()
            cloud = (texture(10 + index)[:55] + index - 2 > 0).astype(float)
            frame[:, :55] = np.array([90, 130, 200])[:, None, None] * (1 - cloud) + 205 * cloud
            for left in self.random.integers(0, WIDTH - 16, 2 * index):
                frame[:, 105:, left : left + 16] = self.random.uniform(20, 200, (3, 1, 1))
            frames.append(whole(self.noisy(gain * frame, 2), 255))
        self.write_all("in", frames)
        got = self.stack("in --normalize flux").pixels
        self.assert_near((got - scene)[:, 60:100].mean(axis=(1, 2)), 0, 0.5)

    def test_a_shaken_photograph_keeps_its_contrast(self) -> None:
        scene = 120 + 25 * texture(4)
        self.write_all("in", [whole(self.noisy(one, 1), 255) for one in (scene, 0.8 * blurred(scene, 2))])
        got = self.stack("in --normalize flux").pixels
        self.assert_near(slope_against(got, (scene + blurred(scene, 2)) / 2), 1, 0.015)

    def test_a_planet_on_a_black_sky_keeps_its_brightness(self) -> None:
        for radius in (9, 45):
            frames = []
            for index, (clear, seeing) in enumerate(((1, 1), (0.6, 2), (0.8, 1.5), (1.1, 2.5))):
                disc = np.hypot(X - 100 - index, Y - 75) < radius
                frames.append(whole(self.noisy(180 * clear * blurred(disc, seeing) + 0.3, 0.8), 255))
            self.write_all("in", frames)
            self.assert_near(self.stack("in --normalize flux").pixels[73:78, 99:104].mean(), 180, 2)

    def test_a_dim_planet_in_a_blotchy_video_keeps_its_colour(self) -> None:
        colour = np.array([30, 40, 50])[:, None, None]
        disc = np.hypot(X - 100, Y - 75) < 16
        frames = []
        for index, (clear, seeing) in enumerate(((1, 1.5), (0.7, 3), (1.2, 2))):
            blotches = np.stack([0.7 * texture(3 * index + channel) for channel in range(3)])
            frames.append(whole(16 + blotches + clear * colour * blurred(disc, seeing), 255))
        self.write_all("in", frames)
        got = self.stack("in --normalize flux").pixels
        self.assert_near(got[:, 70:80, 95:105].mean(axis=(1, 2)), 16 + colour.ravel(), 2)

    def test_stars_that_are_not_aligned_still_give_a_rough_gain(self) -> None:
        moved = stars()[::-1, ::-1]
        for seconds, tolerance in ((60, 0.02), (15, 0.3)):
            self.write_all("in", [self.exposed(20 + stars(), 60), self.exposed(20 + moved, seconds)])
            got = self.stack("in --normalize flux").pixels
            self.assert_near(slope_against(got - 30 * stars(), 30 * moved), 1, tolerance)

    def test_a_replay_uses_the_stored_match_on_any_threads_and_budget(self) -> None:
        rates = [10 + stars(shift=1.3 * i) * (9 if i < 2 else 1) + i * X / 50 for i in range(4)]
        self.write_all("in", [self.exposed(rate, 40) for rate in rates])
        job = "in --align stars --normalize local --weight noise --method robust"
        first = self.stack(f"{job} --save-recipe job.cairn").pixels
        np.testing.assert_array_equal(self.stack(f"{job} --threads 1 --memory 1M").pixels, first)
        np.testing.assert_array_equal(self.stack("job.cairn", "replay").pixels, first)
        recipe = self.path("job.cairn")
        recipe.write_text(recipe.read_text().replace('"field": "0 ', '"field": "5000 '))
        self.assertFalse(np.array_equal(self.stack("job.cairn", "replay").pixels, first, equal_nan=True))

    def test_the_maximum_of_turned_frames_has_no_cross(self) -> None:
        turns = np.arange(-8, 9) * 0.3
        self.write_all("in", [whole(self.noisy(2000 + 30 * stars(degrees=turn), 60)) for turn in turns])
        got = self.stack("in --method max --align stars --reference in/8.fits").pixels
        from_axes = np.minimum(abs(X - 100), abs(Y - 75))
        sky = (stars(2) < 0.05) & (abs(X - 100) < 90) & (abs(Y - 75) < 65)
        elsewhere = got[sky & (from_axes > 15)]
        self.assertLess(abs(got[sky & (from_axes < 3)].mean() - elsewhere.mean()), 0.12 * elsewhere.std())


if __name__ == "__main__":
    unittest.main()
