"""The commands, programs and house rules in the user docs of release 0.1 still run."""

import re
import shlex
import subprocess
import sys

import pytest

from tests.support import release_0_1
from tests.support.server_process import ServerProcess, run_command

OFFLINE_COMMANDS = ("shot", "odds", "simulate", "body")


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    """The text of each page, by its path under `docs`."""
    directory = tmp_path_factory.mktemp("release")
    release_0_1.export_release_or_skip(directory)
    pages = (directory / "docs").rglob("*.md")
    return {
        page.relative_to(directory / "docs").as_posix(): page.read_text(encoding="utf-8") for page in pages
    }


def find_examples(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_offline_commands_run(docs, tmp_path):
    (tmp_path / "troll.toml").write_text('name = "Troll"\nhp = 84\nac = 15\ntype = "giant"\n')
    (tmp_path / "knight.toml").write_text(find_examples(docs["rulebooks/opposed-2d6.md"], "toml")[0])
    text = "\n".join(docs.values()).replace("\\\n", "")
    commands = re.findall(
        rf"^(?:\$ )?called-shots ((?:{'|'.join(OFFLINE_COMMANDS)}) .*)$", text, re.MULTILINE
    )
    assert len(commands) > 15
    for command in commands:
        arguments = shlex.split(re.sub(r"--duels \d+", "", command))
        result = run_command(
            *arguments, *(["--duels", 10] if arguments[0] == "simulate" else []), cwd=tmp_path
        )
        assert (result.returncode, result.stderr) == (0, ""), command


@pytest.mark.parametrize("page", ["library.md", "odds.md"])
def test_python_examples_run(docs, page):
    examples = find_examples(docs[page], "python")
    assert examples
    exec("\n".join(examples), {})


def test_house_rules_load(docs, tmp_path):
    examples = [text for text in find_examples(docs["house-rules.md"], "toml") if text.startswith("extends")]
    assert examples
    for index, text in enumerate(examples):
        (path := tmp_path / f"example-{index}.toml").write_text(text, encoding="utf-8")
        result = run_command("rules", "check", path)
        assert result.returncode == 0, result.stdout + result.stderr


def test_bot_prints_what_the_page_shows(docs, tmp_path):
    [program], [expected] = (find_examples(docs["protocol.md"], language) for language in ("python", "text"))
    with ServerProcess(tmp_path / "data") as server:
        command = [sys.executable, "-c", program, server.url, server.create_pairing_code()]
        assert subprocess.check_output(command, encoding="utf-8") == expected
