"""Compresses the JSON of journal entries, log lines and records.

Rows are too short to compress well alone, so each refers to a dictionary of typical fragments. The
dictionary is part of the stored format, and must never change.
"""

import sqlite3
import threading
from importlib.resources import files

from zstandard import DICT_TYPE_RAWCONTENT, ZstdCompressionDict, ZstdCompressor, ZstdDecompressor, ZstdError

DICTIONARY = (files(__package__) / "compression_dictionary.txt").read_bytes()
_LEVEL = 6


class _Codec(threading.local):
    """Zstandard's contexts are not thread-safe, so each thread has its own."""

    def __init__(self) -> None:
        dictionary = ZstdCompressionDict(DICTIONARY, DICT_TYPE_RAWCONTENT)
        dictionary.precompute_compress(_LEVEL)
        self.compressor = ZstdCompressor(_LEVEL, dictionary, write_checksum=True)
        self.decompressor = ZstdDecompressor(dictionary)


_codec = _Codec()


def compress_row(body: bytes) -> bytes:
    return _codec.compressor.compress(body)


def decompress_row(body: bytes) -> bytes:
    """Return the JSON in `body`. Raises `sqlite3.DatabaseError` if it is damaged."""
    try:
        return _codec.decompressor.decompress(body)
    except ZstdError as error:
        raise sqlite3.DatabaseError(f"a row is damaged ({error})") from error
