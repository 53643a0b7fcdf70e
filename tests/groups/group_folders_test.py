"""Folders as microscopes and phones fill them, from the drop to the picture."""

import shutil
import subprocess
import unittest

import numpy as np
import tifffile
from group_rig import Case, noisy, photo, spot, view
from PIL import Image
from scipy import ndimage


def slices(stem, count=8):
    """Two cells, each near its own depth. The first slices hold only noise."""
    cells = ((60, 50, count - 4), (140, 110, count - 2))
    light = [
        sum(9000 * spot(x, y, 12) * np.exp(-((z - depth) ** 2)) for x, y, depth in cells)
        for z in range(count)
    ]
    return [photo(f"{stem}_z{z:03}.tif", 1000 + one) for z, one in enumerate(light)]


class Slices(Case):
    def test_each_volume_is_a_group(self):
        volumes = [slices(f"in/{stem}") for stem in ("a_t000", "a_t001", "b_t000")]
        plan = self.assert_groups(volumes, "in")
        self.assertEqual({group["scene"] for group in plan["groups"]}, {"microscope"})

    def test_a_camera_whose_names_start_with_z_takes_photographs(self):
        burst = [photo(f"in/Z{i:04}.tif", view(1, 2 * i), i) for i in range(4)]
        self.assertNotEqual(self.assert_groups([burst], "in")["groups"][0]["scene"], "microscope")

    def test_steps_see_them_as_one_volume(self):
        volume = np.array([tifffile.imread(path) for path in slices("in/cell")])
        self.cairn("stack", "in", "--along=none", "--then=erode:1:cube", "-o", "eroded.tif")
        np.testing.assert_array_equal(tifffile.imread("eroded.tif"), ndimage.minimum_filter(volume, 3))
        self.cairn("stack", "in", "--along=none", "--then=threshold:otsu", "-o", "mask.tif")
        self.assertFalse(tifffile.imread("mask.tif")[0].any())

    def test_a_bright_field_keeps_its_dark_cells(self):
        cells = np.random.default_rng(2).integers((15, 15), (185, 145), (8, 3, 2))
        for z, places in enumerate(cells):
            photo(f"in/z{z:02}.tif", 20000 - 12000 * np.max([spot(x, y, 6) for x, y in places], 0))
        self.cairn("stack", "in", "--auto", "-o", "out.tif")
        self.assertLess(tifffile.imread("out.tif")[cells[..., 1], cells[..., 0]].max(), 12000)


class Figures(Case):
    def setUp(self):
        super().setUp()
        self.volume = np.array([noisy(200 + 3000 * spot(60 + 30 * z, 80, 12)) for z in range(4)])
        tifffile.imwrite(
            "in.tif", self.volume, imagej=True, resolution=(2, 2), metadata={"axes": "ZYX", "unit": "um"}
        )

    def picture(self, *words):
        self.cairn("stack", "in.tif", "--method=max", "--depth=8", "-o", "out.png", "--overwrite", *words)
        return np.asarray(Image.open("out.png"))[..., 0]

    def test_a_threshold_counts_in_stored_numbers_under_the_finish(self):
        mask = self.picture("--auto", "--align=none", "--finish", "--then=threshold:1000")
        np.testing.assert_array_equal(mask > 0, self.volume.max(0) > 1000)

    def test_a_scale_bar_leaves_the_range_alone(self):
        plain, marked = self.picture("--then=colours"), self.picture("--then=scalebar", "--then=colours")
        np.testing.assert_allclose(marked[:120].astype(int), plain[:120], atol=6)
        self.assertEqual(marked[140:].max(), 255)

    def test_aligned_projections_say_that_drift_over_time_stays(self):
        series = np.array([[noisy(view(1, 3 * time)) for _ in range(3)] for time in range(2)])
        tifffile.imwrite("series.tif", series, imagej=True, metadata={"axes": "TZYX"})
        said = self.cairn("stack", "series.tif", "--method=max", "--align=shift", "-o", "out.tif").stderr
        self.assertIn("drift over time stays", said)


class Leftovers(Case):
    def test_a_map_is_never_stacked_with_its_frames(self):
        frames = [tifffile.imread(photo(f"in/{i}.tif", view(1))) for i in range(4)]
        self.cairn("stack", "in", "--method=robust", "-o", "first.tif", "--rejection-map=in/map.tif")
        self.assertIn("1 earlier result", self.cairn("stack", "in", "-o", "out.tif").stderr)
        np.testing.assert_allclose(tifffile.imread("out.tif"), np.mean(frames, 0), atol=0.5)

    @unittest.skipUnless(shutil.which("ffmpeg"), "ffmpeg is missing")
    def test_a_live_photos_clip_is_passed_over(self):
        exif = Image.Exif()
        exif[272] = "Phone"
        Image.fromarray((view(1) / 200).astype(np.uint8)).save("IMG_1.jpg", exif=exif)
        subprocess.run(
            ["ffmpeg", "-loop", "1", "-i", "IMG_1.jpg", "-frames:v", "9", "IMG_1.mov"],
            check=True,
            capture_output=True,
        )
        self.assert_groups([["IMG_1.jpg"]], "IMG_1.jpg", "IMG_1.mov")

    def test_the_burnt_whites_of_photographs_bring_no_warning(self):
        for i in range(4):
            picture = (0.85 + 0.05 * i) * view(1, 2 * i) / 200 + 600 * spot(100 + 2 * i, 80, 4)
            Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(f"{i}.png")
        said = self.cairn(
            "stack", *(f"{i}.png" for i in (3, 0, 1, 2)), "--normalize=gain", "-o", "out.tif"
        ).stderr
        self.assertNotIn("clipped", said)

    def test_a_bright_planet_on_black_is_not_stretched(self):
        for i in range(4):
            photo(f"in/{i}.tif", 200 + 40000 * (spot(100, 80, 20) > 0.6))
        self.assertNotIn("black", self.cairn("stack", "in", "--auto", "-o", "out.jpg").stderr)
        self.assertAlmostEqual(np.asarray(Image.open("out.jpg"))[80, 100], 40200 / 257, delta=2)

    def test_a_drifting_planet_is_finished_whole(self):
        for i in range(12):
            disc = ndimage.gaussian_filter(1.0 * (spot(min(60 + 20 * i, 160), 80, 28) > 0.6), 1)
            photo(f"in/{i:02}.tif", 500 + disc * np.roll(view(2), min(20 * i, 100), 1))
        self.cairn("stack", "in", "--auto", "--finish", "--reference=in/00.tif", "-o", "out.tif")
        self.assertEqual(tifffile.imread("out.tif").shape, (160, 200))


if __name__ == "__main__":
    unittest.main()
