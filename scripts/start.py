"""Install Called Shots if necessary, and start the server. Arguments select another command, e.g. `demo`."""

import subprocess
import sys

from environment import BIN, install_project

install_project("fast")
arguments = sys.argv[1:]
has_command = arguments and (not arguments[0].startswith("-") or arguments[0] in ("-h", "--help"))
command = arguments if has_command else ["serve", *arguments]
with subprocess.Popen([BIN / "called-shots", *command]) as process:
    try:
        process.wait()
    except KeyboardInterrupt:  # The server received the same Ctrl+C, and is shutting down.
        process.wait()
sys.exit(process.returncode)
