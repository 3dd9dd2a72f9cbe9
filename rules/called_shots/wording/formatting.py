"""Renders parts, effects, cures and resolution steps as text, from the data that the rules execute."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from msgspec.structs import asdict, replace

from called_shots.dice import Rolled
from called_shots.model import cures, timing
from called_shots.model import effects as fx
from called_shots.model.body import Part
from called_shots.model.outcome import Step
from called_shots.model.wound import Wound, WoundRule
from called_shots.wording.grammar import Noun
from called_shots.wording.rulebook_catalog import RulebookCatalog

# Step values that hold ids, and the catalog section that labels each.
_SECTION_BY_STEP_VALUE = {
    "ability": "abilities",
    "dice": "dice",
    "purpose": "purposes",
    "skill": "skills",
    "source": "sources",
    "spell": "spells",
    "stat": "stats",
    "status": "statuses",
    "unit": "units",
}


class Wording:
    """The message catalog of one language, with formatters for rules data."""

    def __init__(
        self,
        sections: Mapping[str, Mapping[str, str]],
        base: "Wording | None" = None,
        rulebook_catalog: RulebookCatalog | None = None,
    ) -> None:
        """Keys missing from `sections` fall back to `base`.

        `rulebook_catalog` is None for English, the language that rulebooks are written in.
        """
        messages = {f"{name}.{key}": text for name, keys in sections.items() for key, text in keys.items()}
        self._messages: dict[str, str] = base._messages | messages if base else messages
        self.rulebook_catalog = rulebook_catalog
        self._format_part_cached = lru_cache(maxsize=4096)(lambda part: format(self.get_noun(part)))
        self._translate_entry_cached = lru_cache(maxsize=4096)(self._translate_entry)
        self._describe_effects_cached = lru_cache(maxsize=4096)(self._describe_effects)

    def format_message(self, key: str, /, **values: object) -> str:
        return self._messages[key].format_map(values)

    def get_label(self, section: str, key: str) -> str:
        """Return the label of `key` in `section`.

        An unlisted id, such as a house rule's, is its own label.
        """
        return self._messages.get(f"{section}.{key}") or key.replace("-", " ")

    def get_template(self, key: str, default: str = "") -> str:
        return self._messages.get(key, default)

    def format_mid_sentence(self, name: str) -> str:
        """Lower-case the first letter of `name`, unless the language keeps capitals."""
        return name if "grammar.keep-capitals" in self._messages else name[:1].lower() + name[1:]

    def join_or(self, items: Iterable[str]) -> str:
        return self._join_items("lists.or", list(items))

    def join_and(self, items: Iterable[str]) -> str:
        return self._join_items("lists.and", list(items))

    def _join_items(self, key: str, items: list[str]) -> str:
        return (
            self.format_message(key, most=", ".join(items[:-1]), last=items[-1])
            if len(items) > 1
            else "".join(items)
        )

    def format_part(self, part: Part) -> str:
        return self._format_part_cached(part)

    def get_noun(self, part: Part | None) -> Noun:
        """Return an inflectable name of `part` for templates, or a generic name if `part` is None."""
        if part is None:
            return Noun(self._messages, "any", self._messages["parts.any"], "")
        if not part.name:
            return Noun(self._messages, part.kind, self.get_label("parts", part.kind), part.place)
        key = part.name.replace(" ", "-")
        label = self._messages.get(f"labels.{key}")
        return Noun(
            self._messages, key if label else "", label or part.name, "" if part.renamed else part.place
        )

    def _get_noun_by_id(self, part_id: str) -> Noun:
        kind, _, number = part_id.rpartition("-")
        if number.isdigit():
            return self.get_noun(Part(part_id, kind, number))
        position, kind = (kind, number) if f"places.{kind}" in self._messages else ("", part_id)
        return self.get_noun(Part(part_id, kind, position))

    def wound(self, wound: Wound) -> Wound:
        """Return `wound` with its name and notes translated.

        The result is for display and must not be stored.
        """
        if self.rulebook_catalog is None:
            return wound
        name, effects = self._translate_entry_cached(wound.key, wound.name, wound.effects, wound.part)
        return replace(wound, name=name, effects=effects)

    def translate_rule(self, key: str, rule: WoundRule) -> WoundRule:
        """Return `rule` translated and not bound to a part. `key` is the `Wound.key` of its wounds."""
        name, effects = self._translate_entry_cached(key, rule.name, rule.effects, None)
        return replace(rule, name=name.replace("{part}", self._messages["parts.any"]), effects=effects)

    def _translate_entry(
        self, key: str, name: str, effects: tuple[fx.Effect, ...], part: Part | None
    ) -> tuple[str, tuple[fx.Effect, ...]]:
        fields = list(self.rulebook_catalog.iter_wound_translations(key)) if self.rulebook_catalog else []
        notes = {phrase.original: phrase.translation for field, phrase in fields if field == "text"}
        effects = tuple(fx.Note(notes.get(e.text, e.text)) if isinstance(e, fx.Note) else e for e in effects)
        for original, translation in (phrase for field, phrase in fields if field != "text"):
            if name == original:
                return translation, effects
            prefix, placeholder, suffix = original.partition("{part}")
            if placeholder and name.startswith(prefix) and name.endswith(suffix):
                site = name.removeprefix(prefix).removesuffix(suffix)
                slug = "any" if site == "part" else site.replace(" ", "-")
                site_label = self.get_template(f"parts.{slug}") or self.get_template(f"labels.{slug}")
                # Otherwise it is a house rule's name that only matches the pattern.
                if site_label or (part and site == part.name):
                    return translation.replace("{part}", site_label or site), effects
        return name, effects

    def format_seconds(self, seconds: int) -> str:
        """Format `seconds` in the largest unit that it reaches, rounded up."""
        unit = next(
            (candidate for candidate, size in reversed(timing.SECONDS_PER_UNIT.items()) if seconds >= size),
            "round",
        )
        count = max(1, -(-seconds // timing.SECONDS_PER_UNIT[unit]))
        return self.format_message(f"spans.{unit}{'' if count == 1 else 's'}", count=count)

    def format_duration(self, wound: Wound) -> str:
        """Format the total duration of `wound`, or return "" if it does not expire."""
        if wound.seconds is not None:
            return self.format_seconds(wound.seconds)
        return self.format_message(f"spans.{wound.until}") if wound.until else ""

    def format_roll(self, rolled: Rolled) -> str:
        if not rolled.faces:
            return str(rolled.total)
        faces = ", ".join(map(str, rolled.faces))
        return self.format_message(
            "rolls.shown", formula=rolled.formula, faces=faces, total=rolled.total
        ).strip()

    def format_steps(self, steps: Iterable[Step], wounds: Iterable[Wound]) -> list[str]:
        """Format `steps`. `wounds` supplies the translations of the wound names that they mention."""
        if self.rulebook_catalog:
            names: dict[int | str, str] = {wound.name: self.wound(wound).name for wound in wounds}
            steps = [
                replace(step, values=step.values | {"wound": names[step.values["wound"]]})
                if step.values.get("wound") in names
                else step
                for step in steps
            ]
        return [self.step(step) for step in steps]

    def step(self, step: Step) -> str:
        """Format one resolution step."""
        values: dict[str, object] = {
            key: self.get_label(_SECTION_BY_STEP_VALUE[key], str(value))
            if key in _SECTION_BY_STEP_VALUE
            else value
            for key, value in step.values.items()
        }
        template = self._messages[f"steps.{step.rule}"]
        if "part_name" in values:
            values["part"] = self.get_noun(Part("", "", name=str(values["part_name"])))
        elif "part" in values:
            values["part"] = self._get_noun_by_id(str(values["part"]))
        if self.rulebook_catalog and "types" in values:
            types = str(values["types"]).split(", ")
            values["types"] = ", ".join(
                self.get_template(f"damage-types.{damage_type}", damage_type) for damage_type in types
            )
        if step.roll:
            values["roll"] = self.format_roll(step.roll)
            if step.roll.total == 1:
                template = self.get_template(f"steps.{step.rule}-one", template)
                values["unit"] = self.get_label("unit", str(step.values.get("unit")))
        return template.format_map(values).strip()

    def describe_effects(self, wound: Wound) -> str:
        """Describe all effects of `wound` in one phrase."""
        effects = self.wound(wound).effects
        if wound.max_hp_loss:
            others = (effect for effect in effects if not isinstance(effect, fx.LowerMaxHp))
            effects = (*others, fx.LowerMaxHp(str(wound.max_hp_loss)))
        return self._describe_effects_cached(effects, wound.part)

    def describe_further_effects(self, wound: Wound) -> str:
        """Describe the effects of `wound` for display beside its name, omitting one that repeats the name."""
        name = self.wound(wound).name.casefold()
        return "; ".join(text for text in self.describe_effects(wound).split("; ") if text.casefold() != name)

    def _describe_effects(self, effects: tuple[fx.Effect, ...], part: Part | None) -> str:
        # Omit a skill-specific modifier if a general one has the same tag, rolls and mode.
        general_modifiers = {
            (e.tag, e.rolls, e.effective_mode)
            for e in effects
            if isinstance(e, fx.RollModifier) and not e.skills
        }
        visible_effects = [
            effect
            for effect in effects
            if not (
                isinstance(effect, fx.RollModifier)
                and effect.skills
                and not effect.bonus
                and (effect.tag, effect.rolls, effect.effective_mode) in general_modifiers
            )
        ]
        zero_speeds = [
            e for e in visible_effects if isinstance(e, fx.Speed) and not e.multiply and not e.legs_out
        ]
        if zero_speeds:  # A speed of 0 makes other speed changes irrelevant.
            visible_effects = [e for e in visible_effects if e in zero_speeds or not isinstance(e, fx.Speed)]
        return "; ".join(self.describe_effect(effect, part) for effect in visible_effects)

    def describe_effect(self, effect: fx.Effect, part: Part | None = None) -> str:
        noun = self.get_noun(part)
        match effect:
            case fx.Status():
                return self.get_label("statuses", effect.status)
            case fx.Impair():
                return self.format_message(f"effects.{effect.state}", part=noun)
            case fx.Armour():
                return self.format_message(
                    "effects.armour-gone" if effect.lose == "all" else "effects.armour", lose=effect.lose
                )
            case fx.RollModifier():
                return self._describe_modifier(effect, part)
            case fx.Forbid():
                if effect.percent >= 100 and f"cannot.{effect.what}" in self._messages:
                    return self.format_message(f"cannot.{effect.what}", part=noun)
                has_label = f"deeds.{effect.what}" in self._messages
                action_label = (
                    self.format_message(f"deeds.{effect.what}", part=noun)
                    if has_label
                    else effect.what.replace("-", " ")
                )
                key = "effects.forbid" if effect.percent >= 100 else "effects.risk"
                return self.format_message(key, what=action_label, percent=effect.percent)
            case fx.Speed():
                return self._describe_speed(effect)
            case fx.Bleed(fx.BASE_DICE):
                return self.format_message("effects.bleed-base")
            case fx.LowerMaxHp(fx.HIT_DAMAGE):
                return self.format_message("effects.lower-max-hp-damage")
            case fx.Note():
                return effect.text
            case _:
                return self.format_message(
                    f"effects.{effect.__struct_config__.tag}", part=noun, **asdict(effect)
                )

    def describe_circumstance(self, tag: str, part: Part | None) -> str:
        """Describe when a modifier with `tag` applies, such as "with the left arm"."""
        if tag == fx.THIS_PART or (part and tag == part.id):
            return self.format_message("tags.part", part=self.get_noun(part))
        return self.get_label("tags", tag)

    def _describe_modifier(self, effect: fx.RollModifier, part: Part | None) -> str:
        rolls = self.join_and(self.get_label("rolls", roll) for roll in effect.rolls)
        subjects = [self.get_label("skills", skill) for skill in effect.skills]
        subjects += [self.get_label("abilities", ability) for ability in effect.abilities]
        items = [
            self.format_message("rolls.of", subjects=self.join_and(subjects), rolls=rolls)
            if subjects
            else rolls
        ]
        if effect.against:
            items.append(self.format_message("tags.against"))
        if effect.tag:
            items.append(self.describe_circumstance(effect.tag, part))
        return "; ".join(
            self.format_message(f"effects.{key}", rolls=" ".join(filter(None, items)), bonus=effect.bonus)
            for key in (effect.effective_mode, effect.bonus and "bonus")
            if key
        )

    def _describe_speed(self, effect: fx.Speed) -> str:
        speed = self.get_label("speeds", effect.movement)
        if effect.multiply == 1:
            return self.format_message("effects.speed-add", speed=speed, feet=effect.add)
        key = {0: "speed-none", 0.5: "speed-half"}.get(effect.multiply, "speed-times")
        text = self.format_message(f"effects.{key}", speed=speed, times=effect.multiply)
        return (
            self.format_message("effects.legs-out", effect=text, percent=effect.legs_out)
            if effect.legs_out
            else text
        )

    def describe_remaining_cures(self, wound: Wound) -> list[str]:
        """Describe each cure of `wound`, less the healing and the rests that it has had. For GMs only."""
        return [
            self.describe_cure(
                replace(cure, count=wound.count_remaining_rests(cure))
                if isinstance(cure, cures.Rest)
                else cure,
                wound.damage - wound.mended,
            )
            for cure in wound.cures
        ]

    def describe_cure(self, cure: cures.Cure, healing_needed: int | None = None) -> str:
        """Describe `cure`. Omit `healing_needed` for an audience that must not learn the damage dealt."""
        match cure:
            case cures.AnyHealing() | cures.Regenerating() | cures.AimedHealing() | cures.Refill():
                return self.format_message(f"cures.{cure.__struct_config__.tag}")
            case cures.Rest():
                return self.format_message(
                    f"cures.rest-{cure.rest}{'-one' if cure.count == 1 else ''}", count=cure.count
                )
            case cures.Act():
                return self.get_label("acts", cure.what)
            case cures.Contest():
                key = "cures.contest-once" if cure.one_try else "cures.contest"
                return self.format_message(
                    key, skill=self.get_label("skills", cure.skill), difficulty=cure.difficulty
                )
            case cures.MagicTotal():
                key = "cures.magic-total" if healing_needed is None else "cures.magic-left"
                return self.format_message(key, amount=healing_needed)
            case cures.Spell():
                level_labels = (
                    [] if cure.level is None else [self.format_message("cures.spell-level", level=cure.level)]
                )
                return self.join_or(
                    [*(self.get_label("spells", spell) for spell in cure.spells), *level_labels]
                )
            case cures.SkillCheck():
                key = "cures.check" if cure.actions == "1" else "cures.long-check"
                return self.format_message(
                    key, dc=cure.dc, skill=self.get_label("skills", cure.skill), actions=cure.actions
                )
