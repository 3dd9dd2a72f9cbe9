"""Module installation, TLS, a reverse proxy and `called-shots doctor`."""

import asyncio
import io
import json
import re
import shutil
import ssl
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import aiohttp
import pytest
from websockets.asyncio.server import serve

from called_shots_bridge.cli.doctor import doctor
from called_shots_bridge.client import pair
from called_shots_bridge.foundry import data_directory as foundry_directory
from called_shots_bridge.tls import get_client_context
from tests.support.assertions import wait_until
from tests.support.clients import ScriptedClient, build_ogre_sheet
from tests.support.server_process import ServerProcess, find_free_port, run_command

HOSTING_DOC = (Path(__file__).parents[3] / "docs/hosting.md").read_text(encoding="utf-8")


@pytest.fixture
def certificate(tmp_path, monkeypatch):
    # Its Rust extension needs a DLL that Wine 8 lacks.
    authority = pytest.importorskip("trustme", exc_type=ImportError).CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("localhost", "127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "server.pem"
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    get_client_context.cache_clear()
    yield tmp_path / "server.pem"
    get_client_context.cache_clear()


@pytest.fixture
def home_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path / "AppData/Local"))
    return tmp_path


async def assert_server_works(address, code):
    """Download the module and the console from `address`, pair with `code`, and resolve a shot."""
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=ssl.create_default_context())
    ) as http:
        manifest = await (await http.get(f"{address}/foundry/module.json")).json()
        assert manifest["download"] == f"{address}/foundry/module.zip"
        assert (
            "src/main.mjs"
            in zipfile.ZipFile(io.BytesIO(await (await http.get(manifest["download"])).read())).namelist()
        )
        page = await (await http.get(f"{address}/console")).text()
        for link in re.findall(r'(?:src|href)="([^"#]+)"', page):
            assert (await http.get(f"{address}/{link}")).status == 200
    url = f"{address.replace('http', 'ws')}/ws"
    async with ScriptedClient(url, (await pair(url, code)).token) as gm:
        await gm.send_shot(build_ogre_sheet(), "leg", attack=(15, 15), damage=5)
        assert gm.creatures["ogre"].hp == 50


async def test_server_uses_the_given_tls_certificate(tmp_path, certificate):
    with ServerProcess(tmp_path / "data", "--cert", str(certificate)) as server:
        assert f"wss://127.0.0.1:{server.port}/ws" in server.banner
        await assert_server_works(f"https://127.0.0.1:{server.port}", server.create_pairing_code())


@pytest.mark.parametrize(("text", "message"), [(None, "Cannot read"), ("junk", "must be a PEM certificate")])
def test_invalid_certificate_is_reported(tmp_path, text, message):
    if text:
        (tmp_path / "server.pem").write_text(text)
    result = run_command("serve", "--port", 0, "--data", tmp_path, "--cert", tmp_path / "server.pem")
    assert (result.returncode, message in result.stderr) == (1, True)


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not installed")
async def test_documented_nginx_configuration_serves_under_a_path_prefix(tmp_path, certificate, capsys):
    proxy_port, server_port = find_free_port(), find_free_port()
    address = f"https://localhost:{proxy_port}/shots"
    location = re.search(r"```nginx\n(.*?)```", HOSTING_DOC, re.DOTALL)[1].replace("31415", str(server_port))
    temp_paths = "".join(
        f"{kind}_temp_path {tmp_path};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {tmp_path}/nginx.pid; events {{}}
        http {{ access_log off; {temp_paths}
            server {{ listen 127.0.0.1:{proxy_port} ssl;
                ssl_certificate {certificate}; ssl_certificate_key {certificate};
                {location} }} }}""")
    nginx = await asyncio.create_subprocess_exec(
        "nginx", "-e", tmp_path / "error.log", "-c", tmp_path / "nginx.conf"
    )
    try:
        with ServerProcess(tmp_path / "data", "--public-url", f"{address}/", port=server_port) as server:
            assert f"wss://localhost:{proxy_port}/shots/ws" in server.banner
            await wait_until((tmp_path / "nginx.pid").exists)  # written once nginx is listening
            await assert_server_works(address, server.create_pairing_code())
            assert f"ok       The server answers at wss://localhost:{proxy_port}/shots/ws" in run_doctor(
                capsys, server.data_directory
            )
        assert "The proxy is up, but the server is not" in run_doctor(capsys, server.data_directory)
    finally:
        nginx.kill()
        await nginx.wait()


def run_doctor(capsys, data_directory, **options):
    """Run `doctor`, assert that its exit status matches its report, and return the report."""
    with pytest.raises(SystemExit) as exit_info:
        doctor(data=data_directory, **options)
    report = capsys.readouterr().out
    assert exit_info.value.code == ("PROBLEM" in report)
    return report


def test_doctor_distinguishes_failure_causes(home_directory, capsys):
    foundry = home_directory / "Foundry"
    (foundry / "Data").mkdir(parents=True)
    with ServerProcess(home_directory / "data") as server:
        run_command("install-module", "--foundry", foundry, "--data", server.data_directory, check=True)
        code = server.create_pairing_code()
        assert "PROBLEM" not in run_doctor(
            capsys, server.data_directory, code=code, foundry=foundry, page="localhost:30000"
        )
        assert "PROBLEM" not in run_doctor(
            capsys, server.data_directory, code=code, page="https://host.example.org"
        )
        assert "PROBLEM" not in run_doctor(capsys, server.data_directory, page="http://100.101.102.103:30000")
        assert "code is wrong" in run_doctor(capsys, server.data_directory, code="AAAA-AAAA")
        assert "browser blocks" in run_doctor(
            capsys, server.data_directory, page="http://host.example.org:30000"
        )
        assert "not a Called Shots server" in run_doctor(
            capsys, server.data_directory, url=f"wss://127.0.0.1:{server.port}"
        )
        (foundry_directory.get_module_directory(foundry) / "module.json").write_text('{"version": "0.0.1"}')
        assert "the module is 0.0.1" in run_doctor(capsys, server.data_directory, foundry=foundry)
    assert "The server is not running" in run_doctor(capsys, server.data_directory)


async def test_doctor_reports_a_protocol_version_mismatch(home_directory, capsys):
    async def reply_with_version_error(socket):
        await socket.recv()
        await socket.send(json.dumps({"type": "error", "code": "version", "message": "Update the client."}))

    async with serve(reply_with_version_error, "127.0.0.1", 0) as other:
        url = f"127.0.0.1:{other.sockets[0].getsockname()[1]}"
        assert "The versions do not match" in await asyncio.to_thread(
            run_doctor, capsys, home_directory, url=url
        )


@pytest.mark.parametrize(
    ("system", "relative_path"),
    [
        ("win32", "AppData/Local"),
        ("darwin", "Library/Application Support"),
        ("linux", ".local/share"),
        ("linux", "."),
    ],
)
def test_foundry_directory_is_found_on_each_platform_and_when_relocated(
    home_directory, monkeypatch, system, relative_path
):
    monkeypatch.setattr(sys, "platform", system)
    default, moved = home_directory / relative_path / "FoundryVTT", home_directory / "Spiele für alle"
    (default / "Data").mkdir(parents=True)
    assert foundry_directory.find_data_directory() == default
    (moved / "Data/modules").mkdir(parents=True)
    (default / "Config").mkdir()
    (default / "Config/options.json").write_text(json.dumps({"dataPath": str(moved)}))
    assert (
        foundry_directory.find_data_directory()
        == foundry_directory.find_data_directory(moved / "Data/modules")
        == moved
    )


def test_install_replaces_only_the_previous_module(tmp_path):
    old, other = (tmp_path / "Data/modules" / name / "old.mjs" for name in ("called-shots-bridge", "other"))
    for file in (old, other):
        file.parent.mkdir(parents=True)
        file.touch()
    run_command("install-module", "--foundry", tmp_path, "--data", tmp_path, check=True)
    assert (old.exists(), other.exists(), (old.parent / "src/main.mjs").exists()) == (False, True, True)
    run_command("install-module", "--zip", tmp_path / "m.zip", "--data", tmp_path, check=True)
    assert (
        zipfile.ZipFile(tmp_path / "m.zip").read("module.json") == (old.parent / "module.json").read_bytes()
    )


def test_reinstall_leaves_a_complete_module_while_one_of_its_files_is_open(tmp_path):
    """Windows cannot delete an open file."""
    target = foundry_directory.install_package(tmp_path, "http://127.0.0.1")
    expected_paths = set(target.rglob("*"))
    with (target / "src/main.mjs").open("rb"), suppress(PermissionError):
        foundry_directory.install_package(tmp_path, "http://127.0.0.1")
    assert set(target.rglob("*")) == expected_paths
