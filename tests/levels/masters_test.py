"""Masters from other programs, and those that do not suit the lights."""

import unittest

from levels_rig import HEIGHT, WIDTH, StackCase, X, Y, blob, dng_bytes, np, png_bytes, whole

GLOW = np.rint(80 * blob(20, 10, 25))
SHADING = 1 - 0.3 * ((X - 80) ** 2 + (Y - 50) ** 2) / 150**2


class Masters(StackCase):
    def test_fits_rows_are_matched_as_they_are_stored(self) -> None:
        self.write("dark", whole(100 + GLOW))
        self.write("flat", SHADING)
        self.write("in/0", 100 + GLOW + 1000 * SHADING, ROWORDER="TOP-DOWN")
        self.assert_near(
            self.stack("in --dark dark.fits --flat flat.fits").pixels, 1000 * SHADING.mean(), 0.01
        )

    def test_a_cameras_files_are_matched_as_the_sensor_lay(self) -> None:
        self.path("light.png").write_bytes(png_bytes(110 + GLOW, 1))
        self.path("turned.png").write_bytes(png_bytes(110 + GLOW, 3))
        for orientation in (3, 6, 8):
            self.path(f"{orientation}.png").write_bytes(png_bytes(10 + GLOW, orientation))
            self.assert_near(self.stack(f"light.png turned.png --dark {orientation}.png").pixels, 100, 0)
        self.path("1.png").write_bytes(png_bytes(10 + GLOW, 1))
        refused = self.attempt("stack light.png --dark 1.png --dark 3.png -o no.fits")
        self.assertIn("3.png: this dark is stored another way up", refused.stderr)

    def test_hot_pixels_show_that_a_dark_is_upside_down(self) -> None:
        dark = 100 + GLOW
        dark[self.random.integers(0, HEIGHT, 60), self.random.integers(0, WIDTH, 60)] += 3000
        self.write("light", whole(dark + 1000))
        self.write("dark", whole(dark[::-1]))
        got = self.stack("light.fits --dark dark.fits")
        self.assert_near(got.pixels, 1000, 0)
        self.assertIn("upside down", got.said)

    def test_a_master_in_sensor_units_calibrates_raw_lights_or_is_refused(self) -> None:
        self.path("light.dng").write_bytes(dng_bytes(512 + GLOW + 600, 512, 16383))
        self.path("dark.dng").write_bytes(dng_bytes(512 + GLOW, 512, 16383))
        for master in ((512 + GLOW) / 65535, whole(512 + GLOW)):
            self.write("master", master, ROWORDER="TOP-DOWN")
            got = self.stack("light.dng --dark master.fits --debayer none")
            self.assert_near(got.pixels, 600 * 65535 / (16383 - 512), 0.1)
        self.write("master", whole(4 * (512 + GLOW)))
        self.assertIn(
            "units are unknown", self.attempt("stack light.dng --dark master.fits -o no.fits").stderr
        )
        self.assertIn("dark is RAW data", self.attempt("stack master.fits --dark dark.dng -o no.fits").stderr)

    def test_a_float_master_of_an_8_bit_camera_keeps_its_numbers(self) -> None:
        self.write("light", whole(110 + GLOW, 255))
        self.write("dark", 10 + GLOW)
        self.assert_near(self.stack("light.fits --dark dark.fits").pixels, 100, 0)

    def test_a_dark_that_is_brighter_than_the_lights_is_named(self) -> None:
        self.write("light", whole(350 + GLOW))
        for level, named in ((3200, True), (355, False)):
            self.write("dark", whole(level + GLOW))
            self.assertEqual("dark.fits is brighter" in self.stack("light.fits --dark dark.fits").said, named)

    def test_flats_without_a_bias_or_dark_get_a_warning(self) -> None:
        self.write("light", whole(500 + 1000 * SHADING))
        self.write_all("flats", [whole(500 + 20000 * SHADING)] * 3)
        self.write("zero", whole(500 + 0 * GLOW))
        self.assertIn("no bias or dark", self.stack("light.fits --flat flats").said)
        self.assertIn("no bias or flat-dark", self.stack("light.fits --flat flats --dark zero.fits").said)
        self.assertNotIn("no bias", self.stack("light.fits --flat flats --bias zero.fits").said)

    def test_a_flat_that_says_it_is_corrected_keeps_its_numbers(self) -> None:
        self.write("light", 500 + 1000 * SHADING)
        self.write("zero", whole(500 + 0 * GLOW))
        self.write("flat", 0.05 * SHADING, HISTORY="Calibrated with a master bias")
        got = self.stack("light.fits --flat flat.fits --bias zero.fits")
        self.assert_near(got.pixels, 1000 * SHADING.mean(), 0.01)

    def test_a_dark_of_another_exposure_is_scaled_only_when_matching(self) -> None:
        bias = 500 + (7 * X + 3 * Y) % 11
        self.write("light", whole(bias + 2 * GLOW + 1000), EXPTIME=120)
        self.write("bias", whole(bias))
        job = "light.fits --dark dark.fits --bias bias.fits"
        for dark in (5 * GLOW, bias + 5 * GLOW):
            self.write("dark", whole(dark), EXPTIME=300)
            got = self.stack(f"{job} --match-calibration")
            self.assert_near(got.pixels, 1000, 0.01)
            self.assertIn("scaled by 0.4", got.said)
        self.assert_near(self.stack(job).pixels, 1000 - 3 * GLOW, 0)


if __name__ == "__main__":
    unittest.main()
