"""Invalid messages and paths get an error that a person can read and a client can match to its request."""

import json

import aiohttp
import pytest

from called_shots import DataError, rulebook
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.decoding import decode_envelope, decode_message
from called_shots_bridge.protocol.errors import ProtocolError
from tests.support.clients import send_request

UNDO = {"type": "undo", "id": "one", "incident": "shot", "revision": 1}
UNICODE_MESSAGE = "A text contains an incomplete or invalid Unicode character. Type that text again."


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (UNDO | {"revision": "1"}, "`revision`: the value must be a whole number."),
        (UNDO | {"revision": 3.0}, "`revision`: the value must be a whole number."),
        (UNDO | {"revision": -1}, "`revision`: the value must be at least 0."),
        (UNDO | {"incident": ""}, "`incident`: the value must not be empty."),
        (UNDO | {"reason": "x" * 501}, "`reason`: the text may have at most 500 characters."),
        (UNDO | {"colour": 1}, "`colour`: there is no such field."),
        (UNDO | {"id": "\n"}, "`id`: the value does not have the required form."),
        (
            UNDO | {"reason": "\ud83d"},
            "The message ends too early, or ends with an incomplete Unicode character.",
        ),
        (UNDO | {"reason": "\udc00 a"}, UNICODE_MESSAGE),
        (UNDO | {"reason": "\ud83d and more"}, UNICODE_MESSAGE),
        (UNDO | {"revision": float("nan")}, "The message is not valid JSON."),
        ({"type": "undo", "id": "one"}, "`incident`: a value is required."),
        ({"type": "dance", "id": "one"}, "`type`: 'dance' is not one of the possible values."),
        (
            {"type": "time", "id": "one", "seconds": 2e15},
            "`seconds`: the value must be at most 1000000000000000.",
        ),
        ({"type": "time", "id": "one", "seconds": 10**400}, "`seconds`: the number is too large."),
        ({"type": "seen", "id": "one", "gone": ["a"] * 101}, "`gone`: there may be at most 100 entries."),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_malformed_message_is_described_in_plain_words(message, expected):
    with pytest.raises(ProtocolError) as error:
        decode_message(json.dumps(message).encode())
    assert str(error.value) == expected


async def test_description_is_in_the_language_of_the_table(harness, gm):
    await gm.send_command(c.Configure, language="de")
    async with harness.open_socket(gm.token) as socket:
        error = await send_request(socket, UNDO | {"revision": "1"})
        assert error["message"] == "`revision`: der Wert muss eine ganze Zahl sein."


def test_invalid_option_is_described_in_plain_words():
    with pytest.raises(DataError, match=r"`save_dc_base`: the value must be a whole number\.$"):
        rulebook("hit-locations").with_options({"save_dc_base": "high"})


@pytest.mark.parametrize(
    ("data", "expected_id"),
    [
        (rb'{"reason": "\ud83d", "id": "one"}', "one"),
        (rb'{"\udc00": 1, "id": "\ud83d\ude00"}', "😀"),
        (b'{"\xed\xa0\xbd": "\xff", "id": "one"}', "one"),
        (b'{"revision": NaN, "id": "one"}', "one"),
        (b'{"protocol": "new", "id": "one"}', "one"),
        (rb'{"id": "\ud83d"}', None),
        (b'{"id": "\xff"}', None),
        (b'{"id": 1}', None),
        (b"[1]", None),
    ],
)
def test_id_is_read_from_an_invalid_message(data, expected_id):
    assert decode_envelope(data).id == expected_id


async def test_lone_surrogate_gets_an_error_with_the_id_of_its_command(harness, gm):
    async with harness.open_socket(gm.token) as socket:
        error = await send_request(socket, json.dumps(UNDO | {"reason": "\ud83d"}))
        assert (error["code"], error["id"]) == ("malformed", "one")


async def test_path_that_the_file_system_rejects_is_not_found(harness):
    async with aiohttp.ClientSession(harness.server.address) as session:
        statuses = {
            (prefix, path[:4]): (await session.get(prefix + path)).status
            for prefix in ("/", "/pages/", "/shared/", "/manual/", "/foundry/")
            for path in ("a" * 3000, "a/" * 2500, "a%00b", "%ed%a0%bd")
        }
    assert {key: status for key, status in statuses.items() if status != 404} == {}
