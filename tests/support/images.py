"""Builds small images for the portrait tests."""

import struct
import zlib


def build_png(width=8, height=8, color=(200, 40, 40)):
    """Return a valid PNG of one color."""

    def build_chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes(color) * width) * height)
    chunks = build_chunk(b"IHDR", header), build_chunk(b"IDAT", pixels), build_chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)
