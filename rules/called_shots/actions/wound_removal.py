"""Ends wounds through a cure, expiry, or replacement by a worse wound."""

from msgspec.structs import replace

from called_shots.model.derived_stats import is_dead
from called_shots.model.outcome import Ending, Reason
from called_shots.model.timing import COMBAT, Now
from called_shots.model.wound import Wound, deduplicate_wounds
from called_shots.resolution.resolver import Resolver


def get_current_wounds(resolver: Resolver) -> tuple[Wound, ...]:
    """Return the target's wounds, including the changes made so far by this action."""
    return resolver.outcome.impact.apply_to_wounds(resolver.target.wounds)


def end_wound(resolver: Resolver, wound: Wound, reason: Reason) -> None:
    """End `wound` and all other wounds in its group."""
    resolver.outcome.impact.ended += [
        Ending(w, reason) for w in get_current_wounds(resolver) if w.group == wound.group
    ]


def update_wound(resolver: Resolver, wound: Wound) -> None:
    resolver.outcome.impact.changed.append(wound)


def is_expired(wound: Wound, now: Now, combat_ended: bool) -> bool:
    return bool(wound.ends and wound.ends.is_reached(now)) or (combat_ended and wound.until == COMBAT)


def expire_wounds(resolver: Resolver, now: Now, combat_ended: bool = False) -> None:
    expired = [wound for wound in get_current_wounds(resolver) if is_expired(wound, now, combat_ended)]
    awaiting_verdict = [] if is_dead(resolver.target) else [wound for wound in expired if wound.worsens]
    resolver.outcome.impact.ended += [
        Ending(wound, "time") for wound in expired if wound not in awaiting_verdict
    ]
    for wound in deduplicate_wounds(awaiting_verdict):
        if wound.worsens:
            _ask_expiry_verdict(resolver, [w for w in expired if w.group == wound.group], wound.worsens, now)


def _ask_expiry_verdict(resolver: Resolver, group: list[Wound], worse_wound: Wound, now: Now) -> None:
    """Ask the GM whether the expired `group` continues, ends or becomes `worse_wound`.

    The default is to continue and ask again later, so a wound never worsens without the GM.
    """
    first_wound, wording = group[0], resolver.wording
    options = {
        verdict: wording.format_message(
            f"choices.{verdict}", wound=wording.wound(first_wound).name, worse=wording.wound(worse_wound).name
        )
        for verdict in ("goes-on", "ends", "worsens")
    }
    verdict = resolver.choose_option("verdict", "gm", options, purpose=first_wound.id)
    resolver.record_step("verdict", text=options[verdict])
    if verdict != "goes-on":
        end_wound(resolver, first_wound, "gm")
        resolver.outcome.impact.inflicted += [worse_wound] if verdict == "worsens" else []
        return
    for wound in group:
        if wound.seconds and now.order:
            update_wound(resolver, replace(wound, ends=now.get_expiry_after(wound.seconds)))
        elif wound.until != COMBAT:
            update_wound(resolver, replace(wound, ends=None, seconds=None, until=COMBAT))
