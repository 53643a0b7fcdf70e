"""Colour spaces, resolution and keywords, as Pillow writes and reads them."""

import io
import struct
import unittest

from cameras_rig import FilesCase, np
from PIL import Image, ImageCms, IptcImagePlugin, PngImagePlugin

XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/" '
    'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/" '
    'xmp:Rating="4" photoshop:City="Tromsø" tiff:Orientation="6">'
    "<dc:subject><rdf:Bag><rdf:li>aurora &amp; snow</rdf:li></rdf:Bag></dc:subject>"
    "</rdf:Description></rdf:RDF></x:xmpmeta>"
)


def segment(marker, body):
    return struct.pack(">HH", marker, len(body) + 2) + body


class CarriedNotesTest(FilesCase):
    def shown(self, name):
        with Image.open(self.folder / name) as picture:
            own = io.BytesIO(picture.info["icc_profile"])
            return ImageCms.profileToProfile(picture, own, ImageCms.createProfile("sRGB")).getpixel((0, 0))

    def test_adobe_rgb_named_only_by_exif(self):
        def directory(tag, kind, count, value):
            return struct.pack("<HHHI4sI", 1, tag, kind, count, value, 0)

        exif = (
            b"Exif\0\0II*\0\10\0\0\0"
            + directory(34665, 4, 1, b"\x1a")
            + directory(40965, 4, 1, b"\x2c")
            + directory(1, 2, 4, b"R03")
        )
        Image.new("RGB", (16, 16), (200, 60, 40)).save(self.folder / "a.jpg", quality=100, exif=exif)
        self.stack("a.jpg", "--depth", 8, out="out.png")
        np.testing.assert_allclose(self.shown("out.png"), (231, 57, 34), atol=2)

    def test_a_png_that_says_it_is_linear(self):
        for gamma in (100000, 45455):
            chunks = PngImagePlugin.PngInfo()
            chunks.add(b"gAMA", struct.pack(">I", gamma))
            Image.new("RGB", (16, 16), (50, 50, 50)).save(self.folder / "a.png", pnginfo=chunks)
            self.stack("a.png", "--depth", 8, out=f"{gamma}.png")
        np.testing.assert_allclose(self.shown("100000.png"), 122, atol=1)
        self.assertNotIn(b"iCCP", (self.folder / "45455.png").read_bytes())

    def test_resolution_and_keywords_pass_from_format_to_format(self):
        plain = io.BytesIO()
        Image.new("RGB", (16, 16), "grey").save(plain, "JPEG", dpi=(300, 300))
        records = b"\x1c\x02\x19\0\6aurora" + b"\x1c\x02\x5a\0\5Bodoe"
        resource = b"Photoshop 3.0\08BIM\4\4\0\0" + struct.pack(">I", len(records)) + records + b"\0"
        notes = segment(0xFFE1, b"http://ns.adobe.com/xap/1.0/\0" + XMP.encode()) + segment(0xFFED, resource)
        (self.folder / "a.jpg").write_bytes(plain.getvalue()[:20] + notes + plain.getvalue()[20:])
        for source, name in (("a.jpg", "b.tif"), ("b.tif", "c.jpg"), ("c.jpg", "d.png"), ("d.png", "e.jpg")):
            self.stack(source, "--depth", 8, out=name)
            whole = (self.folder / name).read_bytes()
            for kept in (b"aurora &amp; snow", b"<xmp:Rating>4<", "Tromsø".encode()):
                self.assertIn(kept, whole)
            self.assertNotIn(b"tiff:Orientation", whole)
            with Image.open(self.folder / name) as saved:
                self.assertAlmostEqual(float(saved.info["dpi"][0]), 300, delta=0.01)
        with Image.open(self.folder / "c.jpg") as saved:
            self.assertEqual(IptcImagePlugin.getiptcinfo(saved), {(2, 25): b"aurora", (2, 90): b"Bodoe"})

        self.stack("a.jpg", "--no-location", out="private.jpg")
        whole = (self.folder / "private.jpg").read_bytes()
        self.assertEqual(
            [word in whole for word in (b"aurora &amp;", b"\6aurora", b"Troms", b"Bodoe")],
            [True, True, False, False],
        )


if __name__ == "__main__":
    unittest.main()
