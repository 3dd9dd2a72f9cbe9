"""CLI options that describe an attack and its rulebook, shared by the offline commands."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec
from cyclopts import Group, Parameter
from msgspec.structs import replace

from called_shots import Creature, Rulebook, Shot, Stats, Weapon
from called_shots.errors import format_suggestion
from called_shots.rulebooks import DEFAULT_RULEBOOK
from called_shots_bridge.cli.offline.creature_file import read_creature
from called_shots_bridge.cli.options import Data, parse_settings
from called_shots_bridge.errors import UserError
from called_shots_bridge.rulebooks.house_files import find_rulebook
from called_shots_bridge.storage.database import get_data_directory

T = TypeVar("T")

ATTACK_GROUP = Parameter(group=Group("The attack", sort_key=1), negative=())
RULES_GROUP = Parameter(group=Group("Rules and dice", sort_key=2), negative=())


@Parameter(name="*")
@dataclass(kw_only=True)
class AttackOptions:
    """The options of an attack, except the targeted part.

    Parameters
    ----------
    target
        A TOML or JSON file with the target's numbers.
    bonus
        The attack bonus.
    damage
        The damage formula, such as 1d8+4.
    damage_type
        Such as slashing.
    advantage
        The attack has advantage.
    disadvantage
        The attack has disadvantage from something other than the aim.
    ranged
        It is a shot from a distance.
    thin
        Whether the weapon slips through a visor, in opposed-2d6. By default piercing weapons do.
    attacker
        A file like the target's, for an attacker whose feats, conditions or body matter.
    feat
        The attacker has Called Shot Mastery and meets its prerequisites, in hit-locations.
    rules
        A rulebook's id, or a file of house rules.
    option
        KEY=VALUE: an option of the rulebook. May be repeated.
    json
        Print JSON.
    """

    target: Annotated[Path, ATTACK_GROUP]
    bonus: Annotated[int, ATTACK_GROUP] = 0
    damage: Annotated[str, ATTACK_GROUP] = "1d6"
    damage_type: Annotated[str, ATTACK_GROUP] = ""
    advantage: Annotated[bool, ATTACK_GROUP] = False
    disadvantage: Annotated[bool, ATTACK_GROUP] = False
    ranged: Annotated[bool, ATTACK_GROUP] = False
    thin: Annotated[bool | None, ATTACK_GROUP, Parameter(negative="--thick")] = None
    attacker: Annotated[Path | None, ATTACK_GROUP] = None
    feat: Annotated[bool, ATTACK_GROUP] = False
    rules: Annotated[str, RULES_GROUP] = DEFAULT_RULEBOOK
    option: Annotated[list[str] | None, RULES_GROUP] = None
    json: Annotated[bool, RULES_GROUP] = False
    data: Annotated[Data, RULES_GROUP] = None

    def load_rulebook(self) -> Rulebook:
        return find_rulebook(self.rules, get_data_directory(self.data)).with_options(
            parse_settings("--option", self.option)
        )

    def build_shot(self, book: Rulebook) -> Shot:
        """Build an unaimed shot from the target and attacker files."""
        weapon = replace(
            build_weapon(self.damage, self.damage_type, self.bonus), ranged=self.ranged, thin=self.thin
        )
        attacker, target = self._build_attacker(book), read_creature(self.target, "target", book)
        return Shot(attacker, target, weapon, None, self.advantage, self.disadvantage)

    def _build_attacker(self, book: Rulebook) -> Creature:
        path = self.attacker
        attacker = (
            read_creature(path, "attacker", book) if path else Creature.of(Stats(1, "Attacker"), "attacker")
        )
        if not self.feat:
            return attacker
        if not book.has_feat:
            raise UserError(f"--feat: {book.id} has no feat.")
        return book.grant_feat(attacker)


def build_weapon(damage: str, damage_type: str, bonus: int) -> Weapon:
    """Build a weapon. Raise `UserError` if a value is outside the bounds of its field."""
    return convert_options(
        "The attack", msgspec.to_builtins(Weapon.of(damage, damage_type.strip(), bonus)), Weapon
    )


def normalize_part_id(part_name: str) -> str:
    """Convert a name such as `Left Leg` to the part id `left-leg`."""
    return "-".join(part_name.lower().split())


def print_json(value: object) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def convert_options(label: str, values: Mapping[str, object], struct_type: type[T]) -> T:
    """Convert `values` to `struct_type`. Raise `UserError`, naming `label`, on a bad key or value."""
    field_names = getattr(struct_type, "__struct_fields__", ())
    for key in values:
        if key not in field_names:
            raise UserError(f"{label} has no key {key!r}. {format_suggestion(key, field_names)}")
    try:
        return msgspec.convert(values, struct_type, strict=False)
    except msgspec.ValidationError as error:
        raise UserError(f"{label} is wrong: {error}") from error
