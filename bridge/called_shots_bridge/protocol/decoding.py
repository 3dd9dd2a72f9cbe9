"""Decoding and validation of client messages."""

import json as lenient_json
from contextlib import suppress
from typing import Any

from msgspec import DecodeError, Struct, json

from called_shots.values import Id
from called_shots.wording.validation import describe_validation_error, explain_validation_error
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import MAX_MESSAGE_BYTES, PROTOCOL
from called_shots_bridge.protocol.commands import Count, Hello, Inbound, Pair
from called_shots_bridge.protocol.errors import ProtocolError

_decode = json.Decoder(Inbound).decode


class Envelope(Struct):
    """The fields that can still be read from an invalid message."""

    id: Id | None = None
    protocol: Count | None = None


def decode_envelope(data: bytes) -> Envelope:
    with suppress(DecodeError, RecursionError, UnicodeDecodeError):
        return json.decode(data, type=Envelope)
    if len(data) <= MAX_MESSAGE_BYTES:
        # Unlike msgspec, the standard library accepts a lone surrogate or NaN elsewhere in the message.
        with suppress(ValueError, RecursionError):
            fields = lenient_json.loads(data.decode(errors="surrogateescape"))
            if isinstance(fields, dict):
                return Envelope(
                    _convert_field(fields.get("id"), Id), _convert_field(fields.get("protocol"), Count)
                )
    return Envelope()


def _convert_field(value: object, field_type: Any) -> Any:
    """Return `value` if it is a valid `field_type` that a reply can contain, and otherwise None."""
    try:
        return json.decode(json.encode(value), type=field_type)
    except (DecodeError, UnicodeEncodeError):
        return None


def decode_message(data: bytes) -> Inbound:
    """Decode `data`. Raises `ProtocolError`, naming the invalid field where it is known."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise ProtocolError(
            "too-large", f"A message may have {MAX_MESSAGE_BYTES} bytes; this has {len(data)}."
        )
    try:
        message: Inbound = _decode(data)
    except (DecodeError, UnicodeDecodeError) as error:
        _check_version(decode_envelope(data).protocol)  # another protocol version may have other fields
        field, _ = explain_validation_error(error, localizer)
        text = describe_validation_error(error, localizer)
        raise ProtocolError("malformed", text[:500], field[:500] or None) from error
    except RecursionError as error:
        raise ProtocolError("malformed", "The message is nested too deeply.") from error
    if isinstance(message, Pair | Hello):
        _check_version(message.protocol)
    return message


def _check_version(protocol: int | None) -> None:
    if protocol is not None and protocol != PROTOCOL:
        outdated_side = "the client" if protocol < PROTOCOL else "the server"
        message = f"The server speaks protocol {PROTOCOL} and the client {protocol}. Update {outdated_side}."
        raise ProtocolError("version", message, "protocol")
