"""BGZF blocks, through libdeflate."""

import struct
import zlib
from collections.abc import Iterator

import deflate

BLOCK_DATA = 0xFF00
MAX_BLOCK = 1 << 16
MAGIC = b"\x1f\x8b\x08\x04"
SIZE_FIELD = b"\x06\x00BC\x02\x00"  # at byte 10 of a block
_HEADER = MAGIC + b"\0\0\0\0\0\xff" + SIZE_FIELD
END_OF_FILE = _HEADER + b"\x1b\0\x03\0" + bytes(8)
LEVEL = 1  # a quarter faster than level 2, for files 2% larger


def blocks(compressed: memoryview) -> Iterator[tuple[int, int, int]]:
    """The start, end and inflated size of each whole block; ValueError on anything that is not a block."""
    start = 0
    while start + 18 <= len(compressed):
        magic, field, size = struct.unpack_from("<4s6x6sH", compressed, start)
        end = start + size + 1
        if magic != MAGIC or field != SIZE_FIELD or size < 25:
            raise ValueError("not a BGZF block")
        if end > len(compressed):
            return
        (inflated,) = struct.unpack_from("<I", compressed, end - 4)
        if inflated > MAX_BLOCK:
            raise ValueError("oversized BGZF block")
        yield start, end, inflated
        start = end


def inflate(block: memoryview) -> bytearray:
    """One block's data; ValueError if it fails its checksum."""
    try:
        return deflate.gzip_decompress(block)
    except deflate.DeflateError as error:
        raise ValueError("corrupt BGZF block") from error


def peek(block: memoryview, size: int) -> bytes:
    """The start of a block's data, without its checksum; ValueError if even that is corrupt."""
    try:
        return zlib.decompressobj(-zlib.MAX_WBITS).decompress(block[len(_HEADER) + 2 :], size)
    except zlib.error as error:
        raise ValueError("corrupt BGZF block") from error


def compress(data: bytes | memoryview) -> list[bytes]:
    """Blocks that hold BLOCK_DATA bytes each, but for the last."""
    made = []
    for start in range(0, len(data), BLOCK_DATA):
        part = data[start : start + BLOCK_DATA]
        body = deflate.deflate_compress(part, LEVEL)
        size, footer = struct.pack("<H", len(body) + 25), struct.pack("<II", deflate.crc32(part), len(part))
        made.append(b"".join((_HEADER, size, body, footer)))
    return made
