"""The `freeform` rulebook: the player requests an effect and the GM sets its cost.

The save DC increases with the margin of the hit.
"""

import re
from collections.abc import Iterator
from typing import Annotated, ClassVar, Literal, Self

from msgspec import Meta
from msgspec.structs import replace

from called_shots.actions import d20
from called_shots.actions.aiming import choose_part, find_part
from called_shots.actions.shot import Request, Shot
from called_shots.errors import DataError, RefusedError, format_suggestion
from called_shots.model.body import KINDS, Part
from called_shots.model.creature import Creature
from called_shots.model.cures import Act
from called_shots.model.effects import Note
from called_shots.model.outcome import Impact
from called_shots.model.wound import WoundRule
from called_shots.resolution.questions import Proposal, Roll, Ruling
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Aim, Options, Rulebook, prefix_errors, validate_name
from called_shots.values import FrozenStruct
from called_shots.wording import english
from called_shots.wording.handout_text import Section, WoundFormatter, build_section, handout_wording

EYESTALK = "eyestalk"
OTHER = "other"
"""Key of the wound that has no mechanical effect and only displays the player's text."""


class FreeformOptions(Options, frozen=True):
    variant: Literal["penalty", "defenders-choice", "disadvantage"] = "penalty"
    dc_base: Annotated[int, Meta(ge=0, le=30)] = 5
    maneuver_dc: bool = False


class Veto(FrozenStruct, frozen=True):
    """Advice shown to the GM if a word of the player's text starts with one of `words`."""

    text: str
    words: tuple[str, ...]


class Freeform(Rulebook, frozen=True, kw_only=True, tag="freeform"):
    options: FreeformOptions
    presets: dict[str, Ruling]
    aliases: dict[str, str]
    """The preset that aiming at each part kind selects."""
    vetoes: dict[str, Veto]
    chosen_eyestalk_penalty: int

    accepts_requests: ClassVar[bool] = True

    def list_rule_aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        menu = [
            self._build_aim(Part(key, "effect", name=ruling.name or key), ruling)
            for key, ruling in self.presets.items()
            if self._is_available(target, ruling)
        ]
        if eyestalk_preset := self.presets.get(EYESTALK):
            targeted_ruling = replace(eyestalk_preset, penalty=self.chosen_eyestalk_penalty)
            menu += [
                self._build_aim(stalk, targeted_ruling) for stalk in target.get_functional_parts(EYESTALK)
            ]
        return menu

    def with_preset(self, name: str, ruling: Ruling) -> Self:
        if ruling.veto:
            raise DataError("A veto cannot be kept as a preset.", "veto")
        ruling.validate(self.wounds)
        return replace(self, presets=self.presets | {name: replace(ruling, name=ruling.name or name)})

    def resolve_shot(self, resolver: Resolver, shot: Shot) -> None:
        request = shot.request or Request()
        ruling, part = self._resolve_ruling(resolver, shot, request)
        if ruling is None:
            d20.resolve_unaimed_shot(resolver, shot)
            return
        resolver.outcome.part = part
        dc = self._roll_attack(resolver, shot, ruling, request.maneuver_dc)
        if not resolver.outcome.hit:
            return
        if not resolver.outcome.on_target:
            d20.deal_damage(resolver, shot)
        elif self.options.variant == "defenders-choice":
            if self._defender_chooses_effect(resolver, shot, ruling):
                self._inflict_ruling(resolver, shot, ruling, part)
        else:
            d20.deal_damage(resolver, shot)
            if not d20.can_wound(resolver, shot):
                return
            if not d20.roll_save(resolver, "wound", (ruling.save,), dc, ruling.save_advantage).passed:
                self._inflict_ruling(resolver, shot, ruling, part)

    def _resolve_ruling(
        self, resolver: Resolver, shot: Shot, request: Request
    ) -> tuple[Ruling | None, Part | None]:
        """Return the ruling, or None for an unaimed attack, and the specific part targeted, if any."""
        key, part = self._parse_request(shot, request)
        preset = self.presets.get(key or "")
        request_text = request.words or (key if key in self.vetoes else "") or ""
        if key and not preset and not request_text:
            message = f"There is no preset {key!r} for {shot.target.stats.name}. " + format_suggestion(
                key, self.presets
            )
            return self._reject_request(resolver, shot, message, key), None
        ruling = self._ask_ruling(resolver, request_text, preset) if request_text else preset
        if ruling and ruling.part and not shot.target.get_functional_parts(ruling.part):
            message = f"{shot.target.stats.name} has no working {ruling.part} to aim at."
            return self._reject_request(resolver, shot, message, ruling.part), None
        if ruling and part and part.kind == EYESTALK:
            if not self._has_seen_ray(resolver, shot, request):
                return ruling, None
            ruling = ruling if request_text else replace(ruling, penalty=self.chosen_eyestalk_penalty)
        return ruling, part

    def _parse_request(self, shot: Shot, request: Request) -> tuple[str | None, Part | None]:
        """Return the requested preset key and part.

        A body part maps to a preset, so `Shot.part` works as it does in the other rulebooks.
        """
        name = f"{EYESTALK}-{request.eyestalk}" if request.eyestalk else shot.part
        if name is None or name in self.presets:
            return request.preset or name, None
        part = find_part(shot.target, name, KINDS, {})
        if part is None or (part.kind == EYESTALK and part not in shot.target.get_functional_parts(EYESTALK)):
            return name, None
        return request.preset or self.aliases.get(part.kind, name), part

    def _reject_request(
        self, resolver: Resolver, shot: Shot, message: str, request_text: str
    ) -> Ruling | None:
        """Raise `RefusedError` with `message`, or ask the GM for a ruling if the attack is already rolled."""
        if not shot.rolled:
            raise RefusedError(message, "part")
        ruling = self._ask_ruling(resolver, request_text, None, message)
        return ruling and replace(ruling, part=None)

    def _ask_ruling(
        self, resolver: Resolver, request_text: str, preset: Ruling | None, *advice: str
    ) -> Ruling | None:
        tokens = tuple(re.findall(r"\w+", request_text.lower()))
        advice += tuple(
            veto.text for veto in self.vetoes.values() if any(word.startswith(veto.words) for word in tokens)
        )
        labels = {key: self.get_display_rule(key).name for key in self.wounds}
        ruling = resolver.ask(Proposal(request_text, labels, preset or Ruling(veto=True), advice))
        if ruling.veto:
            resolver.record_step("vetoed")
            return None
        ruling.validate(self.wounds)
        return replace(ruling, name=ruling.name or labels[ruling.wound], text=ruling.text or request_text)

    def _has_seen_ray(self, resolver: Resolver, shot: Shot, request: Request) -> bool:
        if request.ray_seen:
            return True
        if not shot.rolled:
            raise RefusedError("To pick an eyestalk, the attacker must have seen its ray.", "ray_seen")
        options = {key: self.wording.format_message(f"choices.{key}") for key in ("unseen", "seen")}
        return resolver.choose_option("ray-seen", "gm", options) == "seen"

    def _roll_attack(self, resolver: Resolver, shot: Shot, ruling: Ruling, maneuver_dc: int | None) -> int:
        """Roll the attack and return the save DC.

        The penalty is added to the AC instead of the roll. That is equivalent, and lets the GM rule after the
        roll.
        """
        variant, base_ac = self.options.variant, d20.compute_armour_class(shot)
        advantage, disadvantage = d20.get_attack_modes(shot)
        if maneuver_dc and not self.options.maneuver_dc:
            resolver.record_step("maneuver-off")
            maneuver_dc = None
        cost = 0
        if maneuver_dc:
            resolver.record_step("maneuver", dc=maneuver_dc)
        elif variant == "penalty":
            cost = -ruling.penalty
            resolver.record_step(
                "ruling", name=ruling.name, penalty=-cost, base=base_ac, cost=cost, ac=base_ac + cost
            )
        elif variant == "defenders-choice":
            resolver.record_step("ruling-free", name=ruling.name)
        elif not disadvantage:
            disadvantage = True
            resolver.record_step("ruling-disadvantage", name=ruling.name)
        elif shot.rolled:
            resolver.record_step("call-void")
            d20.roll_unaimed_attack(resolver, shot)
            return 0
        else:
            raise RefusedError("An attack that has disadvantage already cannot be a called shot.", "part")
        if (part := resolver.outcome.part) and shot.target.body.get_settings(part).ac is not None:
            cost = d20.compute_part_ac_cost(shot.target, part, cost)
            resolver.record_step("own-ac", part=part.id, ac=base_ac + cost)
        rolled = d20.roll_attack(
            resolver,
            shot,
            d20.build_formula(d20.compute_attack_bonus(shot), advantage, disadvantage),
            base_ac + cost,
        )
        margin = max(0, rolled.total - base_ac - cost)
        if resolver.outcome.hit and variant != "defenders-choice":
            resolver.record_step(
                "margin", base=self.options.dc_base, margin=margin, dc=self.options.dc_base + margin
            )
        return max(self.options.dc_base + margin, maneuver_dc or 0)

    def _defender_chooses_effect(self, resolver: Resolver, shot: Shot, ruling: Ruling) -> bool:
        """Roll the damage, then let the defender choose it or the effect.

        No damage is final before the choice.
        """
        damage = d20.compute_damage(resolver, shot)
        if damage.dealt and d20.compute_remaining_hp(shot.target, damage.dealt) <= 0:
            resolver.record_step("would-kill")
            return True
        options = {
            "effect": self.wording.format_message("choices.effect", effect=ruling.name),
            "damage": self.wording.format_message("choices.damage", amount=damage.rolled),
        }
        selection = resolver.choose_option(
            "takes", "defender", options, "effect" if damage.dealt else "damage"
        )
        resolver.record_step(f"takes-{selection}")
        if selection == "damage":
            d20.apply_damage(resolver, damage)
        return selection == "effect"

    def _inflict_ruling(self, resolver: Resolver, shot: Shot, ruling: Ruling, part: Part | None) -> None:
        if part is None and ruling.part == EYESTALK:
            stalks = shot.target.get_functional_parts(EYESTALK)
            rolled = resolver.ask(Roll(EYESTALK, "", f"1d{len(stalks)}"))
            resolver.record_step("eyestalk", rolled)
            part = stalks[min(max(rolled.total, 1), len(stalks)) - 1]
        elif part is None and ruling.part and not self.wounds[ruling.wound].whole_body:
            part = choose_part(
                resolver, "attacker", shot.target.get_functional_parts(ruling.part), ruling.part
            )
        if (rule := self._build_wound_rule(ruling)) is self.wounds[ruling.wound]:
            self.inflict_wounds(resolver, shot, (ruling.wound,), part)
        else:
            self.inflict_rule(resolver, shot, ruling.wound, rule, part)
        if not resolver.outcome.impact.inflicted:
            resolver.record_step("nothing-to-lose")

    def _build_wound_rule(self, ruling: Ruling) -> WoundRule:
        rule = self.wounds[ruling.wound]
        if ruling.wound == OTHER:
            rule = replace(rule, name=ruling.name or rule.name, effects=(Note(ruling.text or ruling.name),))
        if ruling.duration:
            rule = replace(rule, duration=ruling.duration)
        if ruling.action_ends is not None:
            other_cures = tuple(cure for cure in rule.cures if not isinstance(cure, Act))
            rule = replace(rule, cures=(*other_cures, Act()) if ruling.action_ends else other_cures)
        return rule

    def _is_available(self, target: Creature, ruling: Ruling) -> bool:
        if ruling.part and not target.get_functional_parts(ruling.part):
            return False
        return self.would_have_effect(Impact(target.id), target, (ruling.wound,), None)

    def _build_aim(self, part: Part, ruling: Ruling) -> Aim:
        variant, rule = (
            self.options.variant,
            self.get_display_rule(ruling.wound, self._build_wound_rule(ruling)),
        )
        effect = "; ".join(
            self.wording.describe_effect(effect, part if part.place else None) for effect in rule.effects
        )
        key = "menu.or-damage" if variant == "defenders-choice" else "menu.save-or"
        text = self.wording.format_message(
            key, ability=self.wording.get_label("abilities", ruling.save), effect=effect
        )
        if variant == "disadvantage":
            return Aim(part, text, mode="disadvantage")
        return Aim(part, text, -ruling.penalty if variant == "penalty" else 0)

    def build_handout_sections(self, format_wound: WoundFormatter) -> list[Section]:
        rows = [
            (
                ruling.name or key,
                f"{ruling.penalty:+d}",
                english.get_label("abilities", ruling.save),
                format_wound(ruling.wound),
            )
            for key, ruling in self.presets.items()
        ]
        return [build_section("presets", rows)]

    def build_handout_notes(self) -> list[str]:
        return [handout_wording.format_message("text.freeform-dc", base=self.options.dc_base)]

    def iter_ineffective_settings(self) -> Iterator[tuple[str, str]]:
        options, defaults = self.options, FreeformOptions()
        if options.variant == "defenders-choice":
            for name in ("dc_base", "maneuver_dc"):
                if getattr(options, name) != getattr(defaults, name):
                    yield f"options.{name}", "no-save"

    def iter_wound_references(self) -> Iterator[tuple[str, str]]:
        yield from super().iter_wound_references()
        yield "wounds", OTHER
        yield from ((f"presets.{key}.wound", ruling.wound) for key, ruling in self.presets.items())

    def validate(self) -> None:
        super().validate()
        for key, ruling in self.presets.items():
            with prefix_errors(f"presets.{key}"):
                ruling.validate(self.wounds)
        for kind in self.aliases:
            validate_name("aliases", "kind of part", kind, KINDS)
