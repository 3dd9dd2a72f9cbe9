"""Reads the type and dimensions of a raster image from its header. No pixel is decoded."""

import struct
from typing import NamedTuple

_JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)
"""Baseline, extended and progressive: the kinds that browsers decode."""


class ImageHeader(NamedTuple):
    media_type: str
    width: int
    height: int


def parse_image_header(data: bytes) -> ImageHeader | None:
    """Return the header of a PNG, WebP or JPEG image, or None if `data` starts with none of them."""
    try:
        if data.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"):
            return ImageHeader("image/png", *struct.unpack_from(">II", data, 16))
        if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
            return _parse_webp_header(data)
        if data.startswith(b"\xff\xd8"):
            return _parse_jpeg_header(data)
    except struct.error:  # `data` is truncated
        pass
    return None


def _parse_webp_header(data: bytes) -> ImageHeader | None:
    match data[12:16]:
        case b"VP8 ":
            width, height = (size & 0x3FFF for size in struct.unpack_from("<HH", data, 26))
        case b"VP8L":
            (bits,) = struct.unpack_from("<I", data, 21)
            width, height = (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
        case b"VP8X":
            width, height = (
                int.from_bytes(size, "little") + 1 for size in struct.unpack_from("3s3s", data, 24)
            )
        case _:
            return None
    return ImageHeader("image/webp", width, height)


def _parse_jpeg_header(data: bytes) -> ImageHeader | None:
    offset = 2
    while True:
        prefix, marker, length = struct.unpack_from(">BBH", data, offset)
        if prefix != 0xFF or not 0xC0 <= marker <= 0xFE or 0xD0 <= marker <= 0xDA:  # not a header segment
            return None
        if marker in _JPEG_FRAME_MARKERS:
            height, width = struct.unpack_from(">HH", data, offset + 5)
            return ImageHeader("image/jpeg", width, height)
        offset += 2 + length
