import sqlite3
from hashlib import sha256

import pytest

from called_shots_bridge.storage.compression import DICTIONARY, compress_row, decompress_row


def test_dictionary_is_the_one_that_stored_rows_refer_to():
    assert sha256(DICTIONARY).hexdigest()[:16] == "c8ab17b6aa51209c"


def test_no_changed_byte_of_a_row_yields_other_content():
    body = b'{"n":14,"at":1800000038.0,"kind":"shot","text":"Aria hits Ogre in the right leg for 5."}'
    row, damaged_count = compress_row(body), 0
    for index in range(len(row)):
        try:
            assert decompress_row(row[:index] + bytes([row[index] ^ 1]) + row[index + 1 :]) == body
        except sqlite3.DatabaseError:
            damaged_count += 1
    assert damaged_count > len(row) / 2
    with pytest.raises(sqlite3.DatabaseError, match="a row is damaged"):
        decompress_row(row[:-1])
