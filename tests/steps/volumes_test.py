"""Volumes, thresholds and objects, against SciPy and scikit-image; and a microscope's files."""

import sys
import unittest

from steps_rig import StepsCase, blob, np, tifffile

try:
    from scipy import ndimage
    from skimage import filters, morphology
except ImportError as missing:
    print(f"Skipped: {missing}")
    sys.exit(77)

same = np.testing.assert_array_equal


def ball(radius, spacing=1):
    z, y, x = np.indices([2 * radius + 1] * 3) - radius
    return (z * spacing) ** 2 + y**2 + x**2 <= radius**2


def erode(volume, footprint):
    return ndimage.grey_erosion(volume, footprint=footprint, mode="constant", cval=volume.max())


def dilate(volume, footprint):
    return ndimage.grey_dilation(volume, footprint=footprint, mode="constant", cval=volume.min())


class Volumes(StepsCase):
    def smooth(self, shape, kind=np.uint8):
        field = ndimage.gaussian_filter(self.random.normal(size=shape), 1.3)
        return ((field - field.min()) / np.ptp(field) * (255 if kind == np.uint8 else 4000)).astype(kind)

    def test_balls_and_cubes(self):
        for kind in (np.uint8, np.uint16, np.float32):
            volume = self.smooth((9, 23, 31), kind)
            for radius in (0, 1, 3, 5):
                same(self.edit(volume, f"erode:{radius}:ball"), erode(volume, ball(radius)))
                same(
                    self.edit(volume, f"dilate:{radius}:cube"), dilate(volume, np.ones([2 * radius + 1] * 3))
                )
        opened, closed = dilate(erode(volume, ball(2)), ball(2)), erode(dilate(volume, ball(2)), ball(2))
        edges = dilate(volume, ball(2)) - erode(volume, ball(2))
        for name, wanted in {
            "open": opened,
            "close": closed,
            "tophat": volume - opened,
            "blackhat": closed - volume,
            "gradient": edges,
        }.items():
            same(self.edit(volume, f"{name}:2:ball"), wanted)

    def test_each_time_point_and_channel_is_a_volume_of_its_own(self):
        stack = self.smooth((2, 7, 2, 20, 25), np.uint16)
        described = {"axes": "TZCYX", "unit": "um", "spacing": 1.0}
        path = self.write("in.tif", stack, imagej=True, resolution=(2, 2), metadata=described)
        for shape, footprint in (("ball", ball(4)), ("sphere", ball(4, 2))):
            same(self.edit(path, f"erode:4:{shape}"), erode(stack, footprint[None, :, None]))
        self.assertNotIn("by itself", self.said)
        self.edit(path, "erode:4")
        self.assertIn("each slice by itself", self.said)

    def test_otsu_is_scikit_images(self):
        for kind in (np.uint8, np.uint16):
            volume = self.smooth((6, 40, 50), kind)
            volume[0] //= 3
            same(
                self.edit(volume, "threshold:otsu"),
                np.iinfo(kind).max * (volume > filters.threshold_otsu(volume)),
            )
        floats = self.random.normal(0.3, 0.1, (60, 70)).astype(np.float32)
        same(self.edit(floats, "threshold:otsu"), floats > filters.threshold_otsu(floats))

    def test_holes_and_small_objects(self):
        for shape, share in (((70, 90), 0.55), ((70, 90), 0.35), ((9, 30, 40), 0.75), ((9, 30, 40), 0.08)):
            mask = self.random.random(shape) < share
            stored = (255 * mask).astype(np.uint8)
            same(self.edit(stored, "fill-holes"), 255 * ndimage.binary_fill_holes(mask))
            labels, _ = ndimage.label(mask, np.ones([3] * mask.ndim))
            same(self.edit(stored, "min-size:4"), 255 * (mask & (np.bincount(labels.ravel())[labels] >= 4)))

    def test_reconstruction(self):
        image = self.smooth((60, 80), np.uint16)
        for radius in (1, 4):
            disc = morphology.disk(radius)
            same(self.edit(image, f"open-rec:{radius}"), morphology.reconstruction(erode(image, disc), image))
            same(
                self.edit(image, f"close-rec:{radius}"),
                morphology.reconstruction(dilate(image, disc), image, "erosion"),
            )

    def test_a_chain_of_whole_steps_on_a_folder(self):
        volumes = [self.smooth((8, 30, 30)) for _ in range(2)]
        for number, volume in enumerate(volumes):
            self.write(f"in/{number}.tif", volume)
        steps = ["flip:h", "open:1:ball", "threshold:otsu", "fill-holes", "crop:2,2,20,20"]
        self.cairn("edit", "in", "-o", "out", *(f"--then={step}" for step in steps))
        for number, volume in enumerate(volumes):
            opened = dilate(erode(volume[..., ::-1], ball(1)), ball(1))
            wanted = ndimage.binary_fill_holes(opened > filters.threshold_otsu(opened))
            same(self.read(f"out/{number}.tif"), 255 * wanted[:, 2:22, 2:22])


class Microscope(StepsCase):
    def test_a_range_of_slices_counts_at_every_time_point(self):
        stack = self.noise((3, 6, 10, 12))
        path = self.write("in.tif", stack, imagej=True, metadata={"axes": "TZYX"})
        self.cairn("stack", path, "--method", "max", "--frames", "2-4", "-o", "z.tif")
        same(self.read("z.tif"), stack[:, 1:4].max(axis=1))
        self.cairn(
            "stack", path, "--method", "max", "--along", "t", "--frames", "2-3", "--page", "5", "-o", "t.tif"
        )
        same(self.read("t.tif"), stack[1:3, 4].max(axis=0))
        self.assertIn("only 6 slices", self.cairn("stack", path, "--frames", "2-7", "-o", "no.tif", code=1))
        self.assertIn("--frames", self.cairn("stack", path, "--frames", "4-2", "-o", "no.tif", code=2))

    def test_colours_ranges_and_names_are_kept(self):
        ramp, off = np.arange(256, dtype=np.uint8), np.zeros(256, np.uint8)
        tables = [np.array([off, off, ramp]), np.array([ramp, ramp[::-1] // 2, ramp])]
        described = {
            "axes": "ZCYX",
            "LUTs": tables,
            "Ranges": (10, 200, 0, 100),
            "Labels": ["DAPI", "α-tubulin"] * 4,
        }
        for order in "<>":
            path = self.write(
                "in.tif",
                self.noise((4, 2, 10, 12), np.uint8),
                imagej=True,
                byteorder=order,
                metadata=described,
            )
            self.cairn("stack", path, "-o", "out.tif", "--overwrite")
            with tifffile.TiffFile(self.folder / "out.tif") as saved:
                kept = saved.imagej_metadata
            same(kept["LUTs"], tables)
            same(kept["Ranges"], 257 * np.array(described["Ranges"]))
            self.assertEqual(kept["Labels"], ["DAPI", "α-tubulin"])
        self.edit(path, "channels:off,yellow=5-50")
        with tifffile.TiffFile(self.folder / "out.tif") as saved:
            same(saved.asarray(), self.read("in.tif"))
            kept = saved.imagej_metadata
            self.assertEqual(
                (tuple(kept["Ranges"]), list(kept["LUTs"][1][:, -1]), int(kept["active"])),
                ((10, 200, 5, 50), [255, 255, 0], 1),
            )
        named = {"axes": "ZCYX", "Channel": {"Name": ["DAPI", "GFP"], "Color": [0x0000FFFF, 0x00FF00FF]}}
        self.cairn(
            "stack", self.write("in.ome.tif", self.noise((4, 2, 10, 12)), metadata=named), "-o", "ome.tif"
        )
        with tifffile.TiffFile(self.folder / "ome.tif") as saved:
            self.assertEqual(saved.imagej_metadata["Labels"], ["DAPI", "GFP"])
            same([table[:, -1] for table in saved.imagej_metadata["LUTs"]], [[0, 0, 255], [0, 255, 0]])

    def test_a_drifting_series_is_saved_still_with_its_axes(self):
        places = self.random.uniform(10, 150, (60, 2))
        drifts = [(0, 0), (2.5, -1), (5, 1.25), (7, 4)]
        sharp = np.array(
            [300 + sum(2000 * blob((160, 160), x + dx, y + dy, 2.2) for x, y in places) for dx, dy in drifts]
        )
        # The last slice is empty, and could not be aligned by itself.
        stack = 300 + (sharp[:, None, None] - 300) * np.reshape([0.5, 1, 0], (3, 1, 1, 1)) * np.reshape(
            [1, 0.4], (2, 1, 1)
        )
        described = {"axes": "TZCYX", "unit": "um", "spacing": 2.0, "finterval": 3.0}
        path = self.write(
            "in.tif", np.rint(stack).astype(np.uint16), imagej=True, resolution=(5, 5), metadata=described
        )
        self.cairn("align", path, "-o", "still.tif", "--align", "shift", "--crop", "common")
        with tifffile.TiffFile(self.folder / "still.tif") as saved:
            still = saved.asarray()
            self.assertEqual(
                (saved.series[0].axes, still.dtype, still.shape[:3]), ("TZCYX", np.uint16, (4, 3, 2))
            )
            self.assertEqual((saved.imagej_metadata["spacing"], saved.imagej_metadata["finterval"]), (2, 3))
        self.assertLess(np.ptp(still, axis=0)[..., 3:-3, 3:-3].max(), 60)
        self.assertGreater(still.shape[-1], 150)
        self.cairn("replay", "still.tif", "-o", "again.tif")
        same(self.read("again.tif"), still)

        for number, frame in enumerate(sharp):
            self.write(f"frames/{number}.tif", np.rint(frame).astype(np.uint16))
        self.cairn("align", "frames", "-o", "moved", "--crop", "common")
        self.assertLess(
            np.ptp([self.read(f"moved/{number}.tif") for number in range(4)], axis=0)[3:-3, 3:-3].max(), 60
        )


if __name__ == "__main__":
    unittest.main()
