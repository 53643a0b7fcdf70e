"""Drizzle, comets, trails, exposure brackets and retouching."""

import re
import unittest

from methods_rig import MethodsCase, fits, np

# The rig comes first, since it skips the test where NumPy is missing.
# isort: split
import truths
from scipy import ndimage


def on_fine_grid(places):
    return 2 * places + 0.5 + 0.5j


class Drizzle(MethodsCase):
    SIZE = (240, 320)

    @classmethod
    def setUpClass(cls):
        cls.sky, cls.shifts = truths.dithered(cls.SIZE)

    def test_narrows_stars_keeps_their_flux_and_rejects_a_trail(self):
        frames = [frame.copy() for frame in self.sky.frames]
        frames[5][10] += 9000
        self.write_frames(frames)
        plain = self.stack_on(0, "--align=stars")
        fine = self.stack_on(0, "--align=stars", "--method=sigma", "--drizzle=2", "--drop=0.5")
        places = on_fine_grid(self.sky.places)
        self.assertEqual(fine.shape, (480, 640))
        self.assertLess(truths.star_width(fine, places, 6) / 2, truths.star_width(plain, self.sky.places, 3))
        flux = np.array([(truths.around(fine, place, 8) - 1000).sum() / 4 for place in places])
        self.assertAlmostEqual(np.median(flux / (2 * np.pi * 0.55**2 * self.sky.peaks)), 1, delta=0.02)
        self.assertLess(np.abs(fine[6:32, 20:-20].mean(1) - 1000).max(), 5)
        self.assert_replays(fine)

    def test_agrees_with_the_space_telescopes_drizzle(self):
        try:
            from drizzle import cdrizzle
        except ImportError:
            self.skipTest("python3-drizzle is missing")
        self.write_frames(self.sky.frames)
        fine = self.stack_on(0, "--align=stars", "--drizzle=2", "--drop=0.8")
        wanted, weights = (np.zeros(fine.shape, np.float32) for _ in range(2))
        y, x = np.indices(self.SIZE)
        for frame, shift in zip(self.sky.frames, self.shifts, strict=True):
            to = on_fine_grid(x + 1j * y - shift)
            cdrizzle.tdriz(
                frame.astype(np.float32),
                np.ones(self.SIZE, np.float32),
                np.dstack([to.real, to.imag]),
                wanted,
                weights,
                np.zeros(fine.shape, np.int32),
                pixfrac=0.8,
                kernel="square",
            )
        inner = np.s_[20:-20, 20:-20]
        self.assertLess(truths.spread((fine - wanted)[inner]), 0.02 * truths.spread(wanted[inner] - 1000))

    def test_a_colour_sensor_leaves_no_grid(self):
        gains = np.tile([[0.6, 1], [1, 0.8]], (120, 160))
        for index, frame in enumerate(self.sky.frames):
            self.write(
                f"in/{index:03}.fits",
                (frame * gains).astype(np.uint16),
                fits.Header({"BAYERPAT": "GBRG", "ROWORDER": "BOTTOM-UP"}),
            )
        fine = self.stack_on(0, "--align=stars", "--drizzle=2", "--drop=1")[16:28, 20:-20]
        np.testing.assert_allclose(np.sort(fine.mean((0, 1))), [600, 800, 1000], atol=3)
        self.assertLess(fine.std((0, 1)).max(), 15)

    def test_is_suggested_and_warns_of_holes(self):
        self.write_frames(self.sky.frames)
        self.stack("--auto")
        self.assertIn("--drizzle", self.said)
        self.stack("--align=stars", "--drizzle=3", "--drop=0.1")
        self.assertIn("left holes", self.said)


class Comets(MethodsCase):
    @classmethod
    def setUpClass(cls):
        cls.sky, cls.truth = truths.comet((300, 400))

    def test_head_and_stars_are_both_sharp(self):
        self.write_frames(self.sky.frames, timed=True)
        stars = self.sky.places[truths.inside(self.sky.places, (300, 400), 12)]
        for clicks in ([], ["--comet=160,139,240,161"]):
            with self.subTest(clicks):
                result = self.stack_on(7, "--align=comet", "--method=sigma", *clicks)
                self.assertAlmostEqual(
                    (result[150, 200] - 2000) / (self.truth[150, 200] - 2000), 1, delta=0.1
                )
                kept = (truths.peaks_at(result, stars) - 2000) / (truths.peaks_at(self.truth, stars) - 2000)
                self.assertGreater(np.median(kept), 0.9)
                self.assertLess(np.abs(truths.smooth(result - self.truth, 3)[30:-30, 30:-30]).max(), 100)
        self.assert_replays(result)

    def test_a_sky_stack_says_that_it_loses_one(self):
        self.write_frames(self.sky.frames, timed=True)
        self.stack("--align=stars", "--method=sigma")
        self.assertIn("--align comet", self.said)

    def with_hot_pixels(self, frames):
        hot = (self.random.random((300, 400)) < 0.002) * self.random.uniform(2e3, 3e4, (300, 400))
        dithered = (np.roll(frame, self.random.integers(-9, 10, 2), (0, 1)) for frame in frames)
        return [(frame + hot).clip(0, 65535).astype(np.uint16) for frame in dithered]

    def test_hot_pixels_neither_hide_it_nor_pass_for_one(self):
        self.write_frames(self.with_hot_pixels(self.sky.frames[1::2]), timed=True)
        result = self.stack_on(3, "--align=comet", "--method=robust")
        head = truths.smooth(self.truth, 3)[150, 200] - 2000
        self.assertGreater(truths.smooth(result, 3)[135:165, 185:215].max() - 2000, 0.9 * head)
        still = truths.comet((300, 400), 7, 0)[0]
        self.write_frames(self.with_hot_pixels(still.frames), timed=True)
        self.stack("--align=stars", "--method=robust")
        self.assertNotIn("--align comet", self.said)

    def test_it_lies_in_one_place_in_every_filter(self):
        for index, frame in enumerate(self.sky.frames):
            cards = {"DATE-OBS": f"2025-03-01T22:{index:02}:00", "FILTER": "RGB"[index % 3], "OBJECT": "C/1"}
            self.write(f"in/{index:03}.fits", frame, fits.Header(cards))
        result = self.stack("--split=auto", "--align=comet", "--method=median")
        for channel in (0, 2):
            difference = np.nan_to_num(result[..., channel] - result[..., 1])
            self.assertLess(np.abs(truths.smooth(difference, 3)[120:180, 160:240]).max(), 150)

    def test_the_finish_keeps_its_green(self):
        self.write_frames([np.dstack([frame] * 3) for frame in self.sky.frames], timed=True)
        for alignment in ("stars", "comet"):
            self.stack("--auto", "--finish", f"--align={alignment}", out="out.tif")
            self.assertEqual("degreen" in self.cairn("info", "out.tif"), alignment == "stars")

    def test_frames_without_times_are_refused(self):
        self.write_frames(self.sky.frames)
        self.assertIn("time", self.cairn("stack", "in", "-o", "out.fits", "--align=comet", code=1))


class Trails(MethodsCase):
    def test_gaps_close_and_intruders_go(self):
        shape = {"size": (300, 450), "count": 11, "step": 1.3}
        made = truths.nightscape(**shape, gap=0.4)
        whole = np.max(truths.nightscape(**shape, gap=0.15, noise=0).frames, 0).astype(float)
        clean = np.max(truths.nightscape(**shape, gap=0.4, noise=0).frames, 0).astype(float)
        made.frames[4][60:62] += 9000
        made.frames[7][made.ground] += 5000
        self.write_frames(made.frames)
        result = self.stack("--method=trails")
        sky = ~ndimage.binary_dilation(made.ground | made.branches, iterations=10)
        sky[:20] = sky[:, :20] = sky[:, -20:] = False
        self.assertLess(np.median((result - clean)[60:62, 20:-20]), 900)
        self.assertLess(truths.spread((result - made.truth)[made.ground]), 120 / 2)
        stars, gaps = sky & (clean > 5500), sky & (whole > 5500) & (clean - 4000 < (whole - 4000) / 2)
        self.assertGreater(np.mean((result - 4000)[stars] > 0.7 * (clean - 4000)[stars]), 0.99)
        self.assertGreater(np.median((result - 4000)[gaps] / (whole - 4000)[gaps]), 0.9)
        self.assert_replays(result)

    def test_the_gap_of_a_missing_frame_closes_too(self):
        shape = {"size": (300, 450), "count": 11, "step": 1.3, "gap": 0.2}
        frames = truths.nightscape(**shape).frames
        clean = np.array(truths.nightscape(**shape, noise=0).frames, float)[:, 20:130, 20:-20] - 4000
        self.write_frames(frames[:5] + frames[6:])
        lost = (clean[5] > 1500) & (np.delete(clean, 5, 0).max(0) < clean[5] / 2)
        light = self.stack("--method=trails")[20:130, 20:-20] - 4000
        self.assertGreater(np.percentile(light[lost] / clean[5][lost], 25), 0.7)

    def test_a_knock_to_the_tripod_leaves_no_dots_beside_the_trails(self):
        shape = {"size": (300, 450), "count": 11, "step": 1.3, "gap": 0.2}
        frames = truths.nightscape(**shape).frames
        clean = np.array(truths.nightscape(**shape, noise=0).frames, float) - 4000
        frames[5] = np.roll(frames[5], 9, 0)
        self.write_frames(frames)
        sky = np.s_[20:130, 20:-20]
        beside = (np.roll(clean[5], 9, 0) > 1500) & (ndimage.maximum_filter(clean.max(0), 5) < 300)
        light = self.stack("--method=trails") - 4000
        self.assertGreater(beside[sky].sum(), 50)
        self.assertLess(np.median(light[sky][beside[sky]]), 400)
        self.assertIn("had moved for 005", self.said)

    def test_leaves_that_sway_leave_no_trails(self):
        made, random = truths.nightscape((300, 450), 11, 1.3, gap=0.4), np.random.default_rng(8)
        crown = np.zeros((300, 450), bool)
        crown[120:200, 10:80] = ndimage.gaussian_filter(random.normal(size=(80, 70)), 2) > 0.05
        crowns = [np.roll(crown, random.integers(-3, 4, 2), (0, 1)) for _ in made.frames]
        self.write_frames([frame + 3000 * own for frame, own in zip(made.frames, crowns, strict=True)])
        within = np.s_[135:185, 25:65]
        seldom = np.isin(np.sum(crowns, 0), (1, 2))[within]
        self.assertLess(np.mean(self.stack("--method=trails")[within][seldom] > 5500), 0.1)


class Brackets(MethodsCase):
    def setUp(self):
        super().setUp()
        frames, self.radiance = truths.bracket((240, 320))
        for index, (frame, time) in enumerate(zip(frames, (0.125, 1, 8), strict=True)):
            self.write(f"in/{index:03}.fits", frame, fits.Header({"EXPTIME": time}))

    def test_radiance_is_true_without_ghosts(self):
        result = self.stack_on(1, "--method=hdr")
        ratio = result / self.radiance
        ratio /= np.median(ratio[130:150])
        self.assertLess(np.percentile(np.abs(ratio[5:115, 181:] - 1), 99), 0.03)
        for x in (48, 96, 144):
            self.assertAlmostEqual(np.median(ratio[170:190, x - 10 : x + 10]), 1, delta=0.03)
        np.testing.assert_allclose(result[48, 64], result[48, 64, 0], rtol=0.01)
        self.assert_replays(result)

    def test_fusion_shows_both_ends_without_ghosts(self):
        green = self.stack_on(1, "--method=fuse")[..., 1]
        truth = np.log(self.radiance[..., 1])
        for part in (
            np.s_[10:110, 190:310],
            np.s_[130:230, 190:310],
            np.s_[150:210, 20:72],
            np.s_[150:210, 120:170],
        ):
            # Fusion evens out broad changes of light by design.
            details = [(one[part] - truths.smooth(one[part], 8)).ravel() for one in (green, truth)]
            self.assertGreater(np.corrcoef(details)[0, 1], 0.9)

    def test_fusion_leaves_no_halo_on_either_side_of_an_edge(self):
        # The filter tells two sides apart the better, the more they differ.
        for contrast, halo in ((4, 0.05), (12, 0.02), (40, 0.01)):
            scene = np.full((240, 320), 3000.0)
            scene[:120, 176:] *= contrast
            scene *= np.exp(0.05 * truths.texture(self.random, scene.shape))
            for index, time in enumerate((0.125, 1, 8)):
                frame = truths.noisy(self.random, time * scene, 5)
                self.write(f"in/{index:03}.fits", frame, fits.Header({"EXPTIME": time}))
            across = self.stack_on(1, "--method=fuse")[10:100].mean(axis=0)
            wall, window = across[20:80].mean(), across[270:].mean()
            self.assertAlmostEqual(across[160:176].mean() / wall, 1, delta=halo)
            self.assertAlmostEqual(across[176:192].mean() / window, 1, delta=halo)
            # The window stays the brighter, but by less than any one frame would show.
            self.assertTrue(1.2 < window / wall < 0.85 * contrast ** (1 / 2.2), (contrast, window / wall))

    def test_is_chosen_for_a_bracket(self):
        self.stack("--auto")
        self.assertIn("radiance from the exposures", self.said)
        said = self.cairn("stack", "in", "-o", "local.fits", "--auto", "--align=local", code=2)
        self.assertIn("Align them by features", said)

    def test_its_printed_command_names_no_frame_to_take_the_movers_from(self):
        self.stack("--method=hdr", "--align=shift", "--skip-bad")
        self.assertNotIn("--reference", self.cairn("replay", "out.fits", "-o", "x.fits", "--print-command"))

    def test_a_stroke_from_a_clipped_frame_keeps_the_highlights(self):
        result = self.stack_on(1, "--method=hdr", "--retouch=002.fits:30:250,60")
        ratio = result / self.radiance
        self.assertAlmostEqual(np.median(ratio[50:70, 240:260]) / np.median(ratio[130:150]), 1, delta=0.03)
        self.assertIn("Paint from a darker frame", self.said)

    def test_a_mover_that_clips_leaves_no_rim(self):
        scene = 3000 * np.exp(0.2 * truths.texture(self.random, (240, 320)))
        disc = truths.smooth(1.0 * (np.hypot(*np.mgrid[-120:120, -160:160]) < 30), 0.7)
        for index, time in enumerate((0.125, 1, 8)):
            frame = truths.noisy(self.random, time * (scene + 12000 * disc * (time == 8)), 5)
            self.write(f"in/{index:03}.fits", frame, fits.Header({"EXPTIME": time}))
        ratio = self.stack_on(1, "--method=hdr") / scene
        self.assertLess(np.abs(ratio / np.median(ratio) - 1).max(), 0.03)


class Retouching(MethodsCase):
    def test_a_stroke_paints_from_its_frame_under_any_method(self):
        frames = [self.noise((80, 120)) for _ in range(5)]
        self.write_frames(frames)
        for method in ("mean", "median", "focus"):
            with self.subTest(method):
                plain = self.stack(f"--method={method}")
                result = self.stack(f"--method={method}", "--retouch=003.fits:10:30,40,60,40")
                np.testing.assert_array_equal(result[36:45, 30:61], frames[3][36:45, 30:61])
                np.testing.assert_allclose(result[52:], plain[52:], atol=0.5)
                self.assert_replays(result)

    def test_the_printed_command_takes_several_strokes(self):
        frames = [self.noise((80, 120)) for _ in range(3)]
        self.write_frames(frames)
        strokes = ["001.fits:10:30,40", "002.fits:10:90,40"]
        result = self.stack(*(f"--retouch={stroke}" for stroke in strokes))
        self.assertEqual((result[40, 30], result[40, 90]), (frames[1][40, 30], frames[2][40, 90]))
        command = self.cairn("replay", "out.fits", "-o", "x.fits", "--print-command")
        self.assertEqual(re.findall(r"--retouch '?([^' \n]+)", command), strokes)

    def test_frames_of_one_name_are_told_by_their_folders(self):
        frames = [self.noise((80, 120)) for _ in range(4)]
        (self.folder / "in").mkdir()
        self.write_frames(frames[:2], "in/100")
        self.write_frames(frames[2:], "in/101")
        for name in ("101/001.fits", "./in/101/001.fits"):
            result = self.stack(f"--retouch={name}:10:30,40")
            np.testing.assert_array_equal(result[38:43, 28:33], frames[3][38:43, 28:33])
        np.testing.assert_allclose(self.stack("--retouch=001.fits:10:30,40"), np.mean(frames, 0), atol=0.01)
        self.assertIn("several frames have that name", self.said)

    def test_a_stroke_on_a_focus_merge_takes_its_exposure(self):
        scene = 20000 * np.exp(0.3 * truths.texture(self.random, (160, 200)))
        self.write_frames([truths.noisy(self.random, gain * scene, 50) for gain in (1, 1, 0.7, 1, 1)])
        result = self.stack("--method=focus", "--retouch=002.fits:30:100,80")
        self.assertAlmostEqual(np.mean((result / scene)[70:90, 90:110]), 1, delta=0.01)

    def test_strokes_stay_behind_when_a_recipe_takes_other_frames(self):
        others = [self.noise((80, 120)) for _ in range(3)]
        self.write_frames([self.noise((80, 120)) for _ in range(3)])
        self.write_frames(others, "others")
        self.stack("--retouch=001.fits:10:30,40")
        self.cairn("replay", "out.fits", "others", "-o", "again.fits")
        np.testing.assert_allclose(self.read("again.fits"), np.mean(others, 0), atol=0.01)


class Glints(MethodsCase):
    def test_a_clipped_highlight_keeps_its_size_in_a_focus_merge(self):
        size, places = (200, 400), np.array([90 + 100j, 300 + 100j])
        scene = 0.1 * np.exp(0.3 * truths.texture(self.random, size))
        scene += truths.draw_stars(size, places, np.array([15, 70]))
        frames = []
        for radius in (12, 8, 4, 0, 4, 8):
            disc = np.hypot(*np.mgrid[-radius : radius + 1, -radius : radius + 1]) <= radius
            seen = ndimage.convolve(scene, disc / disc.sum()).clip(0, 1) ** 0.45
            frames.append(np.dstack([255 * seen] * 3).round().astype(np.uint8))
        self.write_frames(frames, suffix="tif")
        result = self.stack("--method=focus", "--depth=8", out="out.tif")
        for place in places:
            got, wanted = ((truths.around(one, place, 30) > 190).sum() for one in (result, frames[3]))
            self.assertAlmostEqual(got / wanted, 1, delta=0.2)
        np.testing.assert_array_equal(
            self.stack("--method=focus", "--depth=8", "--memory=1M", out="out.tif"), result
        )


class Refusals(MethodsCase):
    def test_options_that_cannot_go_together_say_why_before_any_work(self):
        for words in (
            "--drizzle=2 --method=focus",
            "--drizzle=2 --method=hdr --align=stars",
            "--mask=m.png",
            "--comet=1,2,3,4 --align=stars",
        ):
            with self.subTest(words):
                self.write_frames([self.noise((20, 20))] * 3)
                said = self.cairn("stack", "in", "-o", "out.fits", *words.split(), code=2)
                self.assertIn(words[2:6], said.lower())


if __name__ == "__main__":
    unittest.main()
