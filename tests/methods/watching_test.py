"""--watch, against the same files stacked at once."""

import os
import signal
import subprocess
import unittest

from methods_rig import MethodsCase, fits, np
from steps_rig import star_field


class Watching(MethodsCase):
    def frames(self, count, shape=(120, 160)):
        skies = (500 + star_field(shape, shift=(i, i / 2)) for i in range(count))
        return [self.random.normal(sky, 10).astype(np.uint16) for sky in skies]

    def watch(self, *words, out="live.fits"):
        (self.folder / "in").mkdir(exist_ok=True)
        command = [os.environ["CAIRN_PROGRAM"], "stack", "in", "--watch", "-o", out, *words]
        self.watcher = subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True)
        self.addCleanup(self.watcher.communicate)
        self.addCleanup(self.watcher.kill)
        self.wait_for("Watching")

    def wait_for(self, words):
        line = next((line for line in self.watcher.stderr if words in line), None)
        self.assertIsNotNone(line, words)
        return line

    def end(self):
        self.watcher.send_signal(signal.SIGINT)
        said = self.watcher.stderr.read()
        self.assertEqual(self.watcher.wait(), 0, said)
        return said

    def test_the_final_result_is_the_batchs(self):
        words = ("--align=stars", "--method=sigma", "--normalize=flux")
        self.watch(*words, out="in/live.fits")
        for index, frame in enumerate(self.frames(6)):
            self.write(f"in/{index:03}.fits", frame)
            self.wait_for(f": {index + 1} frame")
        self.end()
        (self.folder / "in/live.fits").rename(self.folder / "live.fits")
        np.testing.assert_array_equal(self.read("live.fits"), self.stack(*words, "--reference=in/000.fits"))

    @unittest.skipIf(
        "/wine/" in os.environ["CAIRN_PROGRAM"], "Wine does not see a Linux program's open files"
    )
    def test_half_written_files_wait(self):
        frames = self.frames(5)
        contents = [self.write(f"{index}.fits", frame).read_bytes() for index, frame in enumerate(frames)]
        self.watch()
        (self.folder / "in/0.fits").write_bytes(contents[0][:9000])
        (self.folder / "in/4.fits").write_bytes(contents[4][:9000])
        with (self.folder / "in/1.fits").open("wb", buffering=0) as stalled:
            # It has its full size, and reads as black.
            stalled.write(contents[1][:2880].ljust(len(contents[1]), b"\0"))
            for index in (2, 3):
                (self.folder / f"in/{index}.fits").write_bytes(contents[index])
                self.wait_for(f": {index - 1} frame")
            np.testing.assert_allclose(self.read("live.fits"), np.mean(frames[2:4], 0), atol=0.01)
            stalled.seek(0)
            stalled.write(contents[1])
        (self.folder / "in/0.fits").write_bytes(contents[0])
        self.wait_for(": 4 frames")
        self.assertIn("4.fits was left out", self.end())
        np.testing.assert_allclose(self.read("live.fits"), np.mean(frames[:4], 0), atol=0.01)

    def test_darks_wait_for_lights_and_a_result_among_the_folders_hides_none(self):
        self.watch("--auto", out="in/live.fits")
        dark = self.random.normal(300, 5, (120, 160)).astype(np.uint16)
        self.write("in/darks/0.fits", dark, fits.Header({"IMAGETYP": "DARK"}))
        self.wait_for("Waiting for lights")
        for index, frame in enumerate(self.frames(4)):
            self.write(f"in/tonight/{index}.fits", frame)
            self.wait_for(f": {index + 1} frame")
        self.end()
        self.assertAlmostEqual(np.median(self.read("in/live.fits")), 200, delta=20)

    def test_a_second_target_keeps_its_own_reference(self):
        self.watch("--auto")
        self.write("in/a0.fits", self.frames(1)[0], fits.Header({"OBJECT": "M 42"}))
        self.wait_for("The reference is")
        for index in range(3):
            sky = self.random.normal(500 + star_field((120, 160), seed=9, shift=(2 * index, 0)), 10)
            self.write(f"in/b{index}.fits", sky.astype(np.uint16), fits.Header({"OBJECT": "M 31"}))
        self.end()
        self.assertRegex(self.cairn("info", "live.fits"), "Stacked frames +3")

    def test_another_filter_never_joins_a_running_stack(self):
        self.watch("--auto", "--method=mean", "--normalize=none", "--threads=1")
        sky = np.tile(self.frames(1)[0], (12, 12))
        # Frames are added to a running stack once stacking them all again has become slow.
        for count in range(1, 60):
            self.write(
                f"in/{count}.fits", self.random.poisson(sky).astype(np.uint16), fits.Header({"FILTER": "Ha"})
            )
            if self.wait_for(f": {count} frame").startswith("Added"):
                break
        self.write("in/99.fits", sky + 5000, fits.Header({"FILTER": "L"}))
        self.assertIn("does not belong with it", self.wait_for("99.fits"))
        self.wait_for(f": {count} frames")
        self.assertLess(np.nanmedian(self.read("live.fits")), 520)

    def test_an_empty_folder_ends_well(self):
        self.watch()
        self.assertIn("nothing was saved", self.end())

    def test_an_existing_result_is_not_replaced_unasked(self):
        self.write_frames(self.frames(1))
        self.write("live.fits", self.noise((4, 4)))
        self.assertIn("--overwrite", self.cairn("stack", "in", "--watch", "-o", "live.fits", code=1))


if __name__ == "__main__":
    unittest.main()
