"""Seeded games with a stream delay: the logs end up true, and nothing that waits in the delay shows early."""

from contextlib import suppress
from random import Random

import pytest

from called_shots import Remedy, Slot
from called_shots_bridge.application import withholding
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol.errors import ProtocolError
from called_shots_bridge.table import timeline
from called_shots_bridge.table.hp_events import get_health
from tests.support.clients import TURN_ORDER
from tests.support.health_table import HealthTable

SEEDS = range(15)
DELAY_SECONDS = 20
TANK_TURN_ORDER = (Slot("first", "tank"), TURN_ORDER[1])
DELAYED_OVERRIDES = [
    (c.Approve, {}),
    (c.Redo, {}),
    (c.Reveal, {}),
    (c.Amend, {"hit": False}),
    (c.Amend, {"multiplier": 3}),
    (c.Amend, {"part": "arm"}),
]


class RandomGame(HealthTable):
    def __init__(self, seed):
        super().__init__(60, delay=DELAY_SECONDS)
        self.step_random, self.shot_ids, self.round = Random(seed), [], 0
        self.random.seed(seed)
        self.send_command(c.Configure, review=self.step_random.choice(["none", "severe", "all"]))
        steps = [self.send_random_shot, self.send_random_override] * 3 + [
            self.send_random_change,
            self.advance_round,
        ] * 2
        for _ in range(24):
            with suppress(ProtocolError):
                self.step_random.choice(steps)()
            self.advance_clock(self.step_random.choice([0, 0, 3, 12]))
            if self.step_random.random() < 0.1:
                self.reload()

    def send_random_shot(self):
        random = self.step_random
        part, faces = (
            random.choice([None, "leg", "neck", "heart"]),
            {"attack": (random.choice([15, 20]),) * 2},
        )
        self.shot_ids.append(
            self.send_shot("tank", part, faces if part else {}, private=random.random() < 0.2)
        )

    def send_random_change(self):
        random = self.step_random
        variant = random.randrange(3)
        if variant == 0:
            self.send_command(c.GiveCare, "tank", Remedy(random.randint(1, 40), "magic"))
        elif variant == 1:
            self.report_change(random.choice([-20, -5, 10, 40]), private=random.random() < 0.2)
        else:
            self.send_command(c.Seen, (self.build_changed_sheet(random.randint(-10, 10)),))

    def advance_round(self):
        self.round += 1
        self.send_command(c.Turn, "fight", self.round, TANK_TURN_ORDER, 0)

    def send_random_override(self):
        if self.shot_ids:
            overrides = [(c.Undo, {}), (c.Veto, {}), *DELAYED_OVERRIDES]
            command_type, fields = self.step_random.choice(overrides)
            self.send_override(command_type, self.step_random.choice(self.shot_ids), **fields)


def get_step(game, line):
    key = (
        game.state.hp_lines[line.key].key
        if line.key
        else game.state.incidents[line.incident.id].event_keys.get("tank")
    )
    return key and timeline.get_step(game.state, key)


def test_logs_and_party_agree_with_the_timeline_after_the_delay():
    for seed in SEEDS:
        game = RandomGame(seed)
        for incident in game.state.incidents.list_active():
            game.send_override(c.Approve, incident.id)
        game.advance_clock(DELAY_SECONDS)
        for line in game.export_lines():
            if line.creature and (step := get_step(game, line)):
                assert line.down == (step.public_before.hp > 0 == step.public_after.hp), f"seed {seed}"
                assert line.creature.health in (None, get_health(step.public_after)), f"seed {seed}"
        for line in game.export_lines("gm"):
            if line.correction_key and (step := get_step(game, line)):
                assert line.down == step.is_knockdown, f"seed {seed}"
        if timeline_id := game.state.creatures["tank"].timeline_id:
            expected = get_health(timeline.get_final_states(game.state, timeline_id)[1])
            assert game.party_health in (expected, None), f"seed {seed}"


def record_delay_window(seed, has_override):
    """Return the public output during the delay that follows a game, and optionally one more override."""
    game = RandomGame(seed)
    start, line_count = game.command_count, len(game.public_lines)
    queued_ids = {pending.id for pending in game.state.pending_publications.list_active()}
    # An incident that is still in the delay is published as amended, so it is not a candidate.
    candidates = [
        (shot, *override)
        for shot in game.shot_ids
        if shot not in queued_ids
        for override in DELAYED_OVERRIDES
    ]
    game.step_random.shuffle(candidates)
    for shot, command_type, fields in candidates if has_override else ():
        try:
            game.send_override(command_type, shot, **fields)
            break
        except ProtocolError:
            game.command_count = start
    game.advance_clock(start + DELAY_SECONDS - 1 - game.command_count)
    lines = game.public_lines[line_count:]
    texts = {
        (
            line.kind if line.incident and line.kind != "shot" else line.text,
            line.down,
            line.creature and line.creature.health,
        )
        for line in lines
    }
    return texts, game.party


def test_override_changes_nothing_public_until_its_delay_elapses():
    for seed in SEEDS:
        (lines, party), (expected_lines, expected_party) = (
            record_delay_window(seed, on) for on in (True, False)
        )
        # Lines may be missing: the bleeding or cure of a wound that is taken back is never published.
        assert (lines - expected_lines, party) == (set(), expected_party), f"seed {seed}"


def test_change_that_is_not_withheld_is_detected(monkeypatch):
    monkeypatch.setattr(withholding, "merge_events", lambda _: {})
    with pytest.raises(AssertionError, match="seed"):
        test_override_changes_nothing_public_until_its_delay_elapses()
