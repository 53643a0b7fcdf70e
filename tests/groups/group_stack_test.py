"""The pixels that a whole folder comes to, against the truth that its frames were made from."""

import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np
from astropy.io import fits
from group_rig import CAIRN, Case, Floats, X, frame, pixels, spot, stars
from PIL import Image

SKY = 1000
INNER = np.s_[15:-15, 15:-15]
PLAIN = ("--auto", "--method", "mean", "--align", "none", "--normalize", "none", "--weight", "none")


def filters(levels: dict[str, float], target: str = "NGC 1") -> None:
    """Each filter's frames lie elsewhere, and show the stars and a nebula at its level."""
    for place, (name, level) in enumerate(levels.items()):
        for i in range(3):
            dx, dy = 3 * place + i, -2 * place
            picture = SKY + level * (stars(1, dx, dy) / 2 + 400 * spot(100 + dx, 80 + dy, 14))
            frame(
                f"in/{target}_{name}_{i}.fits", picture, 3, OBJECT=target, FILTER=name, EXPTIME=60, CRPIX1=dx
            )


def light_in(plane: Floats) -> Floats:
    return np.asarray(plane[INNER] - np.median(plane[INNER]))


class Calibration(Case):
    def assert_flat_sky(self, level: float, tolerance: float) -> None:
        error = pixels("out.fits") - level - stars(1)
        self.assertLess(np.abs(error.reshape(20, 8, 25, 8).mean(axis=(1, 3))).max(), tolerance)

    def test_two_nights_have_their_own_dust(self) -> None:
        for day, flats, dust in ((1, 6, 1 - 0.3 * spot(60, 50, 10)), (2, 4, 1 - 0.3 * spot(140, 110, 10))):
            dust /= dust.mean()
            for i in range(3):
                frame(
                    f"in/{day}/L{i}.fits",
                    100 + (SKY + stars(1)) * dust,
                    OBJECT="A",
                    DATE_OBS=f"2024-01-0{day}T22:00:00",
                )
            for i in range(flats):
                frame(
                    f"in/{day}/F{i}.fits",
                    100 + 20000 * dust,
                    IMAGETYP="Flat",
                    DATE_OBS=f"2024-01-0{day}T18:00:00",
                )
        for i in range(3):
            frame(f"in/B{i}.fits", 100, 2, IMAGETYP="Bias")
        self.cairn("stack", "in", "-o", "out.fits", *PLAIN)
        self.assert_flat_sky(SKY, 4)
        self.cairn("replay", "out.fits", "-o", "again.fits")
        np.testing.assert_array_equal(pixels("again.fits"), pixels("out.fits"))

    def test_each_exposure_loses_its_own_glow(self) -> None:
        glow = 10 * spot(190, 10, 25)
        for seconds in (60, 300):
            for i in range(3):
                frame(
                    f"in/L{seconds}_{i}.fits",
                    100 + SKY + stars(1) + seconds * glow,
                    OBJECT="A",
                    EXPTIME=seconds,
                )
                frame(f"in/D{seconds}_{i}.fits", 100 + seconds * glow, 2, IMAGETYP="Dark", EXPTIME=seconds)
        self.cairn("stack", "in", "-o", "out.fits", *PLAIN)
        self.assert_flat_sky(SKY, 4)

        for i in range(3):
            os.remove(f"in/D60_{i}.fits")
        said = self.cairn("stack", "in", "-o", "out.fits", "--overwrite", *PLAIN).stderr
        self.assertIn("No dark suits in/L60_0.fits and 2 more", said)
        for i in range(3):
            frame(f"in/B{i}.fits", 100, 2, IMAGETYP="Bias")
        self.assertIn("scaled", self.cairn("stack", "in", "-o", "out.fits", "--overwrite", *PLAIN).stderr)
        self.assert_flat_sky(SKY, 4)

    def test_darks_alone_make_a_master_of_each_kind(self) -> None:
        for seconds in (60, 300):
            for i in range(3):
                frame(f"in/{seconds}_{i}.fits", seconds + X / 100, 1, IMAGETYP="Dark", EXPTIME=seconds)
        self.cairn("stack", "in", "-o", "out/", "--auto")
        self.assertCountEqual([round(pixels(str(path)).mean()) for path in Path("out").iterdir()], [61, 301])


class Outputs(Case):
    def assert_channels(self, path: str, levels: list[float]) -> None:
        """In the same ratios, and on each other."""
        planes = [light_in(plane) for plane in pixels(path)]
        for plane, level in zip(planes, levels, strict=True):
            wanted = planes[0] * level / levels[0]
            self.assertLess(np.sqrt(np.mean((plane - wanted) ** 2)), 0.08 * wanted.std())

    def test_a_folder_takes_the_format_that_is_asked_for(self) -> None:
        filters({"R": 1, "G": 0.7, "B": 0.4})
        self.cairn("stack", "in", "-o", "out/", "--auto", "--finish", "--format", "JPEG")
        self.assertCountEqual(os.listdir("out"), ["composite.jpg", *(f"NGC 1 {name}.jpg" for name in "RGB")])
        self.cairn("stack", "in", "-o", "one.jpg", "--auto", "--finish")
        np.testing.assert_array_equal(Image.open("out/composite.jpg"), Image.open("one.jpg"))
        self.assertIn("R.png", self.cairn("plan", "in", "--print-commands", "--format=.png").stdout)
        self.assertIn(".xisf", self.cairn("stack", "in", "-o", "out/", "--format=gif", code=2).stderr)
        self.assertIn("extension", self.cairn("stack", "in", "-o", "two.tif", "--format=jpg", code=2).stderr)

    def test_thin_edges_are_still_trimmed_after_saving(self) -> None:
        filters({"R": 1, "G": 0.7, "B": 0.4})
        stack = ("stack", "in", "--auto", "--depth", "32f")
        self.cairn(*stack, "-o", "direct.fits", "--then", "crop:auto")
        for name in ("saved.fits", "saved.tif", "saved.xisf"):
            self.cairn(*stack, "-o", name)
            self.cairn("edit", name, "-o", "later.fits", "--then", "crop:auto", "--overwrite")
            way = -1 if fits.getheader("later.fits")["ROWORDER"] == "TOP-DOWN" else 1
            np.testing.assert_array_equal(pixels("later.fits")[:, ::way], pixels("direct.fits"), name)
        # The nine frames lie up to 8 pixels apart across, and 4 down.
        trimmed = np.subtract(pixels("saved.fits").shape, pixels("direct.fits").shape)
        np.testing.assert_allclose(trimmed, [0, 4, 8], atol=2)
        # The area would no longer be true of these pixels.
        self.cairn("edit", "saved.fits", "-o", "flipped.fits", "--then", "flip:h")
        self.assertEqual(
            ["CRNCOVER" in fits.getheader(name) for name in ("saved.fits", "flipped.fits")], [True, False]
        )

    def test_a_folder_gets_each_filter_and_the_composite(self) -> None:
        filters({"R": 1, "G": 0.7, "B": 0.4, "Ha": 0.3})
        self.cairn("stack", "in", "-o", "out/", "--auto", "--report", "report.json")
        names = {"R": 1, "G": 0.7, "B": 0.4, "Ha": 0.3}
        self.assertCountEqual(
            os.listdir("out"), ["composite.fits", *(f"NGC 1 {name}.fits" for name in names)]
        )
        self.assert_channels("out/composite.fits", [1, 0.7, 0.4])
        self.assertNotIn("FILTER", fits.getheader("out/composite.fits"))
        red = light_in(pixels("out/NGC 1 R.fits"))
        for name, level in names.items():
            header = fits.getheader(f"out/NGC 1 {name}.fits")
            self.assertEqual(
                (header["FILTER"], header["CRPIX1"]), (name, fits.getheader("out/NGC 1 R.fits")["CRPIX1"])
            )
            self.assertLess(
                (light_in(pixels(f"out/NGC 1 {name}.fits")) - level * red).std(), 0.08 * level * red.std()
            )
        report = json.loads(Path("report.json").read_text())
        self.assertEqual((len(report["saved"]), sum(one["used"] for one in report["frames"])), (5, 12))

        said = self.cairn("stack", "in", "-o", "one.fits", "--auto").stderr
        self.assertIn("NGC 1 Ha", said[said.index("warning") :])
        np.testing.assert_array_equal(pixels("one.fits"), pixels("out/composite.fits"))

        os.mkdir("again")
        for line in self.cairn("plan", "in", "--print-commands", "-o", "again").stdout.splitlines():
            subprocess.run(CAIRN + line.removeprefix("cairn") + " --quiet", shell=True, check=True)
        self.cairn("replay", "out/NGC 1 B.fits", "-o", "replayed.fits")
        np.testing.assert_array_equal(pixels("replayed.fits"), pixels("out/NGC 1 B.fits"))
        for name in names:
            np.testing.assert_array_equal(
                pixels(f"again/NGC 1 {name}.fits"), pixels(f"out/NGC 1 {name}.fits")
            )

    def test_narrow_bands_take_their_usual_colours(self) -> None:
        filters({"Ha": 1, "OIII": 0.6, "SII": 0.3})
        self.cairn("stack", "in", "-o", "sho.fits", "--auto")
        self.assert_channels("sho.fits", [0.3, 1, 0.6])
        self.cairn("stack", *map(str, Path("in").glob("*_[HO]*")), "-o", "hoo.fits", "--auto")
        self.assert_channels("hoo.fits", [1, 0.6, 0.6])

    def test_luminance_lends_its_detail_and_leaves_the_colours(self) -> None:
        for name, level, noise in (("R", 0.5, 40), ("G", 0.4, 40), ("B", 0.3, 40), ("L", 2, 4)):
            for i in range(3):
                frame(f"in/{name}{i}.fits", SKY + level * stars(1, i), noise, OBJECT="A", FILTER=name)
        self.cairn("stack", "in", "-o", "out/", "--auto")
        colour = pixels("out/composite.fits")
        plain = np.array([pixels(f"out/A {name}.fits") for name in "RGB"])
        empty = light_in(pixels("out/A L.fits")) < 10
        self.assertLess(
            light_in(colour.mean(axis=0))[empty].std(), 0.2 * light_in(plain.mean(axis=0))[empty].std()
        )
        np.testing.assert_allclose(colour[0] - colour[2], plain[0] - plain[2], atol=0.01)
        self.assertAlmostEqual(
            light_in(colour.mean(axis=0)).max() / light_in(plain.mean(axis=0)).max(), 1, delta=0.05
        )

    def test_a_file_gets_the_largest_group_and_a_failure_stops_no_other(self) -> None:
        for target, count in (("A/1", 2), ("B", 4), ("C", 3)):
            for i in range(count):
                frame(f"in/{target[0]}{i}.fits", 100 * count + stars(count), OBJECT=target)
        said = self.cairn("stack", "in", "-o", "out.fits", "--auto", "--report", "report.json").stderr
        self.assertIn("A_1 (2 frames) and C (3 frames)", said)
        self.assertAlmostEqual(np.median(pixels("out.fits")), 400, delta=3)
        used = [one["used"] for one in json.loads(Path("report.json").read_text())["frames"]]
        self.assertEqual(used, [False] * 2 + [True] * 4 + [False] * 3)
        self.cairn("stack", "in", "-o", "in/C0.fits", "--auto", "--overwrite", code=1)

        os.mkdir("out")
        Path("out/B.fits").write_text("kept")
        self.assertIn(
            "B was not saved", self.cairn("stack", "in", "-o", "out", "--split", "auto", code=1).stderr
        )
        self.assertCountEqual(os.listdir("out"), ["A_1.fits", "B.fits", "C.fits"])
        self.assertEqual(Path("out/B.fits").read_text(), "kept")

    def test_without_auto_a_tree_is_one_stack_of_its_lights(self) -> None:
        for day, level in ((1, 100), (2, 300)):
            frame(f"in/{day}/light.fits", level, 0)
        frame("in/darks/1.fits", 5000, 0)
        self.assertIn("1 calibration", self.cairn("stack", "in", "-o", "out.fits").stderr)
        np.testing.assert_array_equal(pixels("out.fits"), 200)


if __name__ == "__main__":
    unittest.main()
