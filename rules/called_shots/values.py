"""The base class of immutable records, and bounded types that are validated on decoding."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class FrozenStruct(
    Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, cache_hash=True, gc=False
):
    """An immutable record. Decoding rejects unknown keys.

    It cannot be part of a reference cycle, so the garbage collector does not track it.
    """


Id = Annotated[str, Meta(min_length=1, max_length=200)]
Name = Annotated[str, Meta(max_length=200)]
Names = Annotated[tuple[Id, ...], Meta(max_length=100)]
WoundId = Annotated[str, Meta(min_length=1, max_length=1000)]
Text = Annotated[str, Meta(max_length=500)]
Notation = Annotated[str, Meta(max_length=500)]
Amount = Annotated[int, Meta(ge=0, le=1_000_000)]
Number = Annotated[int, Meta(ge=-1_000_000, le=1_000_000)]
Distance = Annotated[float, Meta(ge=0, le=1_000_000)]
Faces = Annotated[tuple[Amount, ...], Meta(max_length=1000)]
Ability = Literal["str", "dex", "con", "int", "wis", "cha"]
Side = Literal["left", "right"]
