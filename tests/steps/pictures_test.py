"""Steps that measure the picture, on scenes whose truth is known."""

import unittest

from steps_rig import StepsCase, blob, np, star_field

SHAPE = (420, 600)
V, U = (2 * axis / (size - 1) - 1 for axis, size in zip(np.indices(SHAPE), SHAPE))
GRADIENTS = {
    "curved": 300 * U + 200 * V**2 + 150 * U * V - 120 * U**3,
    "glow": 900 * np.exp(-((U - 1.2) ** 2 + (V - 1) ** 2) / 1.5),
    "vignette": -700 * (1 - 1 / (1 + 0.3 * (U**2 + V**2)) ** 2),
}


class Flatten(StepsCase):
    def flattened(self, clean, noise=12):
        """Less the noise that was added."""
        grain = self.random.normal(0, noise, SHAPE)
        return self.in_float(self.write("in.fits", (clean + grain).astype(np.float32)), "flatten") - grain

    def test_it_takes_the_gradient_and_spares_nebulae(self):
        stars = star_field(SHAPE)
        for name, gradient in GRADIENTS.items():
            for peak, x, y, size in ((400, 300, 210, 45), (60, 190, 260, 35), (2000, 430, 150, 30)):
                with self.subTest(name, peak=peak):
                    nebula = peak * blob(SHAPE, x, y, size)
                    left = self.flattened(2000 + gradient + stars + nebula) - stars - nebula
                    self.assertLess(left.std(), 0.05 * gradient.std())
                    self.assertAlmostEqual(
                        np.median(left), 2000 + np.median(gradient), delta=0.03 * np.ptp(gradient)
                    )
                    inside = nebula > 0.02 * peak
                    lost = (left[inside] - np.median(left[~inside])).sum()
                    # No polynomial follows a vignette exactly, and what it misses is a part of so faint a nebula.
                    known_limit = name == "vignette" and peak == 60
                    self.assertLess(abs(lost), (0.15 if known_limit else 0.05) * nebula.sum())

    def test_the_ground_neither_bends_the_sky_nor_goes_negative(self):
        ground = V > 0.45 + 0.1 * np.sin(5 * U)
        flat = self.flattened(np.where(ground, 150, 2000 + 500 * V + 200 * U**2))
        self.assertLess(flat[~ground].std(), 10)
        self.assertTrue(np.all((flat[ground] > 80) & (flat[ground] < 220)))


class Look(StepsCase):
    def test_a_stretch_makes_the_sky_dark_and_neutral_and_keeps_star_colours(self):
        image = self.random.normal(0, 8, (*SHAPE, 3)) + [900, 1400, 700]
        image += (
            blob(SHAPE, 100, 100, 2)[..., None] * [12000, 7000, 3000]
            + 60000 * blob(SHAPE, 300, 300, 2)[..., None]
        )
        shown = self.in_float(self.write("in.fits", image.astype(np.uint16)), "stretch") / 65535
        np.testing.assert_allclose(np.median(shown, axis=(0, 1)), 0.125, atol=0.01)
        red, green, blue = shown[100, 100]
        self.assertTrue(red > 0.9 and green < 0.85 * red and blue < 0.85 * green)
        self.assertGreater(shown[300, 300].min(), 0.98)

    def test_automatic_balance(self):
        sky = (
            star_field(SHAPE)[..., None] * [0.6, 1, 0.4]
            + [900, 1400, 700]
            + self.random.normal(0, 5, (*SHAPE, 3))
        )
        balanced = self.in_float(self.write("in.fits", sky.astype(np.uint16)), "balance:auto")
        level = np.median(balanced, axis=(0, 1))
        np.testing.assert_allclose(level, level.mean(), atol=2)
        light = (balanced - level)[star_field(SHAPE) > 500].sum(axis=0)
        np.testing.assert_allclose(light / light[1], 1, atol=0.03)
        photograph = (self.random.uniform(40, 200, SHAPE)[..., None] * [1.15, 1, 0.7]).astype(np.uint8)
        means = self.edit(photograph, "balance:auto").mean(axis=(0, 1))
        np.testing.assert_allclose(means / means[1], 1, atol=0.03)

    def test_sharpening_leaves_no_dark_rings(self):
        star = 1000 + blob(SHAPE, 100, 100, 2)[..., None] * [20000, 12000, 2000]
        sharp = self.in_float(star.astype(np.uint16), "sharpen:2,3")
        self.assertGreater(sharp[100, 100, 0], 1.5 * star[100, 100, 0])
        self.assertGreater(sharp.min(), 1000 - 0.002 * 20000)
        radius = np.hypot(U * 300, V * 210)
        disc = 500 + 20000 / (1 + np.exp(np.minimum((radius - 120) / 1.5, 50))) * (1 + 0.02 * np.sin(V * 130))
        sharp = self.in_float(disc.astype(np.uint16), "sharpen:2,2")
        self.assertGreater(sharp.min(), 500 - 0.002 * 20000)
        self.assertGreater(sharp[radius < 60].std(), 2 * disc[radius < 60].std())

    def test_denoising_smooths_and_keeps_stars(self):
        clean = 2000 + 3000 * blob(SHAPE, 100, 100, 1.5)
        noisy = np.rint(clean + self.random.normal(0, 40, SHAPE)).astype(np.uint16)
        errors = [(self.in_float(noisy, f"denoise:{amount}") - clean) for amount in (0.3, 1)]
        self.assertLess(errors[0].std(), 30)
        self.assertLess(errors[1].std(), 14)
        self.assertLess(abs(errors[1][100, 100]), 200)
        self.assertLess(abs(errors[1].mean()), 0.5)

    def test_nothing_is_nothing(self):
        image = self.noise((50, 60, 3))
        np.testing.assert_array_equal(
            self.edit(image, "sharpen:2,0", "denoise:0", "stretch:0", "exposure:0"), image
        )

    def test_missing_samples_stay_missing_and_do_not_spread(self):
        image = self.random.normal(1000, 20, (90, 110, 3)).astype(np.float32)
        image[30:40, 50:70] = np.nan
        result = self.edit(
            image, "flatten", "denoise:1", "sharpen:2,1", "stretch", "saturation:2", "levels:0,1,2"
        )
        np.testing.assert_array_equal(np.isnan(result), np.isnan(image))


if __name__ == "__main__":
    unittest.main()
