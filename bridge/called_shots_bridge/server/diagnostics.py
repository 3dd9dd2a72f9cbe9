"""Diagnoses why Foundry cannot reach the server, for `called-shots doctor` and the console."""

import json
import socket
import ssl
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import connect as open_websocket

from called_shots_bridge.errors import UserError
from called_shots_bridge.foundry import data_directory as foundry_data
from called_shots_bridge.i18n import localizer
from called_shots_bridge.protocol import PROTOCOL
from called_shots_bridge.rulebooks import house_files
from called_shots_bridge.server.addresses import build_websocket_url, get_address_space
from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import FILE_NAME, FORMAT, connect, get_format
from called_shots_bridge.tls import select_websocket_context

_REMEDY_KEYS_BY_STATUS = {403: "allow-host", 502: "proxy-only", 503: "proxy-only", 504: "proxy-only"}


class Finding(NamedTuple):
    text: str
    remedy: str
    """Empty if the check passed."""


def run_diagnostics(
    data_directory: Path,
    address: str,
    *,
    code: str | None = None,
    page: str | None = None,
    foundry: Path | None = None,
) -> list[Finding]:
    """Check the data, the server at `address`, the module and, given Foundry's `page`, the browser's rules.

    It blocks, and words its findings in the current locale.
    """
    return [
        *check_data_directory(data_directory, code),
        _check_server(address),
        *_check_module(foundry),
        *([_check_browser_policy(page, address)] if page else []),
    ]


def _build_finding(key: str, remedy_key: str = "", **values: object) -> Finding:
    remedy = remedy_key and localizer.format_message(f"doctor-remedies.{remedy_key}")
    return Finding(localizer.format_message(f"doctor.{key}", **values), remedy)


def check_data_directory(directory: Path, code: str | None) -> Iterator[Finding]:
    if not (directory / FILE_NAME).exists():
        yield _build_finding("no-data", "serve-once", directory=directory)
        return
    try:
        with closing(connect(directory, check=True)) as database:
            yield _build_finding("data-sound", directory=directory)
            if get_format(database) < FORMAT:
                yield _build_finding("data-old")
            if code is not None and AuthStore(database).is_code_valid(code):
                yield _build_finding("code-good")
            elif code is not None:
                yield _build_finding("code-wrong", "new-code")
    except UserError as error:
        yield _build_finding("error", "restore", cause=error)
    for problem in house_files.load_house_rules(directory)[1]:
        yield _build_finding("error", "house-rule", cause=problem)


def _check_server(address: str) -> Finding:
    url = build_websocket_url(address)
    try:
        with open_websocket(url, ssl=select_websocket_context(url), open_timeout=5, proxy=None) as websocket:
            websocket.send(json.dumps({"type": "hello", "protocol": PROTOCOL, "token": "doctor"}))
            reply = json.loads(websocket.recv(5))
            error_code, message = reply["code"], reply["message"]
    except InvalidStatus as error:
        status = error.response.status_code
        remedy_key = _REMEDY_KEYS_BY_STATUS.get(status, "proxy-headers")
        return _build_finding("http-status", remedy_key, address=address, status=status)
    except ssl.SSLCertVerificationError as error:
        return _build_finding("certificate", "certificate", address=address, cause=error.verify_message)
    except socket.gaierror:
        return _build_finding("unknown-name", "spelling", address=address)
    except (ConnectionRefusedError, TimeoutError):
        return _build_finding("not-running", "serve", address=address)
    except (OSError, WebSocketException, ValueError, KeyError, TypeError):
        return _build_finding("other-server", "port", address=address)
    if error_code == "version":
        return _build_finding("protocol", "install", cause=message)
    return _build_finding("server-answers", url=url)


def _check_module(hint: Path | None) -> Iterator[Finding]:
    directory, server_version = foundry_data.find_data_directory(hint), version("called-shots")
    if directory is None:
        if hint:
            yield _build_finding("no-foundry", "foundry-directory", directory=hint)
        return
    installed = foundry_data.get_installed_version(directory)
    if installed is None:
        yield _build_finding("no-module", "install", directory=directory)
    elif installed != server_version:
        yield _build_finding("module-version", "install", module=installed, server=server_version)
    else:
        yield _build_finding("module-current", directory=directory, version=server_version)


def _check_browser_policy(page: str, server: str) -> Finding:
    """Apply Chromium's mixed-content and local-network rules to a connection from `page` to `server`."""
    is_page_secure, is_server_secure = page.startswith("https"), server.startswith("https")
    if is_page_secure and not is_server_secure and get_address_space(server) != "loopback":
        return _build_finding("mixed-content", "mixed-content")
    if get_address_space(page) == "public" and get_address_space(server) != "public":
        return (
            _build_finding("permission") if is_page_secure else _build_finding("public-page", "public-page")
        )
    return _build_finding("browser-allows")
