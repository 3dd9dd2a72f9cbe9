"""The public view of a wound."""

from msgspec.structs import replace

from called_shots import Body, Part, Wound
from called_shots.model.anatomy import get_impaired_part_ids
from called_shots_bridge.i18n import cache_per_locale, localizer
from called_shots_bridge.protocol import public as v
from called_shots_bridge.views.public.redaction import UNKNOWN, redact_wound


def build_wound_view(wound: Wound, bearer: str, apparent_body: Body | None = None) -> v.PublicWound:
    return replace(_format_wound_view(strip_instance_data(redact_wound(wound, apparent_body))), bearer=bearer)


def strip_instance_data(wound: Wound) -> Wound:
    """Return a copy of `wound` with only its public fields, so that equal wounds format identically."""
    public_fields = (wound.key, wound.name, wound.part, wound.effects, wound.cures)
    return Wound("", *public_fields, seconds=wound.seconds, lasting=wound.lasting, until=wound.until)


@cache_per_locale(maxsize=4096)
def _format_wound_view(wound: Wound) -> v.PublicWound:
    part = localizer.format_part(wound.part) if wound.part else None
    cures = localizer.join_or(map(localizer.describe_cure, wound.cures))
    return v.PublicWound(
        wound.key,
        localizer.wound(wound).name,
        "",
        "" if wound.part and wound.part.kind == UNKNOWN else localizer.describe_further_effects(wound),
        part,
        localizer.format_duration(wound),
        cures,
        wound.lasting,
        _build_site_view(wound, wound.part) if wound.part else None,
    )


def _build_site_view(wound: Wound, part: Part) -> v.PublicSite:
    if part.id in get_impaired_part_ids((wound,), "destroyed"):
        return v.PublicSite(part.id, part.kind, "destroyed")
    return v.PublicSite(
        part.id, part.kind, "disabled" if part.id in get_impaired_part_ids((wound,)) else "hurt"
    )
