"""Steps as they are typed, stored and chosen."""

import unittest

from steps_rig import StepsCase, fits, np, star_field, tifffile

same = np.testing.assert_array_equal


class Commands(StepsCase):
    def write_night(self):
        shape = (240, 320)
        glow = np.linspace(0, 300, shape[1])[:, None] * [1, 0.6, 0.3] + [900, 1300, 700]
        for number in range(5):
            stars = star_field(shape, shift=(3.3 * number, -2.1 * number))[..., None] * [0.7, 1, 0.5]
            frame = (stars + glow + self.random.normal(0, 15, (*shape, 3))).astype(np.uint16)
            self.write(f"night/{number}.fits", frame, fits.Header({"EXPTIME": 30, "SITELAT": 51.5}))

    def test_a_wrong_step_is_named_before_any_work(self):
        self.write("grey.tif", self.noise((20, 30)))
        typed = "sharpn:1,1 sharpen:1 sharpen:1,9 flip:x crop:1,2,3 levels:0.8,0.2 stretch:2 exposure:1,5 colours:pink"
        typed += " threshold rotate:nan resize:0 erode:101:ball degreen:1 colours:red=9-1"
        impossible = (
            "crop:20,0,11,5 saturation:2 balance:auto erode:2:ball scalebar colours:red,green fill-holes"
        )
        for steps, code in ((typed, 2), (impossible, 1)):
            for step in steps.split():
                for command in ("edit", "stack"):
                    said = self.cairn(command, "grey.tif", "-o", "out.tif", "--then", step, code=code)
                    self.assertIn(step, said)
                    self.assertFalse((self.folder / "out.tif").exists())

    def test_steps_are_taken_as_people_type_them(self):
        image = self.noise((20, 30, 3))
        wanted = self.edit(image, "flip:h", "levels:0.1,0.9", "exposure:1")
        same(self.edit(image, "Flip: H", "LEVELS: .1, 0.90", "exposure:+1"), wanted)

    def test_recipes_and_commands_bring_every_step_back(self):
        path = self.write("in.tif", self.noise((60, 80, 3)), imagej=False)
        steps = "crop:auto rotate:3.5 crop:8,8,60,45 flip:v resize:50 flatten:0.25 exposure:0.3 balance:auto balance:1,1.1,0.9"
        steps += (
            " denoise:0.4 sharpen:1.25,0.5 stretch tone levels:auto saturation:1.2 degreen levels:0.1,0.9,1.5"
        )
        steps += " colours:#ff8040=-5-60000,off,blue open-rec:2 grey threshold:otsu fill-holes min-size:3 threshold:0.5"
        for count in (18, len(steps.split())):
            made = self.edit(path, *steps.split()[:count])
            self.cairn("replay", "out.tif", "-o", "again.tif", "--overwrite")
            same(self.read("again.tif"), made)
            command = self.cairn("replay", "out.tif", "-o", "typed.tif", "--print-command", "--overwrite")
            self.cairn(*command.replace("'", "").split()[1:])
            same(self.read("typed.tif"), made)

    def test_little_memory_and_few_threads_give_the_same_bits(self):
        image = self.noise((700, 900, 3))
        steps = [
            "rotate:4",
            "crop:auto",
            "flatten",
            "denoise:0.5",
            "sharpen:2,1",
            "stretch",
            "resize:500",
            "open:2",
        ]
        same(self.edit(image, *steps, flags=["--memory", "6M", "--threads", "1"]), self.edit(image, *steps))

    def test_the_finish_gives_a_flat_dark_neutral_sky_without_ragged_edges(self):
        self.write_night()
        for flags in (["--auto"], ["--align", "stars"]):
            self.cairn("stack", "night", *flags, "--finish", "-o", "sky.tif", "--overwrite")
            sky = self.read("sky.tif") / 65535
            self.assertTrue(220 < sky.shape[0] < 235 and 295 < sky.shape[1] < 310, sky.shape)
            for part in (sky[:, :40], sky[:, -40:], sky[:20]):
                np.testing.assert_allclose(np.median(part, axis=(0, 1)), 0.12, atol=0.025)
        self.cairn("replay", "sky.tif", "-o", "again.tif")
        same(self.read("again.tif"), self.read("sky.tif"))

    def test_the_finish_leaves_a_toned_landscape_alone_though_its_stars_stand_still(self):
        shape = (240, 320)
        y, x = np.mgrid[: shape[0], : shape[1]]
        sky = 50 + 0.15 * y + star_field(shape) / 20
        for name, view, altered in (
            ("land", np.where(y > 190 + 8 * np.sin(x / 30), 20, sky), False),
            ("sky", sky, True),
        ):
            for number in range(4):
                frame = view[..., None] * [0.8, 1, 1.2] + self.random.normal(0, 2, (*shape, 3))
                self.write(f"{name}/{number}.tif", frame.clip(0, 255).astype(np.uint8), imagej=False)
            self.assertIn("Night sky", self.cairn("plan", name))
            results = []
            for flags in ([], ["--finish"]):
                self.cairn("stack", name, "--auto", *flags, "-o", "out.tif", "--overwrite")
                results.append(np.median(self.read("out.tif")[:100], axis=(0, 1)) / 257)
            self.assertEqual(np.abs(results[1] - results[0]).max() > 1, altered, name)

    def test_the_finish_never_alters_measurements(self):
        self.write_night()
        self.write("cells.tif", self.noise((5, 2, 40, 50)), imagej=True, metadata={"axes": "ZCYX"})
        for source, name, flags in (
            ("night", "a.fits", []),
            ("night", "b.tif", ["--depth", "32f"]),
            ("cells.tif", "c.tif", []),
        ):
            self.cairn("stack", source, "--auto", "-o", name, *flags)
            said = self.cairn("stack", source, "--auto", "--finish", "-o", "f" + name, *flags)
            same(self.read("f" + name), self.read(name))
            self.assertIn("finish was left out", said)
        self.cairn("stack", "cells.tif", "--auto", "--finish", "-o", "cells.png")
        self.assertRegex(self.cairn("info", "cells.png"), "Channels +3")

    def test_the_location_can_be_left_out(self):
        self.write_night()
        for flags, kept in (([], True), (["--no-location"], False)):
            self.cairn("stack", "night", "-o", "out.fits", "--overwrite", *flags)
            header = fits.getheader(self.folder / "out.fits")
            self.assertEqual("SITELAT" in header, kept)

    def test_a_profile_gives_gains_their_curve_and_grey_its_own_profile(self):
        gamma = bytes.fromhex("63757276 00000000 00000001 01cd 0000")
        primaries = [(0.7977, 0.2880, 0), (0.1352, 0.7119, 0), (0.0313, 0.0001, 0.8249), (0.9642, 1, 0.8249)]
        points = [
            b"XYZ " + bytes(4) + b"".join(round(v * 65536).to_bytes(4, "big") for v in xyz)
            for xyz in primaries
        ]
        tags = dict(
            zip((b"rXYZ", b"gXYZ", b"bXYZ", b"wtpt", b"rTRC", b"gTRC", b"bTRC"), points + [gamma] * 3)
        )
        table, data = len(tags).to_bytes(4, "big"), b""
        for name, body in tags.items():
            table += (
                name + (132 + 12 * len(tags) + len(data)).to_bytes(4, "big") + len(body).to_bytes(4, "big")
            )
            data += body
        size = (128 + len(table) + len(data)).to_bytes(4, "big")
        header = (size + bytes(4) + b"\2\x10\0\0mntrRGB XYZ " + bytes(12) + b"acsp").ljust(
            68, b"\0"
        ) + points[3][8:]
        profile = header.ljust(128, b"\0") + table + data
        path = self.write(
            "in.tif",
            np.full((8, 8, 3), 20000, np.uint16),
            extratags=[(34675, 7, len(profile), profile, True)],
        )
        np.testing.assert_allclose(self.edit(path, "exposure:1"), 20000 * 2 ** (1 / 1.8), rtol=0.001)
        self.cairn("grey", path, "-o", "grey.tif")
        with tifffile.TiffFile(self.folder / "grey.tif") as saved:
            self.assertEqual(saved.pages[0].tags[34675].value[16:20], b"GRAY")


if __name__ == "__main__":
    unittest.main()
