"""OME data sets over several files, and MetaMorph's stacks."""

import struct
import unittest

from cameras_rig import FilesCase, np
from steps_rig import tifffile


def ome(uuid, body):
    return f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:{uuid}">{body}</OME>'


def series(planes):
    """Each plane is a file's name and a page."""
    blocks = "".join(
        f'<TiffData FirstZ="{z}" IFD="{page}"><UUID FileName="{name}">urn:{name}</UUID></TiffData>'
        for z, (name, page) in enumerate(planes)
    )
    return f'<Image><Pixels DimensionOrder="XYZCT" SizeZ="{len(planes)}" SizeC="1" SizeT="1">{blocks}</Pixels></Image>'


class OmeTest(FilesCase):
    def member(self, name, pages, body):
        return self.write(f"set/{name}", pages, description=ome(name, body), metadata=None)

    def spread(self, described_in):
        names = [f"z{z}.ome.tif" for z in range(4)]
        slices = self.noise((4, 12, 10))
        whole = series([(name, 0) for name in names])
        for name, page in zip(names, slices):
            self.member(
                name,
                page,
                whole if described_in in (name, None) else f'<BinaryOnly MetadataFile="{described_in}"/>',
            )
        if described_in == "all.companion.ome":
            (self.folder / "set" / described_in).write_text(ome("companion", whole))
        return slices

    def test_any_file_or_the_folder_opens_the_series_once(self):
        for described_in in (None, "z0.ome.tif", "all.companion.ome"):
            slices = self.spread(described_in)
            for given in ("set", *(self.folder / "set").iterdir()):
                with self.subTest(described_in=described_in, given=given):
                    self.assert_same(self.stack(given, "--method", "sum", "--depth", "32f"), slices.sum(0))
            self.assertIn("further files of a data set", self.cairn("plan", "set"))

    def test_a_position_opens_its_own_series_unless_another_is_chosen(self):
        stacks = self.noise((2, 5, 12, 10))
        names = ["Pos0.ome.tif", "Pos1.ome.tif"]
        self.member(names[0], stacks[0], "".join(series([(name, z) for z in range(5)]) for name in names))
        self.member(names[1], stacks[1], f'<BinaryOnly MetadataFile="{names[0]}"/>')
        for name, own in zip(names, stacks):
            self.assert_same(self.frames(f"set/{name}"), own)
            self.assertNotIn("only the first", self.said)
            for number, chosen in enumerate(stacks, 1):
                self.assert_same(self.frames(f"set/{name}", "--series", number), chosen)
        self.stack("set", "--series", 2, "--method", "sum", "--depth", "32f", out="sum.tif")
        self.cairn("replay", "sum.tif", "-o", "again.tif")
        self.assert_same(self.read("again.tif"), stacks[1].sum(0))

    def test_series_of_one_file_may_differ(self):
        stacks = [self.noise((4, 12, 10)), self.noise((2, 7, 9), np.uint8)]
        with tifffile.TiffWriter(self.folder / "two.ome.tif") as writer:
            for stack in stacks:
                writer.write(stack, photometric="minisblack", metadata={"axes": "ZYX"})
        self.assert_same(self.frames("two.ome.tif"), stacks[0])
        self.assertIn("only the first of its 2", self.said)
        self.assert_same(self.frames("two.ome.tif", "--series", 2), stacks[1])

    def test_a_missing_cut_or_foreign_file_is_named(self):
        self.spread("z0.ome.tif")
        victim = self.folder / "set/z2.ome.tif"
        victim.write_bytes(victim.read_bytes()[:-30])
        self.assertRegex(self.refusal("set/z1.ome.tif"), "z2.ome.tif: .*the file ends early")
        self.member("other.ome.tif", self.noise((12, 10)), "").rename(victim)
        self.assertIn("another data set", self.refusal("set/z1.ome.tif"))
        victim.unlink()
        self.assertIn("z2.ome.tif, which belongs to its data set, is missing", self.refusal("set/z1.ome.tif"))

    def test_a_link_out_of_the_folder_opens_nothing(self):
        page = self.noise((12, 10))
        outside = self.write("outside.ome.tif", page)
        for link in (outside, "../outside.ome.tif", "a/../../outside.ome.tif"):
            for body in (series([("a.ome.tif", 0), (link, 0)]), f'<BinaryOnly MetadataFile="{link}"/>'):
                self.assertIn("outside its own folder", self.refusal(self.member("a.ome.tif", page, body)))

    def test_no_file_of_the_set_is_overwritten(self):
        self.spread(None)
        self.stack("set/z0.ome.tif", out="set/z2.ome.tif", code=1)
        self.assertIn("one of the inputs", self.said)

    def test_real_sets_equal_their_files(self):
        for name in ("master", "companion"):
            folder = self.real("formats/ome-tiff") / name
            pages = [tifffile.imread(path, is_ome=False) for path in sorted(folder.glob("*.tiff"))]
            self.assert_same(self.frames(folder), np.array(pages))


class MetaMorphTest(FilesCase):
    def test_all_planes_are_read(self):
        planes = self.noise((5, 12, 10))
        for distance, axis in ((2, "slices"), (0, "times")):
            path = self.write(
                "a.stk", planes[0], metadata=None, extratags=[(33629, "I", 30, (distance, 1, 0, 0, 0, 0) * 5)]
            )
            whole = path.read_bytes().replace(
                struct.pack("<HHI", 33629, 4, 30), struct.pack("<HHI", 33629, 5, 5)
            )
            path.write_bytes(whole + planes[1:].tobytes())
            self.assert_same(self.frames(path), planes)
            self.assertEqual(self.facts(path)[axis], 5)
        self.assert_cuts_are_named("a.stk")


if __name__ == "__main__":
    unittest.main()
