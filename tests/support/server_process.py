"""Run the CLI in a subprocess, including a server that a test can kill and restart."""

import re
import socket
import subprocess
import sys
from contextlib import closing

from called_shots_bridge.storage.auth import AuthStore
from called_shots_bridge.storage.database import connect


def build_command(setup_code=""):
    """Return the argv prefix of `called-shots`, which runs the Python statements `setup_code` first.

    Bytecode is cached even under PYTHONDONTWRITEBYTECODE, since compiling is a third of the startup time.
    """
    statements = ["import sys", "sys.dont_write_bytecode = False", setup_code]
    statements += ["from called_shots_bridge.cli import main", "main()"]
    return [sys.executable, "-c", "; ".join(filter(None, statements))]


COMMAND = build_command()


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def run_command(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


class ServerProcess:
    """A context manager that runs `called-shots serve`. The port stays the same across restarts."""

    def __init__(self, data_directory, *arguments, port=0, command=COMMAND, **popen_options):
        self.command = command
        self.popen_options = popen_options
        self.data_directory = data_directory
        self.arguments = arguments
        self.port = port
        self.process = None
        self.log_path = data_directory.parent / f"{data_directory.name}.log"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Start the process, and block until it has printed its banner."""
        command = [
            *self.command,
            "serve",
            "--port",
            str(self.port),
            "--data",
            str(self.data_directory),
            *self.arguments,
        ]
        with self.log_path.open("ab") as log_file:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log_file, encoding="utf-8", **self.popen_options
            )
        self.banner = ""
        while "Data is in" not in self.banner:
            line = self.process.stdout.readline()
            assert line, f"the server did not start:\n{self.log_path.read_text()}"
            self.banner += line
        self.port = self.port or int(re.search(r":(\d+)/foundry/module.json", self.banner)[1])
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def restart(self):
        self.kill()
        return self.start()

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self):
        return f"ws://127.0.0.1:{self.port}/ws"

    def create_pairing_code(self, table_id=None):
        """Create a pairing code, bound to the table `table_id` if one is given."""
        with closing(connect(self.data_directory)) as database:
            return AuthStore(database).create_code(table_id)
