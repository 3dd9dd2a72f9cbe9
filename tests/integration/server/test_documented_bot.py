"""The example bot in docs/protocol.md."""

import re
import subprocess
import sys
from pathlib import Path

from tests.support.server_process import ServerProcess

PROTOCOL_DOC = Path(__file__).parents[3] / "docs/protocol.md"


def test_documented_bot_prints_the_documented_output(tmp_path):
    program, expected_output = re.findall(
        r"```\w+\n(.*?)```", PROTOCOL_DOC.read_text(encoding="utf-8"), re.DOTALL
    )[:2]
    with ServerProcess(tmp_path / "data") as server:
        assert (
            subprocess.check_output(
                [sys.executable, "-c", program, server.url, server.create_pairing_code()], text=True
            )
            == expected_output
        )
