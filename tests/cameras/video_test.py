"""Video is compared with what the ffmpeg program decodes, or with the frames that went in."""

import struct
import unittest

from cameras_rig import FilesCase, np

WIDTH, HEIGHT, COUNT = 96, 64, 40
CODINGS = {
    "h264.mp4": "-c:v libx264 -pix_fmt yuv420p -g 12 -bf 3",
    "open-groups.mkv": "-c:v libx264 -pix_fmt yuv420p -x264-params open-gop=1:keyint=10:scenecut=0:b-adapt=0",
    "h264.avi": "-c:v libx264 -pix_fmt yuv420p -g 12 -bf 2",
    "full-709.mp4": "-c:v libx264 -pix_fmt yuv444p -color_range pc -colorspace bt709",
    "limited-709.mov": "-c:v libx264 -pix_fmt yuv420p -color_range tv -colorspace bt709",
    "hevc10.mov": "-c:v libx265 -pix_fmt yuv420p10le -colorspace bt2020nc -x265-params keyint=10:log-level=0",
    "mpeg4.avi": "-c:v mpeg4 -g 9 -bf 2 -q:v 3",
    "mjpeg.avi": "-c:v mjpeg",
    "prores10.mov": "-c:v prores_ks",
    "uneven.mkv": "-c:v libx264 -pix_fmt yuv420p -vf setpts=N*N/100/TB+N/25/TB -vsync passthrough",
}


class VideoTest(FilesCase):
    def film(self, name, coding):
        source = f"testsrc2=size={WIDTH}x{HEIGHT}:rate=25"
        self.peer("ffmpeg", "-f", "lavfi", "-i", source, "-frames:v", COUNT, *coding.split(), name)
        return name

    def record(self, name, frames, layout, coding):
        size = f"{frames.shape[2]}x{frames.shape[1]}"
        words = f"ffmpeg -f rawvideo -pix_fmt {layout} -s {size} -i - {coding} {name}"
        self.peer(*words.split(), feed=frames.tobytes())
        return name

    def by_ffmpeg(self, name, shape=(HEIGHT, WIDTH)):
        layout, kind = ("rgb48le", "<u2") if "10." in str(name) else ("rgb24", "u1")
        decoded = self.peer(
            "ffmpeg", "-i", name, *f"-an -vsync passthrough -f rawvideo -pix_fmt {layout} -".split()
        )
        return np.frombuffer(decoded, kind).reshape(-1, *shape, 3)

    def test_each_coding_equals_ffmpeg_from_any_frame_on(self):
        for name, coding in CODINGS.items():
            with self.subTest(name):
                expected = self.by_ffmpeg(self.film(name, coding))
                self.assertEqual(len(expected), COUNT)
                self.assert_same(self.frames(name, "--threads", 5), expected)
                for first in (10, 29):
                    self.assert_same(self.frames(name, "--frames", f"{first}-35"), expected[first - 1 : 35])

    def test_lossless_captures_keep_their_samples(self):
        for name, layout, coding, frames in (
            ("grey.avi", "gray", "-c:v rawvideo", self.noise((5, 33, 48), np.uint8)),
            ("deep.mkv", "gray16le", "-c:v ffv1", self.noise((5, 33, 47))),
            ("colour.avi", "rgb24", "-c:v rawvideo -pix_fmt bgr24", self.noise((5, 33, 47, 3), np.uint8)),
            ("colour.mkv", "rgb24", "-c:v ffv1", self.noise((5, 33, 47, 3), np.uint8)),
        ):
            with self.subTest(name):
                self.assert_same(self.frames(self.record(name, frames, layout, coding)), frames)

    def test_grey_is_a_mosaic_if_the_user_says_so(self):
        frames = np.tile(np.array([[90, 200], [30, 90]], np.uint8), (4, 16, 16))
        result = self.stack(
            self.record("sensor.avi", frames, "gray", "-c:v rawvideo"), "--debayer", "GRBG", "--depth", 8
        )
        self.assertEqual(list(result[9, 9]), [200, 90, 30])

    def test_a_phones_clip_is_turned_upright(self):
        self.film("flat.mp4", CODINGS["h264.mp4"])
        stored = self.by_ffmpeg("flat.mp4")
        whole = (self.folder / "flat.mp4").read_bytes()
        at = whole.index(b"tkhd") + 44
        for quarters, (a, b, c, d) in {-1: (0, 1, -1, 0), 2: (-1, 0, 0, -1), 1: (0, -1, 1, 0)}.items():
            matrix = struct.pack(">5i", a << 16, b << 16, 0, c << 16, d << 16)
            (self.folder / "turned.mp4").write_bytes(whole[:at] + matrix + whole[at + 20 :])
            expected = np.rot90(stored, quarters, (1, 2))
            self.assert_same(self.by_ffmpeg("turned.mp4", expected.shape[1:3]), expected)
            self.assert_same(self.frames("turned.mp4"), expected)

    def test_a_trimmed_clip_starts_where_its_edit_says(self):
        self.peer(
            *f"ffmpeg -ss 0.3 -i {self.film('h264.mp4', CODINGS['h264.mp4'])} -c copy trimmed.mp4".split()
        )
        self.assert_same(self.frames("trimmed.mp4"), self.by_ffmpeg("trimmed.mp4"))

    def test_a_cut_file_gives_its_whole_frames_with_a_warning(self):
        for name, coding in (
            ("raw.avi", "-c:v rawvideo -pix_fmt bgr24"),
            ("plain.avi", "-c:v mpeg4 -q:v 2"),
            ("lossless.mkv", "-c:v ffv1"),
            ("early-index.mp4", "-c:v libx264 -pix_fmt yuv420p -bf 0 -movflags +faststart"),
        ):
            with self.subTest(name):
                whole = self.by_ffmpeg(self.film(name, coding))
                frames = self.frames(self.cut(name, 0.7))
                self.assertIn("ends early", self.said)
                self.assertTrue(15 < len(frames) < COUNT)
                self.assert_same(frames, whole[: len(frames)])

    def test_a_file_cut_before_its_index_is_named(self):
        self.assert_cuts_are_named(self.film("late-index.mov", "-c:v rawvideo -pix_fmt rgb24"))

    def test_damage_is_never_patched_over(self):
        for name, coding in (
            ("checked.mkv", "-c:v ffv1 -level 3 -g 1"),
            ("h264.mp4", CODINGS["h264.mp4"] + " -crf 8"),
        ):
            with self.subTest(name):
                whole = bytearray((self.folder / self.film(name, coding)).read_bytes())
                whole[len(whole) // 2 : len(whole) // 2 + 200] = bytes(200)
                (self.folder / name).write_bytes(whole)
                self.assertIn("cannot be decoded", self.refusal(name))
                self.stack(name, "--skip-bad")
                self.assertIn("Left out", self.said)

    def test_a_header_that_promises_too_much_is_named(self):
        whole = bytearray((self.folder / self.film("raw.avi", "-c:v rawvideo")).read_bytes())
        struct.pack_into("<2i", whole, whole.index(b"strf") + 12, 16000, 16000)
        (self.folder / "raw.avi").write_bytes(whole)
        self.assertIn("promises more", self.refusal("raw.avi"))

    def test_a_playlist_opens_nothing(self):
        self.film("mjpeg.avi", CODINGS["mjpeg.avi"])
        for text in ("#EXTM3U\n#EXTINF:1,\nmjpeg.avi\n", "ffconcat version 1.0\nfile mjpeg.avi\n"):
            (self.folder / "list.mp4").write_text(text)
            self.assertIn("playlists", self.refusal("list.mp4"))

    def test_real_clips_equal_ffmpeg(self):
        for name in ("formats/video/IMG_3589.mov", "planets/short_video.avi"):
            frames = self.frames(self.real(name))
            self.assertTrue(np.array_equal(frames, self.by_ffmpeg(self.real(name), frames.shape[1:3])), name)


class SerTest(FilesCase):
    def capture(self, frames, bits=16, count=None, flag=0, lacking=0):
        count = len(frames) if count is None else count
        header = b"LUCAM-RECORDER" + struct.pack(
            "<7i", 0, 0, flag, frames.shape[2], frames.shape[1], bits, count
        )
        whole = header + bytes(136) + frames.astype("<u2").tobytes()
        (self.folder / "a.ser").write_bytes(whole[: len(whole) - lacking])
        return "a.ser"

    def levels(self, level):
        return self.random.normal(level, 4, (6, 24, 32)).round().astype(np.uint16)

    def test_an_aborted_capture_opens(self):
        frames = self.levels(3000)
        self.assert_same(self.frames(self.capture(frames, count=0, lacking=9)), frames[:5])
        self.assertIn("5 whole frames", self.said)
        self.assertIn("after frame 5 of 90", self.refusal(self.capture(frames, count=90, lacking=9)))
        self.assert_same(self.stack("a.ser", "--skip-bad", "--method", "max"), frames[:5].max(0))

    def test_a_dark_is_not_taken_for_the_other_byte_order(self):
        frames = self.levels(100)
        self.assert_same(self.frames(self.capture(frames, flag=1)), frames)

    def test_twelve_bits_keep_their_numbers_and_their_white(self):
        self.capture(self.levels(3500), bits=12)
        self.assertAlmostEqual(self.stack("a.ser", out="deep.tif").mean(), 3500, delta=1)
        for source in ("a.ser", "deep.tif"):
            self.assertAlmostEqual(self.stack(source, "--depth", 8).mean(), 218, delta=0.5)


if __name__ == "__main__":
    unittest.main()
