"""Under each fault the command line gives the undisturbed result or names the cause, and loses nothing."""

import os
import shutil
import signal
import subprocess
import unittest
from functools import partial
from pathlib import Path

from fault_rig import CAIRN, INTERRUPTED, OLD, SANITIZED, WholeOrAbsent, fits, send, sky

FORMATS = ("tif", "fits", "png", "jpg", "bmp")


def stack(extension: str, options: str = "-o out/r.tif") -> str:
    return f"stack frames/0.{extension} frames/1.{extension} frames/2.{extension} {options}"


MANY_RESULTS = stack(
    "fits",
    "-o out/r.fits --method robust --align stars --rejection-map out/m.png --save-aligned out/aligned"
    " --save-recipe out/r.cairn",
)
ONE_BY_ONE = "morph open frames/0.tif frames/1.png --radius 2 -o out"


class Disks(WholeOrAbsent):
    def test_a_disk_fills_at_each_write(self) -> None:
        for job in [*(stack("fits", f"-o out/r.{each}") for each in FORMATS), MANY_RESULTS, ONE_BY_ONE]:
            self.check_sweep(job, "full", 1, "disk is full|No space left")

    def test_the_scratch_disk_fills_at_each_write(self) -> None:
        for number in range(24):
            shutil.copy(self.folder / f"frames/{number % 3}.png", self.folder / f"{number}.png")
        job = "stack . -o out/r.tif --method median --align stars --memory 256K"
        wanted = self.undisturbed(job)
        outcomes = []
        for outcome in self.sweep(job, "full", old=("r.tif",), thinned=False):
            self.check(outcome, wanted, 1, "disk is full|scratch.*No space left", ("r.tif",))
            outcomes.append(outcome.messages)
        self.assertTrue(any("the scratch file cannot be written" in each for each in outcomes))

    def test_each_read_fails(self) -> None:
        for job in [
            *(f"stack frames/0.{each} -o out/r.tif" for each in FORMATS),
            stack("fits", "-o out/r.tif --method median"),
        ]:
            self.check_sweep(
                job + " --no-recipe", "read", 1, r"frames/\d.*(Input/output error|cannot be read)"
            )

    def test_a_read_only_folder_is_named(self) -> None:
        self.restore(("r.tif",))
        # Root may write anywhere, and another user may not be able to reach the build.
        program = shutil.copy(CAIRN, self.folder)
        for folder in (self.folder, self.folder / "frames"):
            folder.chmod(0o755)
        (self.out / "r.tif").chmod(0o666)
        self.out.chmod(0o555)
        for options in (
            "-o out/r.tif",
            "-o out/new.fits",
            "-o out/new.tif --align stars --save-aligned out/a",
        ):
            job = subprocess.run(
                [program, *stack("fits", options).split(), "--overwrite"],
                cwd=self.folder,
                user=65534 if os.geteuid() == 0 else None,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertRegex(job.stderr, "out/.*its folder is read-only")
            self.assertEqual((job.returncode, self.results()), (1, {"r.tif": OLD}))
        self.out.chmod(0o755)

    def test_no_result_replaces_an_input_through_a_link(self) -> None:
        frame = self.folder / "frames/1.tif"
        (self.folder / "same").symlink_to("frames")
        (self.out / "soft.tif").symlink_to(frame)
        (self.out / "1.tif").hardlink_to(frame)
        (self.out / "soft.json").symlink_to(frame)
        (self.out / "soft.cairn").symlink_to(frame)
        jobs = ["grey frames/0.tif frames/1.tif -o same", "grey frames/0.tif frames/1.tif -o out"]
        for link in ("out/soft.tif", "out/1.tif", "same/1.tif", "out/../frames/./1.tif"):
            jobs += [
                stack("tif", f"-o {link}"),
                f"grey frames/1.tif -o {link}",
                stack("tif", f"-o r.tif --method robust --rejection-map {link}"),
                stack("tif", f"-o r.tif --method focus --depth-map {link}"),
                stack("fits", f"-o {link} --dark frames/1.tif"),
                stack("fits", f"-o {link} --align stars --reference frames/1.tif"),
            ]
        jobs += [
            stack("tif", f"-o r.tif {option}")
            for option in (
                "--align stars --save-aligned same",
                "--report out/soft.json",
                "--save-recipe out/soft.cairn",
            )
        ]
        for job in jobs:
            outcome = self.run_job(job)
            self.assertRegex(outcome.messages, "one of the inputs|an image's name", job)
            self.assertIn(outcome.code, (1, 2), job)
            self.assertTrue(frame.read_bytes() == (self.originals / "1.tif").read_bytes(), job)


class Inputs(WholeOrAbsent):
    """Whenever a frame is tampered with, the result is that of the old frame or of the new, or it is named."""

    def test_a_frame_vanishes(self) -> None:
        self.check_tampering(stack("png"), "2.png", Path.unlink, 2)
        self.check_tampering(
            stack("fits", "-o out/r.tif --method median --align stars"), "2.fits", Path.unlink, 3
        )

    def test_a_frame_shrinks(self) -> None:
        for each in FORMATS:
            self.check_tampering(
                f"stack frames/2.{each} -o out/r.tif --method median",
                f"2.{each}",
                lambda frame: os.truncate(frame, frame.stat().st_size // 2),
                1,
            )

    def test_a_frame_is_rewritten_or_replaced(self) -> None:
        moved = sky(7)

        def rewrite(frame: Path) -> None:
            with frame.open("r+b") as file:
                file.write(moved)

        def replace(frame: Path) -> None:
            frame.with_suffix(".new").write_bytes(moved)
            frame.with_suffix(".new").replace(frame)

        # With little memory a frame is read once to align it and again to stack it.
        for tamper, options in ((rewrite, "--method median"), (replace, "--align stars --memory 256K")):
            self.check_tampering(stack("fits", "-o out/r.tif " + options), "2.fits", tamper, 2)

    def test_a_results_recipe_never_vouches_for_a_frame_that_changed(self) -> None:
        job, moved = stack("fits"), sky(7)
        replay = "replay out/r.tif -o out/again.tif"
        self.undisturbed(job)
        self.assertEqual(self.run_job(replay).messages, "")
        saved = 0
        for outcome in self.sweep(
            job, "pause", lambda _process: (self.folder / "frames/2.fits").write_bytes(moved)
        ):
            if outcome.code == 0:
                saved += 1
                self.assertIn("2.fits has changed", self.run_job(replay).messages, outcome.messages)
        self.assertGreater(saved, 0)


class Signals(WholeOrAbsent):
    def test_an_interrupt_at_each_step(self) -> None:
        for job, request in ((MANY_RESULTS, signal.SIGINT), (ONE_BY_ONE, signal.SIGTERM)):
            self.check_sweep(job, "pause", INTERRUPTED, "Interrupted", partial(send, request), 3)

    def test_a_kill_at_each_step_leaves_only_what_the_next_save_removes(self) -> None:
        job = stack("fits")
        wanted = self.undisturbed(job)
        left_hidden = 0
        for outcome in self.sweep(job, "pause", partial(send, signal.SIGKILL), old=("r.tif",)):
            found = self.results()
            self.assertTrue(found.pop("r.tif") in (OLD, wanted["r.tif"]), outcome.messages)
            if found:
                left_hidden += 1
                self.assertEqual(list(found), [".cairn-0.part"])
                self.assertEqual(self.run_job(job).code, 0)
                self.assertTrue(self.results() == wanted)
        self.assertGreater(left_hidden, 0)

    def test_closed_streams_spoil_nothing(self) -> None:
        # A sum clips at 8 bits, which gives a warning to print.
        job = stack("fits", "-o out/r.jpg --method sum")
        wanted = self.undisturbed(job)
        gone, pipe = os.pipe()
        os.close(gone)
        for streams in ("<&- >&- 2>&-", "2>/dev/full", f"2>&{pipe}"):
            self.restore()
            subprocess.run(
                ["bash", "-c", f'"$0" {job} --device cpu {streams}', CAIRN],
                cwd=self.folder,
                pass_fds=[pipe],
                check=True,
            )
            self.assertTrue(self.results() == wanted, streams)
        os.close(pipe)


@unittest.skipIf(SANITIZED, "sanitizers have allocators of their own, and need the whole address space")
class Memory(WholeOrAbsent):
    def test_each_large_allocation_fails(self) -> None:
        # With --skip-bad, a frame that is taken for damaged would go missing from the result.
        for each in FORMATS:
            job = f"stack frames/0.{each} frames/1.{each} -o out/r.{each} --skip-bad --threads 1 --no-recipe"
            self.check_sweep(job, "memory", 1, "out of memory")
        self.check_sweep(MANY_RESULTS + " --skip-bad", "memory", 1, "out of memory", step=3)

    def test_threads_cannot_be_started(self) -> None:
        self.check_sweep(stack("png", "-o out/r.tif --threads 6"), "thread", 1, "fewer --threads")

    def test_too_little_address_space(self) -> None:
        for number in range(3):
            (self.folder / f"{number}.fits").write_bytes(
                fits(2048, 1024, bytes(range(number, number + 128)) * 32768)
            )
        job = "stack 0.fits 1.fits 2.fits -o out/r.tif --method median --normalize offset --then erode:2 --skip-bad"
        wanted = self.undisturbed(job)
        codes = []
        for megabytes in range(40, 400, 6):
            self.restore(("r.tif",))
            outcome = self.run_job(job, address_space=megabytes << 20)
            if "error while loading shared libraries" not in outcome.messages:
                self.check(outcome, wanted, 1, "memory", ("r.tif",))
                codes.append(outcome.code)
            if codes[-4:] == [0] * 4:
                break
        print(f"{len(codes):4} x limits, the last {megabytes} MB: {codes}")
        self.assertEqual(set(codes), {0, 1})


if __name__ == "__main__":
    unittest.main()
