"""The promises of process_faults_test.py, for jobs of several passes or groups, and for cameras' formats."""

import os
import signal
import struct
import subprocess
import unittest
from ctypes.util import find_library
from functools import partial

from fault_rig import CAIRN, HEIGHT, INTERRUPTED, OLD, SANITIZED, WIDTH, WholeOrAbsent, send, sky

FRAMES = "stack frames/0.fits frames/1.fits frames/2.fits -o out/r.tif "
COMPOSED = [
    FRAMES + options
    for options in (
        "--align stars --method sigma --drizzle 2",
        "--align stars --retouch 2.fits:9:30,30,50,40 --then crop:auto --then stretch",
        "--align local --keep-best 70",
        "--align nightscape --mask frames/0.png --mask-stroke sky:200:40,30 --save-mask out/m.png",
        "--align comet --comet 20,20,40,30 --method median",
        "--method trails",
        "--method fuse",
    )
]
GROUPS = "stack frames/bands -o out/ --split auto --align stars"
CAMERA_FILES = ("v.ser", "v.avi", "v.mp4", "0.xisf", "0.heic")


class LongJobCase(WholeOrAbsent):
    """`frames` also holds the camera files, and two frames for each of three filters in `bands`."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.originals / "bands").mkdir()
        for number, band in enumerate("RRGGBB"):
            (cls.originals / f"bands/{number}.fits").write_bytes(sky(number, band))
        header = b"LUCAM-RECORDER" + struct.pack("<7i", 0, 0, 0, WIDTH, HEIGHT, 8, 3) + bytes(136)
        frames = (sky(number)[2880:][: 2 * WIDTH * HEIGHT : 2] for number in range(3))
        (cls.originals / "v.ser").write_bytes(header + b"".join(frames))
        for command in (
            ["ffmpeg", "-i", "%d.png", "-c:v", "rawvideo", "-pix_fmt", "gray", "v.avi"],
            ["ffmpeg", "-i", "%d.png", "-pix_fmt", "yuv420p", "v.mp4"],
            ["heif-enc", "0.jpg", "-o", "0.heic"],
            [CAIRN, "grey", "0.fits", "-o", "0.xisf"],
        ):
            subprocess.run(command, cwd=cls.originals, check=True, capture_output=True)


class Disks(LongJobCase):
    def test_a_disk_fills_at_each_write(self):
        jobs = [COMPOSED[0], COMPOSED[3], GROUPS, "align frames/v.ser -o out/r.tif --align shift"]
        for job in [*jobs, "edit frames/0.fits -o out/r.xisf --then flip:h"]:
            self.check_sweep(job, "full", 1, "disk is full|No space left", step=2)

    def test_a_watched_folder_outlasts_a_full_disk_and_then_says_so(self):
        for number in range(1, 5):
            self.restore(("r.tif",))
            with self.started("stack frames/bands --watch -o out/r.tif", f"full {number}") as (job, struck):
                self.assertTrue(struck and any("disk is full" in line for line in job.stderr))
                self.assertIsNone(job.poll())
                job.send_signal(signal.SIGINT)
                self.assertRegex(job.stderr.read(), "error: .*disk is full")
                job.wait()
            self.assertEqual((job.returncode, self.results()), (1, {"r.tif": OLD}))

    def test_each_read_fails(self):
        failed = r"frames/.*(Input/output error|cannot be read)"
        for name in CAMERA_FILES:
            # libheif reads its boxes a few bytes at a time.
            step = 11 if name.endswith("heic") else 1
            self.check_sweep(f"stack frames/{name} -o out/r.tif --no-recipe", "read", 1, failed, step=step)
        for job in COMPOSED:
            self.check_sweep(job + " --no-recipe", "read", 1, failed, step=5)


class Inputs(LongJobCase):
    def test_a_frame_is_rewritten_between_the_passes(self):
        moved = sky(7)
        for job in COMPOSED:
            self.check_tampering(job, "2.fits", lambda frame: frame.write_bytes(moved), 7)

    def test_a_frame_of_one_group_vanishes(self):
        job = "stack frames/bands/0.fits frames/bands/1.fits frames/bands/2.fits frames/bands/4.fits"
        self.check_tampering(job + " -o out/r.tif --split auto --align stars", "bands/1.fits", os.unlink, 5)

    def test_a_camera_file_shrinks(self):
        for name in CAMERA_FILES:
            self.check_tampering(
                f"stack frames/{name} -o out/r.tif --method median",
                name,
                lambda file: os.truncate(file, file.stat().st_size // 2),
                23 if name.endswith("heic") else 2,
            )


class Process(LongJobCase):
    def test_an_interrupt_at_each_step(self):
        for job in COMPOSED:
            self.check_sweep(job, "pause", INTERRUPTED, "Interrupted", partial(send, signal.SIGINT), 9)

    @unittest.skipIf(SANITIZED, "sanitizers have allocators of their own")
    def test_large_allocations_fail(self):
        for job in [*COMPOSED, GROUPS]:
            self.check_sweep(job + " --skip-bad --threads 1", "memory", 1, "out of memory", step=13)
        # Libraries that the system's decoders bring along end the process if they lack memory as they load.
        self.preloaded = tuple(map(find_library, ("avformat", "swscale", "heif")))
        for name in CAMERA_FILES:
            job = f"stack frames/{name} -o out/r.tif --skip-bad --threads 1 --no-recipe"
            self.check_sweep(job, "memory", 1, "out of memory")


if __name__ == "__main__":
    unittest.main()
