"""Output of `called-shots shot`: the resolution steps as text, or a JSON report."""

from collections.abc import Iterator

import msgspec

from called_shots import (
    Creature,
    Outcome,
    Rulebook,
    Shot,
    Wound,
    armour_change,
    english,
    pools,
    speed,
    statuses,
)
from called_shots.model.outcome import Impact
from called_shots.model.wound import deduplicate_wounds


def format_text(rules: Rulebook, shot: Shot, outcome: Outcome) -> str:
    part_suffix = f", {english.format_part(outcome.part)}" if outcome.part else ""
    lines = [f"{rules.name}: {shot.target.stats.name}{part_suffix}", ""]
    lines += [f"  {english.step(step)}" for step in outcome.working]
    for creature, impact in _iter_impacts(shot, outcome):
        lines += ["", _format_stat_changes(creature, creature.after(impact))]
        lines += [f"  {_format_wound(wound)}" for wound in deduplicate_wounds(impact.inflicted)]
    return "\n".join(lines)


def format_json(rules: Rulebook, shot: Shot, outcome: Outcome) -> str:
    target, *bystanders = [
        _build_creature_report(creature.after(impact), impact)
        for creature, impact in _iter_impacts(shot, outcome)
    ]
    report = {
        "rules": rules.id,
        "part": outcome.part.id if outcome.part else None,
        "hit": bool(outcome.hit),
        "on_target": outcome.on_target,
        "critical": outcome.critical,
        "trigger": outcome.trigger,
        "damage": outcome.impact.damage,
        "overflow": outcome.overflow,
        "saves": [
            {"ability": s.ability, "dc": s.dc, "passed": s.passed, "total": s.total} for s in outcome.saves
        ],
        "target": target,
        "bystanders": bystanders,
        "working": [english.step(step) for step in outcome.working],
    }
    return msgspec.json.format(msgspec.json.encode(report)).decode()


def _iter_impacts(shot: Shot, outcome: Outcome) -> Iterator[tuple[Creature, Impact]]:
    creatures = {creature.id: creature for creature in (shot.target, *shot.bystanders)}
    return ((creatures[impact.creature], impact) for impact in outcome.impacts)


def _build_creature_report(creature: Creature, impact: Impact) -> dict[str, object]:
    stats, walk_speed = creature.stats, speed(creature)
    return {
        "name": stats.name,
        "hp": stats.hp,
        "temp_hp": stats.temp_hp,
        "speed": int(walk_speed) if walk_speed == int(walk_speed) else walk_speed,
        "exhaustion": stats.exhaustion,
        "conditions": statuses(creature),
        "armour_change": armour_change(creature),
        "dropped": [item.name for item in impact.dropped],
        "pools": {pool.part.id: {"hp": pool.hp, "max_hp": pool.max_hp} for pool in pools(creature)},
        "wounds": [
            {
                "key": wound.key,
                "name": wound.name,
                "part": wound.part.id if wound.part else None,
                "effects": english.describe_effects(wound),
                "duration": english.format_duration(wound),
                "lasting": wound.lasting,
                "cures": _format_cures(wound),
            }
            for wound in deduplicate_wounds(impact.inflicted)
        ],
    }


def _format_stat_changes(before: Creature, after: Creature) -> str:
    stat_pairs = {
        "HP": (before.stats.hp, after.stats.hp),
        "temporary HP": (before.stats.temp_hp, after.stats.temp_hp),
        "speed": (speed(before), speed(after)),
        "flying speed": (speed(before, "fly"), speed(after, "fly")),
        "exhaustion": (before.stats.exhaustion, after.stats.exhaustion),
    }
    changes = [f"{name} {old:.10g} → {new:.10g}" for name, (old, new) in stat_pairs.items() if old != new]
    changes = changes or [f"HP {after.stats.hp}"]
    return f"{after.stats.name}: {', '.join(changes + statuses(after))}"


def _format_wound(wound: Wound) -> str:
    part_suffix = f" ({english.format_part(wound.part)})" if wound.part else ""
    duration = english.format_duration(wound) or ("lasting" if wound.lasting else "")
    sentences = [f"{wound.name}{part_suffix}: {english.describe_effects(wound)}"]
    sentences += [duration.capitalize()] if duration else []
    sentences += [f"Ended by: {'; '.join(_format_cures(wound))}"] if wound.cures else []
    return ". ".join(sentences) + "."


def _format_cures(wound: Wound) -> list[str]:
    return english.describe_remaining_cures(wound)
