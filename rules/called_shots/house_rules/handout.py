"""Generates the player handout from a rulebook's data, so that it always matches the rules in effect."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import asdict

from called_shots.model import timing
from called_shots.model.effects import Effect
from called_shots.model.wound import Wound
from called_shots.rulebooks.base import Rulebook
from called_shots.values import FrozenStruct
from called_shots.wording import english
from called_shots.wording.handout_text import (
    Section,
    build_section,
    describe_entry,
    describe_general_rules,
    handout_wording,
)


class Handout(FrozenStruct, frozen=True):
    title: str
    paragraphs: tuple[str, ...]
    sections: tuple[Section, ...]
    credit: str


def build_handout(rules: Rulebook) -> Handout:
    """Build the handout for `rules`. The wound table lists only wounds that the other text refers to."""
    referenced_keys: set[str] = set()
    names = _build_unique_names(rules)

    def format_wound(key: str) -> str:
        referenced_keys.add(key)
        return _append_duration(names[key], rules, key)

    general_text = describe_general_rules(rules, format_wound)
    sections = rules.build_handout_sections(format_wound)
    for key in list(referenced_keys):
        referenced_keys.update(filter(None, (rules.wounds[key].leaves, rules.wounds[key].worsens)))
    rows = {(names[key], *_describe_wound(rules, key)) for key in referenced_keys}
    wound_rows = sorted(
        (name, effects, cures) for name, effects, cures in rows if cures or effects.lower() != name.lower()
    )
    limb_text = _describe_limbs(rules) if any(rules.wounds[key].limb for key in referenced_keys) else ""
    paragraphs = (
        rules.describe_procedure(),
        general_text,
        limb_text,
        *_describe_changed_options(rules),
        *rules.build_handout_notes(),
    )
    return Handout(
        rules.name,
        tuple(filter(None, paragraphs)),
        (*sections, build_section("wounds", wound_rows)),
        rules.credit,
    )


def describe_part_rule(rules: Rulebook, entry: Struct) -> str:
    """Return menu text for `entry`, giving each wound's effects instead of its name."""
    text = describe_entry(entry, lambda key: _append_duration(_describe_wound(rules, key)[0], rules, key))
    return text[:1].upper() + text[1:] or handout_wording.format_message("text.nothing")


def _describe_changed_options(rules: Rulebook) -> Iterator[str]:
    defaults = type(rules.options)()
    for option, value in asdict(rules.options).items():
        if value != getattr(defaults, option) and option not in rules.procedure_options:
            label = handout_wording.get_label("values", str(value).lower())
            text = rules.option_text.get(option, "")
            yield handout_wording.format_message("text.option", name=option, value=label, text=text)


def _build_unique_names(rules: Rulebook) -> dict[str, str]:
    """Map each wound key to a display name, numbering wounds that share a name but differ in text."""
    variants_by_name: dict[str, list[tuple[str, str]]] = {}
    names = {}
    for key in rules.wounds:
        name, description = rules.get_effective_rule(key).name, _describe_wound(rules, key)
        variants = variants_by_name.setdefault(name, [])
        if description not in variants:
            variants.append(description)
        index = variants.index(description)
        names[key] = f"{name} {index + 1}" if index else name
    return names


def _describe_wound(rules: Rulebook, key: str) -> tuple[str, str]:
    """Return the effect text and the cure text of the wound `key`."""
    rule = rules.get_effective_rule(key)
    effect_text = _describe_effects(rule.effects) + (
        handout_wording.format_message("text.limb") if rule.limb else ""
    )
    if rule.damage_types:
        types = english.join_or(rule.damage_types)
        effect_text = handout_wording.format_message("text.damage-types", text=effect_text, types=types)
    return effect_text, english.join_or(map(english.describe_cure, rule.cures))


def _describe_effects(effects: tuple[Effect, ...]) -> str:
    return english.describe_effects(Wound("", "", "", None, effects))


def _append_duration(text: str, rules: Rulebook, key: str) -> str:
    duration = rules.get_effective_rule(key).duration
    if duration in (timing.INSTANT, timing.OPEN):
        return text
    duration_text = english.format_message(f"spans.{duration}") if duration in timing.EVENTS else duration
    return handout_wording.format_message("text.timed", text=text, lasts=duration_text)


def _describe_limbs(rules: Rulebook) -> str:
    names_by_text: dict[str, list[str]] = {}
    for kind, effects in rules.limbs.items():
        names_by_text.setdefault(_describe_effects(effects), []).append(english.get_label("parts", kind))
    sentences = [
        f"{english.join_or(names).capitalize()}: {text}." for text, names in names_by_text.items() if text
    ]
    return handout_wording.format_message("text.limbs", each=" ".join(sentences))
