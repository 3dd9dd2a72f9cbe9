"""Answers the requests that list, create, rename and revoke a table's devices."""

import unicodedata

from msgspec.structs import replace

from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.protocol import frames
from called_shots_bridge.protocol.errors import CloseCode, ProtocolError
from called_shots_bridge.protocol.views import DeviceView
from called_shots_bridge.runtime.table_host import Subscriber, TableHost
from called_shots_bridge.server.services import Services
from called_shots_bridge.storage.auth import ALL_TABLES, Device


async def answer_device_query(
    services: Services, host: TableHost, subscriber: Subscriber, query: c.DeviceQuery
) -> frames.Reply:
    store = services.store
    if isinstance(query, c.GetViewerLink):
        token, _ = await store.run_auth_write(
            lambda auth: auth.add_device(host.info.id, "viewer", "Viewer link", None)
        )
        return frames.ViewerLink(query.id, token, f"watch#{token}")
    if isinstance(query, c.GetControlToken):
        name = localizer.format_message("actions.device")
        token, created = await store.run_auth_write(
            lambda auth: auth.add_device(host.info.id, "control", name, None)
        )
        return frames.ControlToken(query.id, token, created.id)
    if isinstance(query, c.Revoke | c.RenameDevice):
        device = next((d for d in _list_devices(services, subscriber) if d.id == query.device), None)
        if device is None:
            raise ProtocolError("not-found", "This table has no such device.", "device")
        if isinstance(query, c.Revoke):
            await _revoke_device(services, device)
        else:
            await _rename_device(services, device, normalize_name(query.name, "name"))
    online_ids = {other.device.id for other in host.subscribers}
    views = [
        DeviceView(
            d.id,
            d.role,
            d.name,
            d.origin,
            d.paired,
            d.id in online_ids,
            d.id == subscriber.device.id,
            d.is_host,
        )
        for d in _list_devices(services, subscriber)
    ]
    return frames.Devices(query.id, tuple(views))


def normalize_name(text: str, field: str) -> str:
    """Return `text` on one line, with single spaces. Raises `ProtocolError` on `field` if it is blank."""
    name = " ".join("".join(" " if unicodedata.category(char) == "Cc" else char for char in text).split())
    if all(unicodedata.category(char)[0] in "CMZ" for char in name):
        raise ProtocolError("invalid", localizer.format_message("management.blank-name"), field)
    return name


def _list_devices(services: Services, subscriber: Subscriber) -> list[Device]:
    """Return the devices that `subscriber` may manage: its table's and, for a host, the other hosts."""
    auth, device = services.store.auth, subscriber.device
    return [*(auth.list_devices(ALL_TABLES) if device.is_host else ()), *auth.list_devices(device.table)]


def _list_subscriptions(services: Services, device: Device) -> list[tuple[TableHost, Subscriber]]:
    """Return the subscriptions of `device` at all tables, since a host token can have several open."""
    return [
        (host, subscriber)
        for host in services.tables.list_loaded_tables()
        for subscriber in host.subscribers
        if subscriber.device.id == device.id
    ]


async def _revoke_device(services: Services, device: Device) -> None:
    await services.store.run_auth_write(lambda auth: auth.revoke_device(device.table, device.id))
    for host, subscriber in _list_subscriptions(services, device):
        host.remove_subscriber(subscriber)
        subscriber.connection.send(
            frames.Error("unauthorised", "The GM has revoked this token.", field="token")
        )
        subscriber.connection.close(CloseCode.UNAUTHORISED)


async def _rename_device(services: Services, device: Device, name: str) -> None:
    await services.store.run_auth_write(lambda auth: auth.rename_device(device.id, name))
    for _, subscriber in _list_subscriptions(services, device):
        subscriber.device = replace(subscriber.device, name=name)
