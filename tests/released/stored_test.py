"""Files that the released program saved are still understood, and still replay."""

import shutil
import unittest

from case import Case
from rig import HERE, each, recorded


class Stored(Case):
    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        shutil.copytree(HERE / "stored", cls.rig.folder, dirs_exist_ok=True)

    def test_pixels_notes_and_recipes_are_read_whole(self) -> None:
        pins = recorded("stored.json")
        for name, found in zip(pins, each(self.rig.understanding, pins)):
            with self.subTest(name):
                self.assert_holds(found, {key: value for key, value in pins[name].items() if key != "makes"})

    def test_recipes_replay_to_the_same_pixels(self) -> None:
        pins = recorded("stored.json")
        images = {name: pin.get("makes", name) for name, pin in pins.items() if "command" in pin}
        self.assertEqual(len(images), 14)
        copies = {name: f"{name}-again-{image}" for name, image in images.items()}
        each(lambda name: self.rig.run("replay", name, "-o", copies[name]), copies)
        for name, digest in zip(copies, self.rig.digests(list(copies.values())), strict=True):
            with self.subTest(name):
                self.assertEqual(digest, pins[images[name]]["pixels"])


if __name__ == "__main__":
    unittest.main()
