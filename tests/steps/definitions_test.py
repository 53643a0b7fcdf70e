"""Steps that NumPy, SciPy, astropy or a formula define."""

import unittest

from steps_rig import StepsCase, blob, fits, np, tifffile

same = np.testing.assert_array_equal
close = np.testing.assert_allclose


def to_light(value):
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def from_light(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


class Geometry(StepsCase):
    def test_crops_flips_and_right_angles_are_exact(self):
        for image in (self.noise((37, 52, 3)), self.noise((52, 37), np.uint8)):
            same(self.edit(image, "crop:3,5,20,11"), image[5:16, 3:23])
            same(self.edit(image, "flip:h"), image[:, ::-1])
            same(self.edit(image, "flip:v"), image[::-1])
            for degrees in (90, 180, 270, -90, 360):
                same(self.edit(image, f"rotate:{degrees}"), np.rot90(image, -degrees // 90))
            same(
                self.edit(image, "rotate:90", "crop:1,2,9,8", "flip:h"),
                np.rot90(image, -1)[2:10, 1:10][:, ::-1],
            )

    def test_any_angle_turns_clockwise_about_the_middle_and_keeps_the_light(self):
        image = (1000 * blob((81, 101), 80, 40, 2)).astype(np.float32)
        turned = self.edit(image, "rotate:30")
        self.assertTrue(np.isnan(turned[0, 0]))
        light = np.nan_to_num(turned)
        place = [
            (light * axis).sum() / light.sum() - (size - 1) / 2
            for axis, size in zip(np.indices(light.shape), light.shape)
        ]
        close(place, [15, 30 * np.cos(np.radians(30))], atol=0.02)
        close(light.sum(), image.sum(), rtol=0.002)

    def test_an_automatic_crop_takes_what_is_empty_and_no_more(self):
        image = self.random.uniform(1, 2, (80, 120)).astype(np.float32)
        same(self.edit(image, "crop:auto"), image)
        for empty in (np.nan, 0):
            framed = np.pad(image, ((3, 0), (7, 2)), constant_values=empty)
            same(self.edit(framed, "crop:auto"), image)
        straight = self.edit(image, "rotate:5", "crop:auto")
        self.assertTrue(np.isfinite(straight).all())
        self.assertGreater(straight.size, 0.78 * image.size)
        planet = (200 * blob((80, 120), 60, 40, 6)).astype(np.uint8)
        same(self.edit(planet, "crop:auto"), planet)

    def test_resizing_follows_a_slope_and_averages_fine_detail(self):
        y, x = np.indices((60, 90))
        for width in (30, 45, 200):
            ratio = 90 / width
            resized = self.edit((3.0 * x + 10).astype(np.float32), f"resize:{width}")
            self.assertEqual(resized.shape, (round(60 / ratio), width))
            close(resized[5, 6:-6], 3 * ((np.arange(width)[6:-6] + 0.5) * ratio - 0.5) + 10, atol=0.01)
        chequers = (100.0 * ((x + y) % 2)).astype(np.float32)
        close(self.edit(chequers, "resize:18")[2:-2, 2:-2], 50, atol=1)

    def test_sky_coordinates_and_distortion_follow(self):
        from astropy.wcs import WCS

        base = {
            "CTYPE1": "RA---TAN-SIP",
            "CTYPE2": "DEC--TAN-SIP",
            "CRVAL1": 83.6,
            "CRVAL2": 22.0,
            "CRPIX1": 31.5,
        }
        base |= {"CRPIX2": 52.25, "A_ORDER": 2, "B_ORDER": 2, "A_2_0": 4e-4, "A_1_1": -3e-4, "B_0_2": 5e-4}
        forms = [
            {"CD1_1": -4e-4, "CD1_2": 1e-4, "CD2_1": 1e-4, "CD2_2": 4e-4},
            {"CDELT1": -4e-4, "CDELT2": 4e-4, "CROTA2": 20},
        ]

        def star_on_sky(name):
            data, header = fits.getdata(self.folder / name, header=True)
            light = np.nan_to_num(data)
            y, x = ((light * axis).sum() / light.sum() for axis in np.indices(light.shape))
            return WCS(header).all_pix2world([[x, y]], 0)[0]

        for form in forms:
            for order in ("BOTTOM-UP", "TOP-DOWN"):
                header = fits.Header(base | form | {"ROWORDER": order})
                path = self.write("in.fits", blob((90, 120), 88, 61, 2.5).astype(np.float32), header)
                for steps in (
                    ["rotate:90"],
                    ["flip:v", "crop:9,4,100,70"],
                    ["rotate:-17", "flip:h", "resize:90"],
                ):
                    self.edit(path, *steps, out="out.fits")
                    close(
                        star_on_sky("out.fits"),
                        star_on_sky("in.fits"),
                        atol=1.2e-5,
                        rtol=0,
                        err_msg=str(steps),
                    )

    def test_the_pixel_size_follows(self):
        path = self.write(
            "in.tif", self.noise((40, 60)), imagej=True, resolution=(4, 2), metadata={"unit": "um"}
        )
        self.edit(path, "rotate:90", "resize:20")
        with tifffile.TiffFile(self.folder / "out.tif") as saved:
            close(
                [np.divide(*saved.pages[0].tags[tag].value) for tag in ("XResolution", "YResolution")], [1, 2]
            )


class Tones(StepsCase):
    def test_levels_are_the_formula(self):
        image = self.noise((40, 300))
        for black, white, gamma in ((0.1, 0.8, 1), (0, 1, 2.2), (0.02, 0.3, 0.4)):
            wanted = 65535 * np.clip((image / 65535 - black) / (white - black), 0, 1) ** (1 / gamma)
            close(self.in_float(image, f"levels:{black},{white},{gamma}"), wanted, atol=0.1)

    def test_gains_work_on_light(self):
        image = self.noise((40, 60, 3))
        close(
            self.in_float(image, "exposure:-1.5"),
            65535 * from_light(to_light(image / 65535) / 2**1.5),
            atol=1,
        )
        close(
            self.in_float(image, "balance:2,1,0.5"),
            65535 * from_light(to_light(image / 65535) * [2, 1, 0.5]),
            atol=1,
        )
        linear = self.write("in.fits", image)
        same(self.in_float(linear, "exposure:1", "balance:1,0.5,2"), image * np.array([2.0, 1, 4]))

    def test_a_list_is_rounded_once(self):
        image = self.noise((30, 30), np.uint8)
        same(self.edit(self.write("in.fits", image), "exposure:-6", "exposure:6"), image)
        frames = [
            self.write(f"frames/{n}.fits", np.full((8, 8), value, np.uint16))
            for n, value in enumerate((1, 2, 2, 2))
        ]
        self.cairn("stack", *frames, "-o", "out.tif", "--then", "exposure:3", "--overwrite")
        same(self.read("out.tif"), 14)

    def test_saturation_degreen_and_threshold(self):
        image = self.noise((30, 40, 3)).astype(np.float64)
        stored = image.astype(np.uint16)
        grey = (image @ [0.299, 0.587, 0.114])[..., None]
        for factor in (0, 1, 1.7):
            close(self.in_float(stored, f"saturation:{factor}"), grey + factor * (image - grey), atol=0.03)
        wanted = image.copy()
        wanted[..., 1] = np.minimum(image[..., 1], (image[..., 0] + image[..., 2]) / 2)
        same(self.in_float(stored, "degreen"), wanted)
        level = stored[3, 3, 0]
        same(self.edit(stored, f"threshold:{level}"), 65535 * (stored > level))

    def test_colours_add_each_channels_range(self):
        channels = self.random.integers(0, 1200, (4, 20, 30)).astype(np.uint16)
        path = self.write("in.tif", channels, imagej=True, metadata={"axes": "CYX"})
        shown = self.edit(
            path, "colours:blue=100-900,green=0-1000,off,magenta=0-2000", flags=["--depth", "8"]
        )
        blue, green, magenta = (
            np.clip((channels[0] - 100.0) / 800, 0, 1),
            np.minimum(channels[1] / 1000, 1),
            channels[3] / 2000,
        )
        close(shown, 255 * np.dstack([magenta, green, np.minimum(blue + magenta, 1)]), atol=0.51)

    def test_a_scale_bar_has_a_round_length(self):
        path = self.write(
            "in.tif", np.zeros((300, 400), np.uint8), imagej=True, resolution=(4, 4), metadata={"unit": "um"}
        )
        drawn = self.edit(path, "scalebar")
        self.assertEqual((drawn == 255).sum(axis=1).max(), 20 * 4)
        self.assertFalse(drawn[:250].any() or drawn[:, :280].any())


if __name__ == "__main__":
    unittest.main()
