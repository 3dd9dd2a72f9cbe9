"""Rate limits, the permissions of every message type, and fuzzing."""

import json
from random import Random
from typing import get_args

import aiohttp
import msgspec
import pytest
from msgspec import inspect

import called_shots as cs
from called_shots.house_rules import apply_house_rules, build_handout, parse_house_file
from called_shots.house_rules.validation import iter_leaf_values
from called_shots.rulebooks import RULEBOOK_CLASSES, load_builtin_data
from called_shots_bridge.client import pair
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.server import dispatch
from tests.support.clients import HERO, SWORD, build_ogre_sheet, send_request

MESSAGE_TYPES = [kind for kind in get_args(c.Inbound) if issubclass(kind, c.Message)]
STRING_POOL = [
    "ogre",
    "hero",
    "leg",
    "left-arm",
    "head",
    "fight",
    "card",
    "1d8+2",
    "stunned",
    "attack",
    "save",
    "x",
    "é/\0",
]


def generate_value(kind, random, strings=STRING_POOL, depth=0):
    """Generate a random value of the msgspec type `kind`, taking strings from `strings`."""
    match kind:
        case inspect.StructType():
            tag = {kind.tag_field: kind.tag} if kind.tag else {}
            chosen = [field for field in kind.fields if field.required or random.random() < 0.6 / (1 + depth)]
            return tag | {
                field.name: generate_value(field.type, random, strings, depth + 1) for field in chosen
            }
        case inspect.Metadata():
            return generate_value(kind.type, random, strings, depth)
        case inspect.UnionType():
            return generate_value(random.choice(kind.types), random, strings, depth)
        case inspect.LiteralType():
            return random.choice(kind.values)
        case inspect.CollectionType():
            size = random.randint(kind.min_length or 0, 2)
            return [generate_value(kind.item_type, random, strings, depth + 1) for _ in range(size)]
        case inspect.DictType():
            key, value = (
                generate_value(part, random, strings, depth + 1) for part in (kind.key_type, kind.value_type)
            )
            return random.choice([{}, {key: value}])
        case inspect.IntType() | inspect.FloatType():
            minimum, maximum = kind.ge if kind.ge is not None else -9, kind.le if kind.le is not None else 9
            return random.choice(
                [minimum, maximum, *(min(maximum, max(minimum, n)) for n in (0, 1, 1, 2, 9, 20))]
            )
        case inspect.BytesType():
            return "AAAA"
    return {inspect.StrType: random.choice(strings), inspect.BoolType: random.random() < 0.5}.get(type(kind))


def generate_message(kind, random, strings=STRING_POOL):
    return generate_value(inspect.type_info(kind), random, strings) | {"id": str(random.random())}


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
async def test_random_valid_messages_cause_no_internal_error(harness, foundry, rules):
    random, codes = Random(rules), set()
    await foundry.send_command(c.Configure, rules)
    # Messages with effects outside the table have their own tests.
    kinds = [
        kind
        for kind in MESSAGE_TYPES
        if not any(word in kind.__name__ for word in ("Discord", "Revoke", "Lab"))
    ]
    async with harness.open_socket(await harness.create_token()) as socket:
        for round in range(400):
            if round % 20 == 0:
                shot = c.Shoot(f"{round}", HERO, build_ogre_sheet(hp=500), SWORD, faces={"attack": (6, 6)})
                await send_request(socket, msgspec.to_builtins(shot))
            recent = list(foundry.incidents.values())[-3:]
            strings = (
                STRING_POOL
                + [incident.id for incident in recent] * 3
                + [incident.prompt.key for incident in recent if incident.prompt]
            )
            request = generate_message(random.choice(kinds), random, strings)
            if "incident" in request and recent and random.random() < 0.8:
                request |= {"incident": recent[-1].id} | (
                    {"revision": recent[-1].revision} if "revision" in request else {}
                )
            reply = await send_request(socket, request)
            assert reply.get("code") not in ("internal", "storage"), (request, reply)
            codes.add(reply.get("code"))
    assert {None, "not-found", "invalid"} <= codes


async def test_corrupted_messages_cause_no_internal_error(harness, gm):
    random = Random(1)
    async with harness.open_socket(gm.token) as socket:
        for _ in range(1500):
            data = bytearray(json.dumps(generate_message(c.Shoot, random)).encode())
            for _ in range(random.randint(1, 3)):
                offset = random.randrange(len(data))
                data[offset : offset + random.randint(0, 6)] = random.choice(
                    [b"", b'"', b"{", b"[", b"-", b"1e999", b"\xff"]
                )
            assert (await send_request(socket, bytes(data))).get("code") not in ("internal", "storage"), data


@pytest.mark.parametrize("rules", RULEBOOK_CLASSES)
def test_mutated_house_rule_is_rejected_or_resolves_shots(rules):
    random, accepted_count = Random(rules), 0
    keys = [key_path.partition("[")[0] for key_path, _, _ in iter_leaf_values(load_builtin_data(rules))]
    values = [
        "0",
        "-1",
        "1000",
        "0.5",
        "true",
        "[]",
        "{}",
        '""',
        '"x"',
        '"1d4"',
        '"stunned"',
        '["prone"]',
        '"{x}"',
        "[{}]",
    ]
    target = cs.Creature.of(cs.Stats(hp=9, ac=2, holding=(cs.Held("axe"),)))
    for _ in range(150):
        key = random.choice(keys)
        key = key if random.random() < 0.7 else key.rpartition(".")[0] or key
        line = f'drop = ["{key}"]' if random.random() < 0.3 else f"{key} = {random.choice(values)}"
        try:
            rulebook = apply_house_rules(
                [parse_house_file(f'extends = "{rules}"\n{line}', "fuzz.toml", "fuzz")]
            )
        except cs.RulesError:
            continue
        accepted_count += 1
        assert build_handout(rulebook).sections, line
        for part in [aim.part.id for aim in rulebook.aims(target)] or [None]:
            roller = cs.Roller(random, {} if "2d6" in rules else {"attack": [random.choice([19, 20])] * 2})
            shot = cs.Shot(target, target, cs.Weapon.of("2d8", "slashing", 30), part)
            assert cs.resolve(rulebook, shot, roller).outcome.hit, line
    assert accepted_count > 10


@pytest.mark.parametrize("kind", MESSAGE_TYPES, ids=lambda kind: kind.__name__)
async def test_message_permissions_for_every_role_and_another_table(harness, foundry, kind):
    shot = await foundry.report_hit(build_ogre_sheet(), "chest", 9)
    request = generate_message(kind, Random(1), [shot.id]) | (
        {"creature": "ogre"} if "creature" in kind.__struct_fields__ else {}
    )
    viewer, other_table_token = await harness.connect_viewer(foundry), await harness.create_token("elsewhere")
    processor = harness.server.tables.load_table(foundry.welcome.table).processor
    before = processor.state.seq, harness.server.auth.list_devices(foundry.welcome.table)

    async def send_as(token):
        async with harness.open_socket(token) as socket:
            return await send_request(socket, request)

    assert (await send_as(None))["code"] == "unauthorised"
    assert (await send_as(viewer.token))["code"] == "forbidden"
    assert "Ogre" not in json.dumps(await send_as(other_table_token))
    assert (processor.state.seq, harness.server.auth.list_devices(foundry.welcome.table)) == before
    standby_code = (await send_as(foundry.token)).get("code")
    assert (standby_code == "not-writer") == getattr(kind, "forwarded", False)
    bot_code = (
        await send_as((await pair(harness.url, harness.create_pairing_code(foundry.welcome.table))).token)
    ).get("code")
    assert (bot_code == "forbidden") == (kind in (c.Applied, c.Synced) or kind.requires_host)


async def test_unknown_host_or_origin_is_rejected_on_every_route(harness, gm):
    app = harness.server.app
    routes = [route.resource.canonical for route in app.router.routes() if route.method == "GET"]
    assert {"/ws", "/api/export", "/console"} <= set(routes)
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {gm.token}"}) as http:
        for path in routes:
            url = harness.server.address + path.replace("{name}", "name").replace("{id}", "id")
            assert (await http.get(url, headers={"Host": "evil.test"})).status == 403
            if path == "/api/identity":  # It is public, so that the module can find the server's port.
                continue
            response = await http.get(url, headers={"Origin": "http://evil.test"})
            assert "Access-Control-Allow-Origin" not in response.headers
            if path.startswith("/api/"):
                expected_status = {"backups": 403, "portraits": 404}.get(path.split("/")[2], 200)
                assert (response.status, (await http.get(url)).status) == (401, expected_status)


@pytest.mark.parametrize(("role", "limit"), [("viewer", 50), ("gm", 5000), ("foundry", 5000)])
async def test_message_rate_limit(harness, gm, monkeypatch, role, limit):
    monkeypatch.setattr(dispatch, "time", type("Clock", (), {"monotonic": lambda: 7}))
    tokens = {
        "viewer": (await harness.connect_viewer(gm)).token,
        "gm": gm.token,
        "foundry": await harness.create_token("world"),
    }
    async with harness.open_socket(tokens[role]) as socket:
        codes = [(await send_request(socket, "{}"))["code"] for _ in range(limit)]  # the hello counts as one
    assert codes == ["malformed"] * (limit - 1) + ["too-fast"]


async def test_global_wrong_code_limit(harness):
    request, codes = {"type": "pair", "protocol": PROTOCOL, "code": "AAAA-AAAA"}, []
    for number in range(101):
        async with harness.open_socket(origin=f"http://{number}.test") as socket:
            codes.append((await send_request(socket, request))["code"])
    assert codes == ["wrong-code"] * 100 + ["too-many-attempts"]


async def test_limit_on_hits_awaiting_damage(foundry):
    hits = [await foundry.report_attack(build_ogre_sheet(), "leg", card=f"{number}") for number in range(100)]
    assert foundry.incidents[hits[0].id].status == "open"
    await foundry.report_attack(build_ogre_sheet(), "leg")
    assert [foundry.incidents[hit.id].status for hit in hits[:2]] == ["lapsed", "open"]
