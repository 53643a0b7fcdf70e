"""Frames that must neither set a level nor win weight."""

import unittest

from levels_rig import Array, StackCase, X, Y, blob, np, stars, texture, whole

SKY = 20 + stars()


def padded(frame: Array, by: int) -> Array:
    return np.where((X < by) | (Y < by // 2), 0, frame).astype(frame.dtype)


class UnfitFrames(StackCase):
    def good(self, count: int = 4) -> list[Array]:
        return [self.exposed(20 + stars(shift=0.01 * index), 30) for index in range(count)]

    def blanks(self) -> dict[str, Array]:
        capped = self.exposed(0 * SKY, 30)
        return {"black": 0 * capped, "burnt": 0 * capped + 65535, "capped": capped}

    def test_a_blank_frame_is_named_and_changes_nothing(self) -> None:
        good = self.good()
        self.write_all("in", good)
        for name, blank in self.blanks().items():
            self.write(name, blank)
        for how in ("--normalize offset --weight noise", "--normalize gain", "--normalize local"):
            wanted = self.stack(f"in {how}").pixels
            for inputs in ("black.fits burnt.fits in capped.fits", "capped.fits in burnt.fits black.fits"):
                got = self.stack(f"{inputs} {how}")
                self.assertEqual(sorted(got.left_out()), ["black", "burnt", "capped"])
                self.assertIn("burnt.fits: it is saturated", got.said)
                np.testing.assert_array_equal(got.pixels, wanted)

    def test_calibration_does_not_hide_a_blank_frame(self) -> None:
        self.write_all("in", [self.blanks()["burnt"], self.blanks()["black"], *self.good()])
        self.write("dark", self.exposed(0 * SKY, 30))
        self.assertEqual(self.stack("in --dark dark.fits --weight noise").left_out(), ["0", "1"])

    def test_a_frame_without_samples_sets_no_level(self) -> None:
        self.write_all("in", [SKY * np.nan, *(frame + 100.0 * i for i, frame in enumerate(self.good()))])
        got = self.stack("in --normalize offset --weight noise --save-recipe job.cairn")
        self.assertIn("0.fits: all of its samples are missing", got.said)
        self.assert_near(np.median(got.pixels), 1102, 3)
        np.testing.assert_array_equal(self.stack("job.cairn", "replay").pixels, got.pixels)

    def test_dawn_sets_no_level_but_a_longer_exposure_does(self) -> None:
        self.write_all("in", self.good())
        self.write("dawn", self.exposed(SKY + 400, 30))
        self.write("long", self.exposed(SKY, 200))
        for how in ("offset", "flux"):
            got = self.stack(f"dawn.fits in --normalize {how} --weight noise")
            self.assert_near(np.median(got.pixels), 1102, 4)
            self.assertLess(got.frames[0]["weight"], 0.1)
        self.assert_near(np.median(self.stack("long.fits in --normalize flux").pixels), 4510, 20)
        named = self.stack("dawn.fits in --normalize offset --reference dawn.fits")
        self.assertGreater(np.median(named.pixels), 13000)

    def test_a_frame_that_is_half_burnt_or_padded_wins_no_weight(self) -> None:
        good = self.good(5)
        self.write_all(
            "in", [padded(good[0], 50), np.where(X < 90, 65535, good[1]).astype(np.uint16), *good[2:]]
        )
        got = self.stack("in --weight noise")
        self.assertGreater(min(frame["weight"] for frame in got.frames), 0.8)

    def test_black_borders_are_told_of_or_ignored(self) -> None:
        self.write_all("in", [padded(frame, by) for frame, by in zip(self.good(), (30, 0, 12, 20))])
        for how in ("", "--method median", "--method max --align shift"):
            self.assertEqual(self.stack(f"in {how}").said.count("black borders"), 1)
        self.assert_near(np.median(self.stack("in --normalize offset").pixels[30:, 40:]), 1102, 3)
        for how in ("", "--method median --normalize flux"):
            got = self.stack(f"in --ignore-borders {how}")
            self.assertNotIn("borders", got.said)
            self.assert_near(np.median(got.pixels - 500 - 30 * SKY, axis=0), 0, 9)

    def test_a_black_sky_is_no_border(self) -> None:
        for frame in (200.0 * (np.hypot(X - 100, Y - 75) < 70), self.noisy(stars(), 2)):
            self.write_all("in", [whole(frame, 255)] * 2)
            np.testing.assert_array_equal(self.stack("in --ignore-borders").pixels, whole(frame, 255))

    def test_auto_leaves_out_blank_and_dawn_frames_and_ignores_borders(self) -> None:
        frames = [self.exposed(20 + stars(shift=i * (1.5 + 1j)), 30) for i in range(8)]
        frames[3] = padded(frames[3], 14)
        self.write_all("in", frames)
        for name, frame in (self.blanks() | {"dawn": self.exposed(SKY + 400, 30)}).items():
            self.write(f"in/{name}", frame)
        got = self.stack("in --auto")
        self.assertEqual(sorted(got.left_out()), ["black", "burnt", "capped", "dawn"])
        self.assertNotIn("borders", got.said)

    def test_auto_leaves_headlights_out_of_star_trails(self) -> None:
        ground = Y > 110
        for index in range(10):
            scene = np.where(ground, 8 + 1.5 * texture(5), 25 + stars(shift=3 * index))
            lamp = 60 * blob(60, 135, 20) * ground * (index == 6)
            self.write(f"in/{index}", self.exposed(scene + lamp, 30), ROWORDER="TOP-DOWN")
        got = self.stack("in --auto --method max --align none")
        self.assertEqual(got.left_out(), ["6"])

    def test_a_sky_at_three_per_cent_is_stretched_for_8_bits(self) -> None:
        self.write_all("in", [whole(self.noisy(2000 + 200 * stars(), 50)) for _ in range(2)])
        self.assertGreater(np.median(self.stack("in --depth 8 --stretch-if-dark").pixels), 35)
        self.assertIn("nearly black", self.stack("in --depth 8").said)


if __name__ == "__main__":
    unittest.main()
