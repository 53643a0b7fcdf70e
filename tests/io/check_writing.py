"""Checks that ImageJ, Siril, astropy and exiftool read what Cairn writes.

Usage: check_writing.py IO_PROBE
Needs tifffile, astropy, Pillow, and Debian's imagej, default-jdk-headless, siril and libimage-exiftool-perl.
Debian 12's astropy 5.2 cuts a long value short at a quote before a space; 8.0 does not.
Inputs are made by the Python libraries, copied by Cairn, and compared with the arrays that they came from.
"""

import json
import logging
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from astropy.io import fits
from PIL import Image, ImageCms
from probe import Array, difference, read_with_cairn, run

HEIGHT, WIDTH = 24, 38
TYPES = ("uint8", "uint16", "float32")
HISTORY = "copied for Zoë's check"
IMAGEJ_JAR = "/usr/share/java/ij.jar"


def noise(kind: str, *leading: int) -> Array:
    top = {"uint8": 255, "uint16": 65535, "float32": 1}[kind]
    return (np.random.default_rng(1).random((*leading, HEIGHT, WIDTH)) * top).astype(kind)


class Checks:
    def __init__(self, probe: Path, folder: Path) -> None:
        self.probe = probe
        self.folder = folder
        self.score: Counter[str] = Counter()

    def note(self, program: str, case: str, wrong: str) -> None:
        self.score["WRONG" if wrong else program] += 1
        if wrong:
            print(f"{program}, {case}: {wrong}")

    def equal(self, program: str, case: str, actual: Any, expected: Any) -> None:
        self.note(program, case, "" if actual == expected else f"{actual!r}, expected {expected!r}")

    def copy(self, source: Path, name: str) -> Path:
        run(self.probe, "copy", source, self.folder / name)
        return self.folder / name

    def picture(self, planes: Array, name: str) -> Path:
        """Cairn's copy of one grey or RGB image, given as channel, row, column."""
        source = self.folder / "source.tif"
        rgb = len(planes) == 3
        tifffile.imwrite(
            source, np.moveaxis(planes, 0, 2) if rgb else planes[0], photometric="rgb" if rgb else None
        )
        return self.copy(source, name)

    def imagej_cases(self) -> dict[Path, tuple[Array, bool]]:
        """Each output's values as time, slice, channel, row, column, and whether it has a pixel size."""
        cases = {}
        source = self.folder / "source.tif"
        for kind in TYPES:
            for times, slices, channels in ((1, 1, 1), (1, 4, 1), (5, 1, 1), (1, 1, 2), (2, 4, 3)):
                values = noise(kind, times, slices, channels)
                notes = {"axes": "TZCYX", "unit": "\\u00B5m", "spacing": 0.4}
                tifffile.imwrite(source, values, imagej=True, resolution=(8, 8), metadata=notes)
                cases[self.copy(source, f"stack-{kind}-{times}-{slices}-{channels}.tif")] = values, True
            for times, slices in ((1, 1), (1, 4), (2, 1), (2, 4)):
                for sized in (False, True):
                    if (kind, times, slices, sized) == ("float32", 1, 1, False):
                        continue  # A plain float RGB picture, which ImageJ cannot open: see docs/formats.md.
                    values = noise(kind, times, slices, 3)
                    sizes: dict[str, Any] = (
                        {"PhysicalSizeX": 0.125, "PhysicalSizeY": 0.125, "PhysicalSizeZ": 0.4}
                        if sized
                        else {}
                    )
                    pixels = np.moveaxis(values, 2, 4)
                    tifffile.imwrite(
                        source, pixels, ome=True, photometric="rgb", metadata={"axes": "TZYXS", **sizes}
                    )
                    cases[self.copy(source, f"rgb-{kind}-{times}-{slices}-{sized}.tif")] = values, sized
            cases[self.picture(noise(kind, 1), f"grey-{kind}.fits")] = noise(kind, 1, 1, 1), False
        for name, kind, channels in (("a.png", "uint8", 3), ("b.png", "uint16", 1), ("c.bmp", "uint8", 3)):
            cases[self.picture(noise(kind, channels), name)] = noise(kind, 1, 1, channels), False
        return cases

    def imagej(self) -> None:
        cases = self.imagej_cases()
        program = Path(__file__).with_name("ImageJDump.java")
        options = ("-Djava.awt.headless=true", "-Dfile.encoding=UTF-8", f"-Duser.home={self.folder}")
        lines = run("java", *options, "-cp", IMAGEJ_JAR, program, *cases).splitlines()
        found = {Path(row[1]): row[2:] for row in (line.split("\t") for line in lines) if row[0] == "read"}
        for path, (values, sized) in cases.items():
            if path not in found:
                self.note("ImageJ", path.name, "does not open")
                continue
            channels, slices, times, width, depth, unit = found[path]
            dump = np.fromfile(f"{path}.dump", ">f4").reshape(
                int(times), int(slices), int(channels), -1, WIDTH
            )
            wrong = difference(dump, values)
            if sized and (width, depth, unit) != ("0.125", "0.4", "µm"):
                wrong += f" pixel size {width} × {depth} {unit}"
            self.note("ImageJ", path.name, wrong)
            if path.suffix == ".tif":
                series = tifffile.imread(path)
                by_channel = np.moveaxis(series, -1, -3) if series.shape[-1] == 3 else series
                self.note("tifffile", path.name, difference(by_channel, values.squeeze()))

    def run_siril(self, *commands: str) -> None:
        script = self.folder / "check.ssf"
        script.write_text("\n".join(("requires 1.0.0", *commands, "")))
        run("env", f"HOME={self.folder}", "siril-cli", "-d", self.folder, "-s", script)

    def siril(self) -> None:
        """Siril's TIFF export shows what it read, the way up that it displays."""
        for kind, top in (("uint16", 65535), ("float32", 1)):
            for channels in (1, 3):
                for extension in ("fits", "tif"):
                    values = noise(kind, channels)
                    path = self.picture(values, f"siril-{kind}-{channels}.{extension}")
                    self.run_siril(f"load {path.name}", "savetif32 shown")
                    shown = np.moveaxis(np.atleast_3d(tifffile.imread(self.folder / "shown.tif")), 2, 0)
                    self.note("Siril", path.name, difference(shown, values / top, 1e-6))

    def siril_colours(self) -> None:
        """A top-down mosaic that Cairn copied keeps its colours. For bottom-up ones, see docs/formats.md."""
        levels = {"R": 30000, "G": 20000, "B": 10000}
        for pattern in ("RGGB", "BGGR", "GRBG", "GBRG"):
            cell = np.array([levels[letter] for letter in pattern], np.uint16).reshape(2, 2)
            header = fits.Header({"BAYERPAT": pattern, "ROWORDER": "TOP-DOWN"})
            source = self.folder / "source.fits"
            fits.writeto(source, np.tile(cell, (HEIGHT, WIDTH)), header, overwrite=True)
            (self.folder / pattern).mkdir()
            self.copy(source, f"{pattern}/mosaic.fits")
            self.run_siril(f"cd {pattern}", "convert rgb -debayer")
            rgb = fits.getdata(next((self.folder / pattern).glob("rgb*1.fit*")))[:, HEIGHT, WIDTH]
            self.note("Siril", pattern, difference(rgb / rgb[2], np.array([3, 2, 1]), 0.01))

    def siril_video(self) -> None:
        """The other way round: Cairn takes the byte order of a SER file as Siril means it."""
        values = noise("uint16", 2, 1)
        (self.folder / "video").mkdir()
        for index, frame in enumerate(values):
            self.picture(frame, f"video/frame{index}.fits")
        self.run_siril("cd video", "convert film -ser")
        reading = read_with_cairn(self.probe, next((self.folder / "video").glob("film*.ser")))
        self.note("Siril", "SER", difference(reading.pixels, values))

    def astropy(self) -> None:
        for kind in TYPES:
            for channels in (1, 3):
                values = noise(kind, channels)
                with fits.open(self.picture(values, "astropy.fits")) as units:
                    units.verify("exception")
                    header, rows = units[0].header, units[0].data.reshape(values.shape)
                self.note("astropy", f"{kind} × {channels}", difference(rows[:, ::-1], values))
                self.equal("astropy", "cards", (header["ROWORDER"], header["NCOMBINE"]), ("BOTTOM-UP", 7))
        self.equal("astropy", "long value", header["CRNRECIP"], "r" * 300 + " '\\xC3\\xA9' \\x26")

        source = self.folder / "source.fits"
        values = noise("uint16", 4)
        cards = fits.Header({"ROWORDER": "TOP-DOWN", "OBJECT": "M 27", "EXPTIME": 6.0, "CRPIX1": 10.5})
        fits.writeto(source, values, cards, overwrite=True, checksum=True)
        rows, header = fits.getdata(self.copy(source, "cube.fits"), header=True)
        self.note("astropy", "top-down cube", difference(rows, values))
        self.equal(
            "astropy",
            "carried cards",
            [header.get(key) for key in (*cards, "CHECKSUM")],
            [*cards.values(), None],
        )

        grey, alpha = noise("uint8") // 2, np.where(noise("uint8") % 5 == 0, 0, 255).astype(np.uint8)
        Image.fromarray(np.dstack([grey, alpha])).save(self.folder / "holes.png")
        rows = fits.getdata(self.copy(self.folder / "holes.png", "holes.fits"))
        self.note("astropy", "BLANK", difference(rows[::-1], np.where(alpha == 0, np.nan, grey)))

    def big_tiff(self) -> None:
        """Takes 4.4 GB of disk for a moment."""
        source = self.folder / "sparse.tif"
        pages = tifffile.memmap(source, shape=(33, 8192, 8192), dtype="uint16", bigtiff=True)
        pages[-1, -HEIGHT:, -WIDTH:] = noise("uint16")
        pages.flush()
        with tifffile.TiffFile(self.copy(source, "big.tif")) as tiff:
            self.equal("tifffile", "BigTIFF", (tiff.is_bigtiff, len(tiff.pages)), (True, 33))
            corner = tiff.pages[32].asarray()[-HEIGHT:, -WIDTH:]
        self.note("tifffile", "BigTIFF's last page", difference(corner, noise("uint16")))

    def exiftool(self) -> None:
        source = self.folder / "photo.jpg"
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        Image.fromarray(np.moveaxis(noise("uint8", 3), 0, 2)).save(source, icc_profile=profile)
        kept: dict[str, object] = {
            "Make": "Acme",
            "Model": "One",
            "ExposureTime": 0.25,
            "ISO": 800,
            "GPSLatitude": 12.5,
        }
        settings = [f"-{name}={value}" for name, value in [*kept.items(), ("Orientation", 6)]]
        run("exiftool", "-n", "-overwrite_original", *settings, source)
        expected: dict[str, object] = {
            **kept,
            "Orientation": None,
            "ImageWidth": HEIGHT,
            "ImageHeight": WIDTH,
            "ProfileDescription": "sRGB built-in",
            "History": HISTORY,
            "FrameCount": 7,
            "Warning": None,
        }
        for extension in ("tif", "png", "jpg"):
            tags = json.loads(run("exiftool", "-n", "-json", self.copy(source, f"tagged.{extension}")))[0]
            self.equal("exiftool", extension, {name: tags.get(name) for name in expected}, expected)
        tags = json.loads(run("exiftool", "-n", "-json", self.copy(source, "tagged.fits")))[0]
        self.equal(
            "exiftool", "fits", [tags.get(name) for name in ("Instrument", "Exptime")], ["Acme One", 0.25]
        )


def main() -> int:
    logging.disable()  # tifffile remarks on the description of 16-bit RGB stacks, and then reads them.
    with tempfile.TemporaryDirectory() as folder:
        checks = Checks(Path(sys.argv[1]).resolve(), Path(folder))
        checks.imagej()
        checks.siril()
        checks.siril_colours()
        checks.siril_video()
        checks.astropy()
        checks.exiftool()
        checks.big_tiff()
    print(", ".join(f"{name}: {count}" for name, count in checks.score.most_common()))
    return int(checks.score["WRONG"] > 0)


if __name__ == "__main__":
    sys.exit(main())
