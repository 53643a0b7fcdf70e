"""XISF files are built here from the specification, and gzipped FITS by astropy."""

import base64
import gzip
import hashlib
import struct
import unittest
import zlib
from xml.etree import ElementTree

import lz4.block
import zstandard
from astropy.wcs import WCS
from cameras_rig import FilesCase, np
from steps_rig import fits

FORMATS = {"u1": "UInt8", "u2": "UInt16", "u4": "UInt32", "f4": "Float32", "f8": "Float64"}
PACKERS = {
    "zlib": zlib.compress,
    "lz4": lambda data: lz4.block.compress(data, store_size=False),
    "lz4hc": lambda data: lz4.block.compress(data, "high_compression", store_size=False),
    "zstd": zstandard.compress,
}


class XisfTest(FilesCase):
    def put(self, planes, data=None, inside="", more="", **attributes):
        data = planes.tobytes() if data is None else data
        attributes = {
            "geometry": ":".join(map(str, planes.shape[::-1])),
            "sampleFormat": FORMATS[planes.dtype.str[1:]],
            "colorSpace": "RGB" if len(planes) == 3 else "Gray",
            "location": f"attachment:8192:{len(data)}",
        } | attributes
        listed = " ".join(f'{key}="{value}"' for key, value in attributes.items())
        header = (
            f'<?xml version="1.0"?><xisf version="1.0"><Image {listed}>{inside}</Image>{more}</xisf>'.encode()
        )
        (self.folder / "a.xisf").write_bytes(
            (b"XISF0100" + struct.pack("<Q", len(header)) + header).ljust(8192, b"\0") + data
        )
        return "a.xisf"

    def planes(self, channels=3, kind="<u2"):
        return self.random.integers(0, 200, (channels, 20, 31)).astype(kind)

    def assert_reads(self, path, planes):
        self.assert_same(self.stack(path, "--method", "max"), np.moveaxis(planes, 0, -1).squeeze())

    def test_every_sample_type_and_layout(self):
        for kind in FORMATS:
            for channels in (1, 3):
                with self.subTest(kind=kind, channels=channels):
                    planes = self.planes(channels, "<" + kind)
                    self.assert_reads(self.put(planes), planes)
                    swapped = np.moveaxis(planes, 0, -1).astype(">" + kind).tobytes()
                    self.assert_reads(
                        self.put(planes, swapped, pixelStorage="Normal", byteOrder="big"), planes
                    )

    def test_every_compression(self):
        for name, pack in PACKERS.items():
            for kind in ("<u2", "<f4", "<f8"):
                with self.subTest(name=name, kind=kind):
                    planes = self.planes(kind=kind)
                    size, item = planes.nbytes, planes.itemsize
                    self.assert_reads(
                        self.put(planes, pack(planes.tobytes()), compression=f"{name}:{size}"), planes
                    )
                    shuffled = planes.view("u1").reshape(-1, item).T.tobytes()
                    first, second = pack(shuffled[:1000]), pack(shuffled[1000:])
                    parts = f"{len(first)},1000:{len(second)},{size - 1000}"
                    self.put(planes, first + second, compression=f"{name}+sh:{size}:{item}", subblocks=parts)
                    self.assert_reads("a.xisf", planes)

    def test_data_in_the_header(self):
        planes = self.planes(1)
        for encoding, text in (
            ("base64", base64.encodebytes(planes.tobytes()).decode()),
            ("hex", planes.tobytes().hex()),
        ):
            self.assert_reads(
                self.put(planes, b"", f'<Data encoding="{encoding}">{text}</Data>', location="embedded"),
                planes,
            )

    def test_checksums_are_tested(self):
        planes = self.planes()
        for name, algorithm in (("sha1", "sha1"), ("sha-256", "sha256"), ("sha3-512", "sha3_512")):
            checksum = f"{name}:{hashlib.new(algorithm, planes).hexdigest()}"
            self.assert_reads(self.put(planes, checksum=checksum), planes)
            self.assertIn("checksum", self.refusal(self.put(planes + 1, checksum=checksum)))

    def test_keywords_properties_and_the_filter_are_read(self):
        inside = (
            """<FITSKeyword name="OBJECT" value="'Barnard''s Loop'" comment=""/>"""
            '<Property id="Instrument:ExposureTime" type="Float32" value="120"/>'
            '<ColorFilterArray pattern="GRBG" width="2" height="2"/>'
        )
        mosaic = np.tile(np.array([[900, 2000], [300, 900]], "<u2"), (1, 8, 8))
        self.assertEqual(
            list(self.stack(self.put(mosaic, inside=inside), out="out.fits")[5, 5]), [2000, 900, 300]
        )
        header = fits.getheader(self.folder / "out.fits")
        self.assertEqual((header["OBJECT"], header["EXPTIME"]), ("Barnard's Loop", 120))

    def test_a_further_image_is_a_series(self):
        planes = self.planes(1)
        other = '<Image geometry="31:10:1" sampleFormat="UInt16" location="attachment:8192:620"/>'
        self.assert_reads(self.put(planes, more=other), planes)
        self.assertIn("only the first of its 2", self.said)
        self.assert_same(self.stack("a.xisf", "--series", 2), planes[0, :10])
        self.assertIn("no series 3", self.refusal("a.xisf", "--series", 3))

    def test_what_is_written_follows_the_specification(self):
        picture = self.noise((20, 31, 3))
        sky = {
            "CTYPE1": "RA---TAN",
            "CTYPE2": "DEC--TAN",
            "CRPIX1": 3,
            "CRPIX2": 4,
            "CRVAL1": 80,
            "CRVAL2": 20,
        }
        header = fits.Header(
            sky
            | {
                "CD1_1": 0.01,
                "CD1_2": 0.002,
                "CD2_1": 0.003,
                "CD2_2": 0.01,
                "OBJECT": "a <b> & c " * 9 + "it's",
            }
        )
        self.stack(self.write("in.fits", picture, header), "--method", "max", out="out.xisf")
        whole = (self.folder / "out.xisf").read_bytes()
        root = ElementTree.fromstring(whole[16 : 16 + struct.unpack_from("<I", whole, 8)[0]])
        image = root.find("{http://www.pixinsight.com/xisf}Image")
        self.assertEqual(
            [image.get(key) for key in ("geometry", "sampleFormat", "colorSpace")],
            ["31:20:3", "UInt16", "RGB"],
        )
        start, size = map(int, image.get("location").split(":")[1:])
        self.assert_same(
            np.frombuffer(whole[start : start + size], "<u2").reshape(3, 20, 31), np.moveaxis(picture, -1, 0)
        )
        keywords = {one.get("name"): one.get("value") for one in image}
        self.assertEqual(keywords["OBJECT"], "'" + header["OBJECT"].replace("'", "''") + "'")

        self.stack("out.xisf", out="back.fits")
        back = fits.getheader(self.folder / "back.fits")
        self.assertEqual((back["OBJECT"], back["ROWORDER"]), (header["OBJECT"], "TOP-DOWN"))
        np.testing.assert_allclose(
            WCS(back, naxis=2).wcs_pix2world(7, 0, 0), WCS(header).wcs_pix2world(7, 19, 0)
        )
        self.cairn("replay", "out.xisf", "-o", "again.tif")
        self.assert_same(self.read("again.tif"), picture)

    def test_bad_files_are_named(self):
        planes = self.planes()
        self.assert_cuts_are_named(self.put(planes))
        self.assertIn("promises more", self.refusal(self.put(planes, geometry="30000:30000:3")))
        self.put(planes, geometry="30000:30000:1", compression="zlib:1800000000")
        self.assertIn("promises more", self.refusal("a.xisf"))
        for place in ("url(file:///dev/zero)", "path(/dev/zero)"):
            self.assertIn("refers to data elsewhere", self.refusal(self.put(planes, location=place)))

    def test_real_ramps_follow_their_formula(self):
        y, x = np.mgrid[:256, :320]
        paths = list(self.real("formats/xisf").glob("*.xisf"))
        self.assertGreater(len(paths), 10)
        for path in paths:
            with self.subTest(path.name):
                picture = self.stack(path, "--method", "max")
                if path.name.startswith("ramp"):
                    self.assert_same(picture, 1000 + 300 * (x // 8) + 150 * y)


class FitsTest(FilesCase):
    def test_gzipped_files_equal_plain_ones(self):
        frames = self.noise((3, 40, 50))
        for index, frame in enumerate(frames):
            plain = self.write(f"in/{index}.fits", frame)
            whole = plain.read_bytes()
            plain.unlink()
            plain.with_suffix(".FITS.gz").write_bytes(
                gzip.compress(whole[:3000]) + gzip.compress(whole[3000:])
            )
        self.assert_same(self.stack("in", "--method", "max"), frames.max(0))
        self.assert_cuts_are_named("in/0.FITS.gz")

    def test_each_image_of_a_file_is_a_series(self):
        images = [self.noise((8, 9)), self.noise((6, 5))]
        for name in ("a.fits", "a.fits.gz"):
            fits.HDUList([fits.PrimaryHDU(), *map(fits.ImageHDU, images)]).writeto(self.folder / name)
            for series, image in enumerate(images, 1):
                self.assert_same(self.stack(name, "--series", series), image[::-1])

    def test_a_gzipped_header_that_promises_too_much_is_named(self):
        header = fits.Header({"SIMPLE": True, "BITPIX": 16, "NAXIS": 2, "NAXIS1": 40000, "NAXIS2": 40000})
        (self.folder / "a.fits.gz").write_bytes(gzip.compress(header.tostring().encode()))
        self.assertIn("promises more", self.refusal("a.fits.gz"))

    def test_siril_names_the_filter_from_the_top(self):
        mosaic = np.tile(np.array([[900, 400], [400, 100]], np.uint16), (8, 8))
        header = fits.Header({"BAYERPAT": "RGGB", "ROWORDER": "BOTTOM-UP", "PROGRAM": "Siril v1.2.0"})
        self.assertEqual(list(self.stack(self.write("a.fits", mosaic, header))[5, 5]), [900, 400, 100])
        self.stack("a.fits", "--debayer", "none", out="mosaic.fits")
        self.assertEqual(list(self.stack("mosaic.fits")[5, 5]), [900, 400, 100])


if __name__ == "__main__":
    unittest.main()
