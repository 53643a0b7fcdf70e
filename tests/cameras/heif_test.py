"""HEIC and AVIF are compared with what heif-convert gives."""

import io
import struct
import unittest

from cameras_rig import FilesCase, np
from PIL import Image, ImageCms


class HeifTest(FilesCase):
    def encode(self, name, *flags, deep=False):
        self.peer(
            *f"ffmpeg -y -f lavfi -i testsrc2=size=160x96 -frames:v 1 -pix_fmt {'rgb48be' if deep else 'rgb24'} in.png".split()
        )
        self.peer("heif-enc", *flags, "in.png", "-o", name)
        return name

    def assert_equals_peer(self, path):
        self.peer("heif-convert", path, "peer.png")
        picture = self.frames(path)
        layout = "rgb24" if picture.dtype == np.uint8 else "rgb48le"
        expected = self.peer(*f"ffmpeg -noautorotate -i peer.png -f rawvideo -pix_fmt {layout} -".split())
        with Image.open(self.folder / "peer.png") as peer:
            self.assert_same(
                picture, np.frombuffer(expected, picture.dtype).reshape(peer.height, peer.width, 3)
            )

    def test_each_depth_equals_heif_convert(self):
        for name, flags, depths in (("a.heic", [], (10, 12)), ("a.avif", ["-A"], (12,))):
            self.assert_equals_peer(self.encode(name, *flags))
            for bits in depths:
                with self.subTest(name=name, bits=bits):
                    self.assert_equals_peer(self.encode(name, *flags, "-b", bits, deep=True))
                    self.assertGreater(self.read("frames.tif").max(), 64000)

    def test_the_profile_and_the_camera_survive(self):
        exif = Image.Exif()
        exif[271], exif[272] = "Maker", "Phone"
        profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
        Image.fromarray(self.noise((64, 96, 3), np.uint8)).save(
            self.folder / "in.jpg", exif=exif, icc_profile=profile
        )
        self.peer("heif-enc", "in.jpg", "-o", "a.heic")
        self.stack("a.heic", out="out.jpg")
        with Image.open(self.folder / "out.jpg") as saved:
            self.assertEqual((saved.info["icc_profile"], saved.getexif()[272]), (profile, "Phone"))

    def test_code_points_become_a_profile(self):
        self.peer(
            *[
                "ffmpeg",
                "-f",
                "lavfi",
                "-i",
                "testsrc2=size=64x64",
                "-frames:v",
                "1",
                "-cpu-used",
                "8",
                "-color_primaries",
                "smpte432",
                "-color_trc",
                "iec61966-2-1",
                "-colorspace",
                "bt709",
                "a.avif",
            ]
        )
        self.stack("a.avif", out="out.png")
        with Image.open(self.folder / "out.png") as saved:
            red = ImageCms.ImageCmsProfile(io.BytesIO(saved.info["icc_profile"])).profile.red_colorant[0]
        # As in Apple's Display P3 profile.
        np.testing.assert_allclose(red, (0.5151, 0.2412, -0.0011), atol=0.001)

    def test_bad_files_are_named(self):
        for name, flags in (("a.heic", []), ("a.avif", ["-A"])):
            self.assert_cuts_are_named(self.encode(name, *flags))
            whole = bytearray((self.folder / name).read_bytes())
            struct.pack_into(">2I", whole, whole.index(b"ispe") + 8, 30000, 30000)
            (self.folder / name).write_bytes(whole)
            self.assertIn("promises more", self.refusal(name))

    def test_real_files_equal_heif_convert(self):
        paths = [*self.real("formats/heic").glob("*.HEIC"), *self.real("formats/avif").glob("*.avif")]
        self.assertGreater(len(paths), 10)
        for path in paths:
            with self.subTest(path.name):
                self.assert_equals_peer(path)


if __name__ == "__main__":
    unittest.main()
