"""Smoke-test a built app: `python -m tests.release.app [wine] EXECUTABLE`. It needs a display."""

import asyncio
import io
import json
import os
import signal
import ssl
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import aiohttp
import trustme

from called_shots_bridge.client import pair
from called_shots_bridge.desktop import log_file
from called_shots_bridge.protocol import commands as c
from called_shots_bridge.storage.database import FILE_NAME
from tests.fakes.discord import FakeDiscord
from tests.release.installs import ROOT
from tests.support.clients import SWORD, ScriptedClient, build_ogre_sheet

TIMEOUT_SECONDS = 180


async def poll_until(get_result):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (result := get_result()):  # noqa: ASYNC110 - another process changes the result
            await asyncio.sleep(0.05)
    return result


def read_lines(path):
    return path.read_text(encoding="utf-8").split("\n")[:-1] if path.exists() else []


class AppDriver:
    """Runs the app in `directory`, with a fake browser that appends each URL to a file."""

    def __init__(self, command, directory):
        self.command, self.directory = command, directory
        self.is_windows = command[-1].endswith(".exe")
        self.is_wine = command[0] == "wine"
        self.data_directory = directory / "Großer Ork's data"

    @asynccontextmanager
    async def run_app(self, *arguments):
        browser = "cmd /c echo %s >>urls.txt" if self.is_windows else "sh -c 'echo %s >>urls.txt'"
        environment = os.environ | {"BROWSER": browser, "SSL_CERT_FILE": str(self.directory / "ca.pem")}
        command = [*self.command, "--data", self.data_directory.name, "--port", "0", *arguments]
        process = await asyncio.create_subprocess_exec(*command, cwd=self.directory, env=environment)
        try:
            yield process
        except BaseException:
            print(*read_lines(self.data_directory / log_file.FILE_NAME), sep="\n")
            if process.returncode is None:
                process.terminate()
            raise

    async def wait_for_url(self, index):
        return (await poll_until(lambda: read_lines(self.directory / "urls.txt")[index:]))[0].strip()

    def find_last_event(self, name):
        lines = reversed(read_lines(self.data_directory / log_file.FILE_NAME))
        return next((json.loads(line) for line in lines if f'"{name}"' in line), None)

    async def quit_app(self, process, pid):
        """Close the window of `pid` on Windows, or send SIGTERM, and return the exit code."""
        if self.is_windows:
            await asyncio.to_thread(subprocess.run, [*self.command[:-1], "taskkill", "/pid", str(pid)])
        else:
            process.send_signal(signal.SIGTERM)
        return await wait_for_exit(process)


async def wait_for_exit(process):
    return await asyncio.wait_for(process.wait(), TIMEOUT_SECONDS)


async def sign_in(console_url):
    """Redeem the code in `console_url`, and return a client that has the host credential."""
    address, _, code = console_url.partition("/console#")
    socket_url = f"{address.replace('http', 'ws')}/ws"
    paired = await pair(socket_url, code)
    assert paired.host
    return ScriptedClient(socket_url, paired.token)


async def check_workers(client):
    odds = (await client.send_command(c.GetOdds, build_ogre_sheet(), SWORD)).odds
    assert 0 < odds.plain.hit < 1
    await client.send_command(c.Simulate, (c.Variant("hit-locations"),), duels=20)


async def check_served_files(address):
    """Check that the app serves every page file of the checkout, and the whole module as a zip."""
    async with aiohttp.ClientSession(address, raise_for_status=True) as session:
        for name in list_files(ROOT / "bridge/called_shots_bridge/pages"):
            await (await session.get(f"/pages/{name}")).read()
        archive = ZipFile(io.BytesIO(await (await session.get("/foundry/module.zip")).read()))
    module_files = list_files(ROOT / "foundry-module")
    assert set(archive.namelist()) == {name for name in module_files if not name.startswith("types/")}


def list_files(directory):
    return [path.relative_to(directory).as_posix() for path in directory.rglob("*") if path.is_file()]


async def check_discord(client, discord, install_valid_certificate, is_wine):
    """Check that a certificate for another name is refused, and that a valid one is accepted."""
    await client.send_command(c.SetDiscord, discord.get_webhook_url())
    await client.send_command(c.TryDiscord)
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (problem := (await client.send_command(c.GetDiscord)).status.problem):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    # Wine 8 cannot verify against SSL_CERT_FILE, and refuses with a generic error.
    assert is_wine or "does not trust" in problem, problem
    assert not discord.requests
    install_valid_certificate()
    await poll_until(discord.get_lines)


async def check_app(driver):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(driver.directory / "ca.pem")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("other.test").configure_cert(context)
    now = datetime.now(UTC)  # macOS refuses a certificate with a long validity.
    certificate = authority.issue_cert(
        "localhost", not_before=now - timedelta(1), not_after=now + timedelta(1)
    )
    async with FakeDiscord().serve(context) as discord:
        discord.origin = discord.origin.replace("127.0.0.1", "localhost")
        start_time = time.monotonic()
        async with driver.run_app("--discord-origin", discord.origin) as process:
            first_url = await driver.wait_for_url(0)
            print(f"ok  opens the console after {time.monotonic() - start_time:.1f} s", flush=True)
            pid = driver.find_last_event("the app is starting")["pid"]
            await check_served_files(first_url.partition("/console")[0])
            print("ok  pages and the module zip", flush=True)
            async with await sign_in(first_url) as client:
                await check_workers(client)
                print("ok  odds and lab workers", flush=True)
                await check_discord(
                    client, discord, lambda: certificate.configure_cert(context), driver.is_wine
                )
                print("ok  Discord over TLS", flush=True)
            async with driver.run_app() as second_process:
                assert await wait_for_exit(second_process) == 0
            second_url = await driver.wait_for_url(1)
            assert second_url.partition("#")[0] == first_url.partition("#")[0]
            await sign_in(second_url)
            print("ok  a second start opens the running server", flush=True)
            assert await driver.quit_app(process, pid) == 0
    assert driver.find_last_event("the app has stopped")
    print("ok  quits", flush=True)


async def check_start_failure(driver):
    (driver.data_directory / FILE_NAME).write_bytes(b"not a database" * 100)
    async with driver.run_app() as process:
        failure = await poll_until(lambda: driver.find_last_event("the app could not start"))
        assert "damaged" in failure["exception"]
        assert await driver.quit_app(process, driver.find_last_event("the app is starting")["pid"]) == 1
    print("ok  reports a damaged database", flush=True)


if __name__ == "__main__":
    command = [*sys.argv[1:-1], str(Path(sys.argv[-1]).resolve())]
    with TemporaryDirectory() as directory:
        driver = AppDriver(command, Path(directory))
        asyncio.run(check_app(driver))
        asyncio.run(check_start_failure(driver))
        assert b"Old Beggar" in subprocess.check_output([*command, "demo", "--once"], cwd=directory)
        print("ok  runs a command")
