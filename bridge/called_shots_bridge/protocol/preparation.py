"""The data of the form in which a GM prepares a creature."""

from called_shots.model.body import Correction
from called_shots.values import FrozenStruct


class PreparedPart(FrozenStruct, frozen=True):
    id: str
    kind: str
    name: str
    """Its name without any renaming."""
    has_rules: bool = False
    """Whether the rulebook has rules for it."""
    removed: bool = False
    """Whether it, or the limb that it is on, is removed."""
    secret: bool = False
    """Whether it, or the limb that it is on, is hidden from players."""
    covered: bool = False


class PreparationView(FrozenStruct, frozen=True):
    correction: Correction
    """The stored correction, or the query's `draft`. The body below results from it."""
    plan: str
    counts: dict[str, int]
    parts: tuple[PreparedPart, ...]
    """All parts, including removed ones."""
    inferred_plan: str
    """The plan that applies if `correction` has none."""
    plans: tuple[str, ...]
    kinds: dict[str, str]
    """The name of each kind of part."""
    wounds: dict[str, str]
    """The description of each wound that breaking a part can inflict, by key."""
    stat_choices: dict[str, dict[str, str]]
    """The fields of `StatOverrides` that the rulebook reads, each with the names of its choices by id."""
    unsure: bool = False
    """Whether `inferred_plan` is an uncertain guess that `correction` does not settle."""
    opposed: bool = False
    """Whether attacks are opposed rolls, which ignore a part's AC."""
    coverage: bool = False
    """Whether the `coverage` option is on."""
