"""What a stack's header says of its frames, and the warnings where theirs disagree."""

import unittest

from levels_rig import StackCase, stars


class Headers(StackCase):
    def frame(self, name: str, seconds: float = 60, **cards: object) -> None:
        self.write(name, self.exposed(10 + stars(), seconds), EXPTIME=seconds, **cards)

    def test_the_dates_span_the_frames_in_any_order(self) -> None:
        self.frame("in/0", DATE_OBS="2025-03-01T23:58:00", DATE_END="2025-03-01T23:59:00", MJD_OBS=60735.9986)
        self.frame("in/1", DATE_OBS="2025-03-02", TIME_OBS="00:10:30")
        self.frame("in/2", DATE_OBS="2025-03-01T18:00:00.25")
        for method in ("mean", "median", "max"):
            header = self.stack(f"in --method {method}").header
            self.assertEqual(header["DATE-OBS"], "2025-03-01T18:00:00.250")
            self.assertEqual(header["DATE-END"], "2025-03-02T00:11:30")
            self.assert_near(header["MJD-OBS"], 60735.75, 1e-4)

    def test_the_exposure_is_that_of_the_values(self) -> None:
        for index, seconds in enumerate((20, 60, 100, 100)):
            self.frame(f"in/{index}", seconds)
        bright = stars() > 50
        for how, seconds in (
            ("", 70),
            ("--method sum", 280),
            ("--normalize flux", 20),
            ("--normalize flux --reference in/2.fits", 100),
            ("--normalize flux --method sum", 80),
        ):
            got = self.stack(f"in {how}")
            self.assertEqual((got.header["EXPTIME"], got.header["LIVETIME"]), (seconds, 280))
            light = got.pixels[bright].mean() - got.pixels[stars() < 0.01].mean()
            self.assert_near(light / stars()[bright].mean() / seconds, 1, 0.02)
            self.assertEqual("differ in exposure" in got.said, "flux" not in how)

    def test_mixed_filters_and_targets_are_told_of_and_not_recorded(self) -> None:
        self.frame("a", FILTER="R", OBJECT="M 31")
        self.frame("b", FILTER="r", OBJECT="m31")
        self.frame("c", FILTER="Ha", OBJECT="M 33")
        same = self.stack("a.fits b.fits")
        self.assertEqual((same.header["FILTER"], same.header["OBJECT"]), ("R", "M 31"))
        self.assertNotIn("differ", same.said)
        mixed = self.stack("a.fits b.fits c.fits")
        self.assertRegex(mixed.said, "differ in filter: a.fits has R, but c.fits has Ha")
        self.assertIn("differ in target", mixed.said)
        self.assertFalse("FILTER" in mixed.header or "OBJECT" in mixed.header)
        self.assertRegex(self.stack("a.fits --flat c.fits").said, "filter of the flat .*c.fits is Ha")


if __name__ == "__main__":
    unittest.main()
