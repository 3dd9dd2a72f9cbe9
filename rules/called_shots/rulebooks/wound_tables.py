"""The `wound-tables` rulebook: after the damage, the attacker picks a table row that the damage reaches."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import ClassVar, Literal

from msgspec.structs import replace

from called_shots.actions import d20
from called_shots.actions.aiming import choose_part, list_remaining_parts
from called_shots.actions.shot import Shot
from called_shots.actions.wound_creation import always_has_effect
from called_shots.dice import parse_formula
from called_shots.errors import DataError, RefusedError
from called_shots.model.anatomy import get_part_on_same_limb
from called_shots.model.body import KINDS, Part
from called_shots.model.creature import Creature
from called_shots.model.derived_stats import compute_damage_reduction, is_dead
from called_shots.resolution.questions import Party, Roll
from called_shots.resolution.resolver import Resolver
from called_shots.rulebooks.base import Aim, DyingOptions, Rulebook, WoundKeys, prefix_errors, validate_name
from called_shots.values import FrozenStruct
from called_shots.wording.handout_text import Section, WoundFormatter, build_section, describe_entry

STANDARD = "standard"
EQUIVALENT = "equivalent"


class RowResult(FrozenStruct, frozen=True, kw_only=True):
    name: str
    wounds: WoundKeys = ()
    """Inflicted on the creature, or on the selected part if `parts` is set."""
    parts: tuple[str, ...] = ()
    """The part kinds that it can affect. Whoever picked the row selects the part."""
    count: int = 1
    """The number of parts affected."""
    site: str = ""
    """The location on the part, such as `forearm`."""
    tip: str = ""
    """If set, only this extremity, such as `toe`, is affected, and the result is never lethal."""
    harmed: bool = False
    """Whether the damage type determines the wounds, through `[harms]`."""
    faces: tuple[int, ...] = ()
    """The totals of the row's `die` that select this result."""


class WoundTableRow(RowResult, frozen=True, kw_only=True):
    damage: int
    """The minimum damage at which the row is available."""
    targets: int | Literal["all"] = 1
    die: str = "1d6"
    results: dict[str, RowResult] = {}
    also: WoundKeys = ()
    """Inflicted on the creature regardless of the result."""


class WoundTable(FrozenStruct, frozen=True):
    minor: dict[str, WoundTableRow]
    major: dict[str, WoundTableRow]
    picked_by: Party = "attacker"
    bodies: tuple[str, ...] = ()
    """The attacker body plans that use this pair of tables."""


class LimbHarm(FrozenStruct, frozen=True):
    """A degree of limb injury. A damage type allows its own harm and any with a lower `rank`."""

    name: str
    rank: int
    wounds: WoundKeys
    damage_types: tuple[str, ...] = ()
    lethal: WoundKeys = ()
    """Added unless the result sets `tip`."""


class WoundTables(Rulebook, frozen=True, kw_only=True, tag="wound-tables"):
    options: DyingOptions
    tables: dict[str, WoundTable]
    harms: dict[str, LimbHarm]
    stand_ins: dict[str, tuple[str, ...]]
    """Substitute kinds for each part kind that a body does not have."""

    wounds_on_every_hit: ClassVar[bool] = True

    def list_rule_aims(self, target: Creature, attacker: Creature | None = None) -> list[Aim]:
        return []

    def resolve_shot(self, resolver: Resolver, shot: Shot) -> None:
        outcome, target = resolver.outcome, shot.target
        if shot.part and not shot.rolled:
            raise RefusedError(f"{self.id} has no aiming: the attacker picks a row after the damage.", "part")
        if target.stats.ac is None:
            resolver.record_step("no-attack-roll")
            outcome.hit = shot.hit is not False
            outcome.critical = outcome.hit and bool(shot.critical)
        else:
            d20.roll_unaimed_attack(resolver, shot)
        if not outcome.hit:
            return
        damage = d20.compute_damage(resolver, shot)
        dealt = d20.apply_damage(resolver, damage, compute_damage_reduction(target))
        if not d20.can_wound(resolver, shot):
            return
        remaining_hp, name = d20.compute_remaining_hp(target, dealt), self._select_table(shot.attacker)
        table = self.tables[name]
        grade, rows, outcome.overflow = (
            ("minor", table.minor, 0) if remaining_hp > 0 else ("major", table.major, -remaining_hp)
        )
        resolver.record_step(grade, amount=dealt, overflow=outcome.overflow)
        options = self._list_available_rows(resolver, name, grade)
        key = self._pick_row(resolver, shot, table.picked_by, rows, options, damage.type)
        if shot.bystanders and key in rows:
            self._apply_to_bystanders(resolver, shot, table, key, rows[key].targets, damage.type)

    def _select_table(self, attacker: Creature) -> str:
        if attacker.stats.wound_table:
            self.validate_creature(attacker)
        return attacker.stats.wound_table or self._table_key_by_body.get(attacker.body.id, STANDARD)

    @cached_property
    def _table_key_by_body(self) -> dict[str, str]:
        return {body: key for key, table in self.tables.items() for body in table.bodies}

    @cached_property
    def _sorted_rows(self) -> dict[tuple[str, str], list[tuple[str, WoundTableRow, bool]]]:
        """`(key, row, applies to every creature)` for each table and grade, in ascending order of damage."""
        sorted_rows: dict[tuple[str, str], list[tuple[str, WoundTableRow, bool]]] = defaultdict(list)
        for name, grade, key, row in sorted(self._iter_rows(), key=lambda entry: entry[-1].damage):
            is_universal = any(
                not result.parts
                and (
                    not result.wounds
                    or any(always_has_effect(self.wounds[wound_key]) for wound_key in result.wounds)
                )
                for result in row.results.values() or (row,)
            )
            sorted_rows[name, grade].append((key, row, is_universal or bool(row.also)))
        return sorted_rows

    def _list_available_rows(self, resolver: Resolver, table: str, grade: str) -> dict[str, str]:
        options, impact = {}, resolver.outcome.impact
        for key, row, is_universal in self._sorted_rows[table, grade]:
            if row.damage <= impact.damage and (is_universal or self._is_row_applicable(resolver, row)):
                options[key] = row.name
        return options

    def _pick_row(
        self,
        resolver: Resolver,
        shot: Shot,
        chooser: Party,
        rows: dict[str, WoundTableRow],
        options: dict[str, str],
        damage_type: str,
    ) -> str:
        """Ask for a row until one takes effect, and return its key, or "" if none does.

        A row can fail because its die may select a part that the body lacks.
        """
        retry_purpose = ""
        while options:
            key = resolver.choose_option("row", chooser, options, next(reversed(options)), retry_purpose)
            if key == EQUIVALENT:
                self.inflict_wounds(resolver, shot, (EQUIVALENT,), None)
                return key
            resolver.record_step("row", row=key, name=rows[key].name)
            if self._apply_row(resolver, shot, chooser, key, rows[key], damage_type):
                return key
            retry_purpose += f"after-{key}"
            options = {EQUIVALENT: self.wording.format_message("choices.equivalent")} | options
            del options[key]
        return ""

    def _apply_to_bystanders(
        self,
        resolver: Resolver,
        shot: Shot,
        table: WoundTable,
        key: str,
        targets: int | str,
        damage_type: str,
    ) -> None:
        """Apply row `key` to the bystanders, without damage.

        Each one's HP selects the minor or major table.
        """
        excluded_ids = (shot.attacker.id, shot.target.id)
        bystanders = list(
            {
                creature.id: creature
                for creature in shot.bystanders
                if creature.id not in excluded_ids and not is_dead(creature)
            }.values()
        )
        for other in bystanders[: max(0, targets - 1)] if isinstance(targets, int) else bystanders:
            if row := (table.minor if other.stats.hp else table.major).get(key):
                resolver.record_step("bystander", creature=other.stats.name, name=row.name)
                self._apply_row(resolver, replace(shot, target=other), table.picked_by, key, row, damage_type)

    def _apply_row(
        self, resolver: Resolver, shot: Shot, chooser: Party, key: str, row: WoundTableRow, damage_type: str
    ) -> bool:
        """Inflict the result of `row`. Return False if nothing in it applies to the target's body."""
        target = shot.target
        purpose = f"{key}@{target.id}"
        result: RowResult | None = row
        if row.results:
            rolled = resolver.ask(Roll("table", purpose, row.die))
            result = next(
                (candidate for candidate in row.results.values() if rolled.total in candidate.faces), None
            )
            resolver.record_step("table", rolled, name=result.name if result else "")
        if row.also:
            self.inflict_wounds(resolver, shot, row.also, None)
        # An offered row is known to apply to the main target, but a rolled result may not.
        is_prevalidated = result is row and target is resolver.target and not row.also
        if result is None or not (is_prevalidated or self._is_result_applicable(resolver, target, result)):
            resolver.record_step("no-fit", creature=target.stats.name)
            return bool(row.also)
        if result.parts:
            self._wound_parts(resolver, shot, chooser, result, damage_type, purpose)
        else:
            self.inflict_wounds(resolver, shot, result.wounds, None)
        return True

    def _wound_parts(
        self,
        resolver: Resolver,
        shot: Shot,
        chooser: Party,
        result: RowResult,
        damage_type: str,
        purpose: str,
    ) -> None:
        parts = self._list_candidate_parts(shot.target, result)
        for index in range(min(result.count, len(parts))):
            takes_all = len(parts) <= result.count - index
            part = parts[0] if takes_all else choose_part(resolver, chooser, parts, f"{purpose}-{index}")
            parts.remove(part)
            tip, site = (result.tip, result.site) if part.kind in result.parts else ("", "")
            names = result.wounds
            if result.harmed:
                harm = self._choose_harm(resolver, chooser, damage_type, purpose)
                names += harm.wounds + (() if result.tip else harm.lethal)
            self.inflict_wounds(
                resolver, shot, names, get_part_on_same_limb(part, tip) if tip else part, site
            )

    def _choose_harm(self, resolver: Resolver, chooser: Party, damage_type: str, purpose: str) -> LimbHarm:
        """Ask `chooser` for a harm.

        An unlisted `damage_type` allows all harms and defaults to the mildest.
        """
        weapon_harm_key = next(
            (key for key, harm in self.harms.items() if damage_type in harm.damage_types), None
        )
        ranked = sorted(self.harms.items(), key=lambda item: item[1].rank)
        options = {
            key: harm.name
            for key, harm in ranked
            if not weapon_harm_key or harm.rank <= self.harms[weapon_harm_key].rank
        }
        return self.harms[resolver.choose_option("harm", chooser, options, weapon_harm_key, purpose)]

    def _list_candidate_parts(self, target: Creature, result: RowResult) -> list[Part]:
        kinds: Collection[str] = result.parts
        if not any(map(target.body.counts.get, kinds)):
            kinds = {other: None for kind in kinds for other in self.stand_ins.get(kind, ())}
        return list_remaining_parts(target, kinds)

    def _is_row_applicable(self, resolver: Resolver, row: WoundTableRow) -> bool:
        results = row.results.values() or (row,)
        return any(self._is_result_applicable(resolver, resolver.target, result) for result in results)

    def _is_result_applicable(self, resolver: Resolver, target: Creature, result: RowResult) -> bool:
        impact = resolver.outcome.get_or_create_impact(target.id)
        if result.parts:
            return bool(self._list_candidate_parts(target, result))
        return not result.wounds or self.would_have_effect(
            impact, target, result.wounds, None, resolver.damage_parts
        )

    def build_handout_sections(self, format_wound: WoundFormatter) -> list[Section]:
        """Return the standard tables only. Monster-specific tables are hidden from players."""
        table, sections = self.tables[STANDARD], []
        for grade, rows in (("minor", table.minor), ("major", table.major)):
            sorted_rows = sorted(rows.values(), key=lambda row: row.damage)
            cells = [(f"{row.damage}+", row.name, describe_entry(row, format_wound)) for row in sorted_rows]
            sections.append(build_section(grade, cells))
        return sections

    def validate_house_rule(self, body_ids: Collection[str]) -> None:
        for key, table in self.tables.items():
            for body_id in table.bodies:
                validate_name(f"tables.{key}.bodies", "body", body_id, body_ids)

    def list_stat_choices(self) -> dict[str, dict[str, str]]:
        names = {key: self.wording.get_template(f"prepared.table-{key}", key) for key in self.tables}
        return {"armour": {}, "wound_table": names}

    def validate_creature(self, creature: Creature) -> None:
        if creature.stats.wound_table:
            validate_name("wound_table", "table", creature.stats.wound_table, self.tables)

    def _iter_rows(self) -> Iterator[tuple[str, str, str, WoundTableRow]]:
        for name, table in self.tables.items():
            for grade, rows in (("minor", table.minor), ("major", table.major)):
                yield from ((name, grade, key, row) for key, row in rows.items())

    def iter_wound_references(self) -> Iterator[tuple[str, str]]:
        yield from super().iter_wound_references()
        yield "wounds", EQUIVALENT
        for key, harm in self.harms.items():
            yield from ((f"harms.{key}", name) for name in harm.wounds + harm.lethal)
        for *keys, row in self._iter_rows():
            path = ".".join(["tables", *keys])
            names = sum((result.wounds for result in row.results.values()), row.wounds + row.also)
            yield from ((path, name) for name in names)

    def validate(self) -> None:
        super().validate()
        validate_name("tables", "table", STANDARD, self.tables)
        for *keys, row in self._iter_rows():
            path = ".".join(["tables", *keys])
            with prefix_errors(f"{path}.die"):
                parse_formula(row.die)
            faces = [face for result in row.results.values() for face in result.faces]
            if len(faces) > len(set(faces)):
                raise DataError(f"{path}.results: two results share a face.", path)
            for result in (row, *row.results.values()):
                if result.harmed and not self.harms:
                    raise DataError(f"{path}: `harmed` needs an entry under [harms].", path)
                for kind in result.parts:
                    validate_name(f"{path}.parts", "kind of part", kind, KINDS)
