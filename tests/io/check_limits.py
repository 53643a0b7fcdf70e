"""Usage: check_limits.py CAIRN

Gives the program files that are beyond its limits, promise more than they hold, or unpack to far more than they
should. Prints the processor time and peak memory of each answer, and fails if one takes a second or 200 MB.
Needs GNU time.
"""

import struct
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path


def deflated_zeros(megabytes: int, header: bytes = b"\x78\x9c") -> bytes:
    packer = zlib.compressobj(9, wbits=-15)
    return (
        header + (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH)) * megabytes + b"\x03\0"
    )


def chunk(name: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(width: int, height: int, extra: bytes = b"") -> bytes:
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + extra + chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b"")
    )


def tiff(
    width: int, height: int, codec: int = 1, data: bytes = b"\0\0", pages: int = 1, description: bytes = b""
) -> bytes:
    text = description + bytes(6 - len(description) % 2)
    tags = {256: width, 257: height, 258: 8, 259: codec, 262: 1, 270: 0, 273: 8 + len(text), 279: len(data)}
    entries = [struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items()]
    entries[5] = struct.pack("<HHII", 270, 2, len(text), 8)
    page = struct.pack("<H", len(entries)) + b"".join(entries)
    first = 8 + len(text) + len(data)
    links = [first + (len(page) + 4) * number for number in range(1, pages)] + [0]
    return (
        b"II*\0"
        + struct.pack("<I", first)
        + text
        + data
        + b"".join(page + struct.pack("<I", at) for at in links)
    )


def jpeg(side: int, kind: bytes) -> bytes:
    frame = b"\xff" + kind + struct.pack(">HBHHB", 11, 8, side, side, 1) + b"\1\x11\0"
    return b"\xff\xd8" + frame + b"\xff\xda\0\x08\1\1\0\0\x3f\0" + bytes(100)


def bmp(side: int, bits: int, codec: int, data: bytes) -> bytes:
    return (
        b"BM"
        + struct.pack("<6I2H6I", 0, 0, 58, 40, side, side, 1, bits, codec, 0, 0, 0, 0, 0)
        + bytes(4)
        + data
    )


def fits(data: bytes = b"", **cards: int | str) -> bytes:
    header = (
        "".join(
            f"{key:8}= {value:{'<' if str(value)[0] == chr(39) else '>'}20}".ljust(80)
            for key, value in cards.items()
        )
        + "END"
    )
    return (header + " " * (-len(header) % 2880)).encode() + data + bytes(-len(data) % 2880)


def fits_tile(codec: str, side: int, tile: bytes) -> bytes:
    return fits(SIMPLE="T", BITPIX=8, NAXIS=0) + fits(
        struct.pack(">II", len(tile), 0) + tile,
        XTENSION="'BINTABLE'",
        BITPIX=8,
        NAXIS=2,
        NAXIS1=8,
        NAXIS2=1,
        PCOUNT=len(tile),
        GCOUNT=1,
        TFIELDS=1,
        TTYPE1="'COMPRESSED_DATA'",
        TFORM1="'1PB'",
        ZIMAGE="T",
        ZBITPIX=8,
        ZCMPTYPE=f"'{codec}'",
        ZNAXIS=2,
        ZNAXIS1=side,
        ZNAXIS2=side,
        ZTILE1=side,
        ZTILE2=side,
        ZVAL1=32,
        ZVAL2=1,
    )


def webp(side: int) -> bytes:
    data = b"\x2f" + struct.pack("<I", side - 1 | side - 1 << 14 | 1 << 28) + b"\xff" * 25
    return b"RIFF" + struct.pack("<I", 12 + len(data)) + b"WEBPVP8L" + struct.pack("<I", len(data)) + data


def ser(side: int, frames: int) -> bytes:
    return (b"LUCAM-RECORDER" + struct.pack("<7i", 0, 0, 0, side, side, 8, frames)).ljust(500, b"\0")


def recipe(inputs: bytes) -> bytes:
    return b'{"format": "cairn-recipe", "version": 1, "settings": {}, "inputs": [' + inputs + b"]}"


def cases() -> Iterator[tuple[str, bytes]]:
    bomb = deflated_zeros(1000)
    yield "wide.png", png(1_000_001, 1)
    yield "promises.png", png(50_000, 50_000)
    yield "texts.png", png(2, 2, chunk(b"zTXt", b"a\0\0" + deflated_zeros(60)) * 20)
    yield "profile.png", png(2, 2, chunk(b"iCCP", b"a\0\0" + bomb))
    yield "gigapixels.tif", tiff(70_000, 70_000)
    yield "promises.tif", tiff(50_000, 50_000, 8)
    yield "zstd.tif", tiff(50_000, 50_000, 50_000, bytes(9000))
    yield "pages.tif", tiff(1, 1, pages=100_001)
    yield "imagej.tif", tiff(1, 1, description=b"ImageJ=1\nchannels=64\nslices=100000")
    yield "ome.tif", tiff(1, 1, description=b'<OME><Image><Pixels SizeC="64" SizeZ="100000"/></Image></OME>')
    yield "nested.tif", tiff(1, 1, description=b"<OME>" + b"<a>" * 500_000)
    yield "promises.jpg", jpeg(60_000, b"\xc2")
    yield "gigapixels.jpg", jpeg(65_000, b"\xc9")
    yield "promises.bmp", bmp(50_000, 24, 0, b"data")
    yield "runs.bmp", bmp(30_000, 8, 1, b"\1\0\0\0" * 10_000 + b"\xff\0" * 100_000)
    yield "promises.fits", fits(b"a", SIMPLE="T", BITPIX=16, NAXIS=2, NAXIS1=50_000, NAXIS2=50_000)
    yield "frames.fits", fits(b"a", SIMPLE="T", BITPIX=8, NAXIS=3, NAXIS1=1, NAXIS2=1, NAXIS3=100_001)
    yield "gzip.fz", fits_tile("GZIP_1", 8, b"\x1f\x8b\x08" + bytes(7) + bomb[2:] + bytes(8))
    yield "rice.fz", fits_tile("RICE_1", 16_000, bytes(100))
    yield "promises.webp", webp(16_383)
    yield "promises.ser", ser(50_000, 1)
    yield "frames.ser", ser(1, 100_001)
    yield "nested.cairn", recipe(b"[" * 50_000_000)
    yield "frames.cairn", recipe(b",".join([b'{"path": "a.tif"}'] * 100_001))
    yield "millions.cairn", recipe(b"{}," * 20_000_000)
    yield "text.cairn", recipe(b'"' + b"a" * 250_000_000)


def main() -> None:
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for name, data in cases():
            path = Path(folder, name)
            path.write_bytes(data)
            command = [
                sys.argv[1],
                "replay" if name.endswith(".cairn") else "stack",
                str(path),
                "-o",
                f"{folder}/out.tif",
            ]
            result = subprocess.run(
                ["time", "-q", "-f", "%U %S %M", *command, "--device", "cpu"],
                capture_output=True,
                text=True,
                check=False,
            )
            path.unlink()
            message, _, cost = result.stderr.strip().rpartition("\n")
            user, system, kilobytes = map(float, cost.split())
            good = result.returncode == 1 and user + system < 1 and kilobytes < 200_000
            failed |= not good
            print(
                f"{'ok  ' if good else 'FAIL'} {name:15} {user + system:.2f} s {kilobytes / 1000:4.0f} MB ",
                message.rpartition(name + ": ")[2][:70],
            )
    sys.exit(failed)


if __name__ == "__main__":
    main()
