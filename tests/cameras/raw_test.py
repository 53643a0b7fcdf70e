"""What DNG files say of themselves, and cameras that LibRaw may not know."""

import struct
import unittest

from cameras_rig import FilesCase, np

XYZ_TO_SRGB = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057]
HEIGHT, WIDTH = 96, 128
Y, X = np.mgrid[:HEIGHT, :WIDTH]
COLOURS = np.array([6000, 12000, 3000])
EVEN = COLOURS[Y % 2 + X % 2]
FILTER = [(33421, "H", 2, (2, 2)), (33422, "B", 4, bytes([0, 1, 1, 2]))]


def ratios(*values):
    return [part for value in values for part in (round(value * 10000), 10000)]


def opcodes(tag, *bodies, optional=1):
    listed = b"".join(
        struct.pack(">4I", code, 0x01030000, optional, len(body)) + body for code, body in bodies
    )
    return (tag, 7, len(listed) + 4, struct.pack(">I", len(bodies)) + listed)


class RawTest(FilesCase):
    def sensor(self, name, samples, tags):
        return self.write(
            name,
            np.rint(samples).astype(np.uint16),
            photometric=32803,
            metadata=None,
            subfiletype=0,
            extratags=FILTER + tags,
        )

    def developed(self, samples, *tags):
        own = [
            (271, "s", 0, "Test"),
            (272, "s", 0, "Cam"),
            (50706, "B", 4, bytes([1, 4, 0, 0])),
            (50717, "I", 1, 65535),
            (50721, "2i", 9, ratios(*XYZ_TO_SRGB)),
            (50728, "2I", 3, ratios(1, 1, 1)),
            (50778, "H", 1, 21),
        ]
        return self.stack(self.sensor("a.dng", samples, own + list(tags)), "--depth", "32f")

    def assert_even(self, picture, colours=COLOURS, share=0.005):
        np.testing.assert_allclose(picture[3:-3, 3:-3] / colours, 1, atol=share)

    def test_the_default_crop_keeps_the_colours_in_place(self):
        scene = EVEN * (1 + X / 100 + Y / 200)
        cropped = self.developed(scene, (50719, "I", 2, (5, 3)), (50720, "I", 2, (100, 80)))
        self.assertEqual(cropped.shape, (80, 100, 3))
        self.assert_same(cropped[3:-3, 3:-3], self.developed(scene)[6:80, 8:102])

    def test_baseline_exposure_brightens(self):
        for stops in (1, -0.5):
            self.assert_even(self.developed(EVEN, (50730, "2i", 1, ratios(stops))), COLOURS * 2**stops)

    def test_pixels_that_are_not_square_become_so(self):
        picture = self.developed(EVEN * (1 + X / 100), (50718, "2I", 2, ratios(2, 1)))
        self.assertEqual(picture.shape, (HEIGHT, 2 * WIDTH, 3))
        ramp = 1 + ((np.arange(2 * WIDTH) + 0.5) / 2 - 0.5) / 100
        self.assert_even((picture / ramp[:, None])[:, 4:-4])

    def test_the_limit_of_linear_response_clips_nothing(self):
        self.assert_even(self.developed(np.full(X.shape, 60000), (50734, "2I", 1, ratios(0.8))), 60000)

    def test_gain_maps_even_out_the_shading(self):
        def gain(x, y, colour):
            return 1 + (3 - colour) * ((x - 0.4) ** 2 + (y - 0.5) ** 2)

        down, across = np.mgrid[0:1:25j, 0:1:33j]
        grid = struct.pack(">2I4d", 25, 33, 1 / 24, 1 / 32, 0, 0)
        shaded = EVEN / gain((X + 0.5) / WIDTH, (Y + 0.5) / HEIGHT, Y % 2 + X % 2)
        by_site = [
            (
                9,
                struct.pack(">8I", y, x, HEIGHT, WIDTH, 0, 1, 2, 2)
                + grid
                + struct.pack(">I", 1)
                + gain(across, down, x + y).astype(">f4").tobytes(),
            )
            for y, x in np.ndindex(2, 2)
        ]
        self.assert_even(self.developed(shaded, opcodes(51009, *by_site)))
        planes = gain(across[..., None], down[..., None], np.arange(3)).astype(">f4").tobytes()
        by_colour = struct.pack(">8I", 0, 0, HEIGHT, WIDTH, 0, 3, 1, 1) + grid + struct.pack(">I", 3) + planes
        self.assert_even(self.developed(shaded, opcodes(51022, (9, by_colour))))
        self.developed(shaded, opcodes(51022, (9, by_colour[:-4])))
        self.assertIn("gain map in it makes no sense", self.said)

    def test_a_radial_vignette_is_undone(self):
        radius = ((X + 0.5 - 64) ** 2 + (Y + 0.5 - 48) ** 2) / 80**2
        body = struct.pack(">7d", 0.6, 0.3, 0, 0, 0, 0.5, 0.5)
        self.assert_even(
            self.developed(EVEN / (1 + 0.6 * radius + 0.3 * radius**2), opcodes(51022, (3, body)))
        )

    def test_a_needed_opcode_that_is_not_applied_is_named(self):
        self.developed(EVEN, opcodes(51022, (1, bytes(68)), optional=0))
        self.assertIn("distortion is not applied", self.said)

    def test_stretching_does_not_darken_a_photograph(self):
        self.developed(EVEN * self.random.uniform(0.5, 3, X.shape))
        self.assertGreaterEqual(
            self.stack("a.dng", "--depth", 8, "--stretch").mean(), self.stack("a.dng", "--depth", 8).mean()
        )

    def test_only_an_unknown_camera_gets_a_warning(self):
        for model, known in (("ILCE-7M3", True), ("ILCE-7M99", False), ("ILCE-7", True)):
            self.stack(self.sensor("a.arw", EVEN // 4, [(271, "s", 0, "SONY"), (272, "s", 0, model)]))
            self.assertEqual(f"does not know the camera Sony {model}" not in self.said, known, self.said)

    def test_a_compression_that_is_too_new_is_named(self):
        path = self.sensor(
            "a.nef", EVEN // 4, [(271, "s", 0, "NIKON CORPORATION"), (272, "s", 0, "NIKON Z 9")]
        )
        whole = path.read_bytes().replace(
            struct.pack("<HHIH", 259, 3, 1, 1), struct.pack("<HHIH", 259, 3, 1, 34713)
        )
        path.write_bytes(whole[: -2 * EVEN.size] + b"\xff\x10\xff\x50" + whole[4 - 2 * EVEN.size :])
        self.assertIn("cannot decode Nikon's high-efficiency RAW", self.refusal(path))

    def test_real_files_are_from_known_cameras(self):
        for path in self.real("formats/raw").glob("CRW*"):
            self.assertEqual(self.stack(path).shape[-1], 3)
            self.assertNotIn("warning", self.said)


if __name__ == "__main__":
    unittest.main()
