"""Uploading and serving portraits: formats, limits and access."""

import struct
from random import Random

import aiohttp
from msgspec.structs import replace

from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.server.image_headers import parse_image_header
from called_shots_bridge.server.portraits import MAX_PORTRAIT_BYTES
from called_shots_bridge.storage import portraits
from called_shots_bridge.table.portraits import derive_portrait_id
from tests.support.clients import build_ogre_sheet
from tests.support.images import build_png
from tests.support.shots import HURT_LEG_FACES


def build_webp(kind, payload):
    return b"RIFF\0\0\0\0WEBP" + kind + b"\0\0\0\0" + payload


HEADER_BUILDERS = [
    build_png,
    lambda w, h: build_webp(b"VP8 ", b"\0\0\0\x9d\x01\x2a" + struct.pack("<HH", w, h)),
    lambda w, h: build_webp(b"VP8L", b"\x2f" + struct.pack("<I", w - 1 | h - 1 << 14)),
    lambda w, h: build_webp(b"VP8X", bytes(4) + (w - 1 | h - 1 << 24).to_bytes(6, "little")),
    lambda w, h: b"\xff\xd8\xff\xe0\0\x04ab\xff\xc2\0\x11\x08" + struct.pack(">HH", h, w),
]


async def get_upload_error(gm, image, key="key"):
    try:
        await gm.send_command(c.AddPortrait, key, image)
    except ProtocolError as error:
        return error.code
    return None


async def test_only_small_raster_images_are_accepted(gm):
    for build_image in HEADER_BUILDERS:
        sizes = [(256, 256), (257, 1), (1, 257)]
        errors = [await get_upload_error(gm, build_image(*size)) for size in sizes]
        assert errors == [None, "too-large", "too-large"]
    assert await get_upload_error(gm, build_png().ljust(MAX_PORTRAIT_BYTES)) is None
    assert await get_upload_error(gm, build_png().ljust(MAX_PORTRAIT_BYTES + 1)) == "too-large"
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"/>'
    for image in (
        b"",
        svg,
        b"<html>",
        b"GIF89a\1\0\1\0",
        b"tokens/ogre.png",
        build_png(0, 1),
        build_png()[:20],
    ):
        assert await get_upload_error(gm, image) == "invalid"


def test_damaged_headers_raise_no_exception():
    random = Random(1)
    for _ in range(3000):
        data = bytearray(random.choice(HEADER_BUILDERS)(3, 2))
        data[random.randrange(len(data))] = random.choice([0, 0xFF, random.randrange(256)])
        header = parse_image_header(bytes(data[: random.randrange(60)]))
        assert header is None or header.media_type in ("image/png", "image/webp", "image/jpeg")


async def test_table_keeps_a_limited_number(gm, monkeypatch):
    monkeypatch.setattr(portraits, "MAX_PORTRAITS_PER_TABLE", 2)
    assert [await get_upload_error(gm, build_png(), key) for key in "abac"] == [None, None, None, "refused"]
    assert (await gm.send_command(c.GetPortraits, ("a", "b", "c"))).keys == ("a", "b")


async def test_portrait_is_served_only_to_its_table_once_published(harness, gm):
    viewer_token = (await gm.send_command(c.GetViewerLink)).token
    other_token, _ = harness.server.auth.add_device(harness.server.auth.add_table("B").id, "viewer", "", None)

    async def download(token):
        url = f"{harness.server.address}/api/portraits/{derive_portrait_id('ogre')}"
        async with aiohttp.request("GET", url, headers={"Authorization": f"Bearer {token}"}) as response:
            return response.status, await response.read(), response.headers

    unknown_response = (await download(viewer_token))[:2]
    for image in (build_png(), build_png(9, 9)):
        await gm.send_command(c.AddPortrait, "ogre", image)
    await gm.send_command(c.ConfigureStream, delay=3600)
    await gm.send_shot(replace(build_ogre_sheet(), portrait="ogre"), "leg", **HURT_LEG_FACES)
    assert (await download(viewer_token))[:2] == unknown_response

    await gm.send_command(c.ConfigureStream, delay=0)
    status, body, headers = await download(viewer_token)
    assert (status, body, headers["Content-Type"]) == (200, build_png(), "image/png")
    assert (headers["X-Content-Type-Options"], "Content-Disposition" in headers) == ("nosniff", False)
    control_token = (await gm.send_command(c.GetControlToken)).token
    assert [(await download(token))[0] for token in ("wrong", control_token, other_token)] == [401, 403, 404]
